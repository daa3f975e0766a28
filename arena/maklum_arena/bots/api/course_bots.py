"""The API endpoint that lists a course's bots."""

from ninja import Field, Query, Router, Schema

from maklum_arena.bots.api.bots import BotOut, prefetch_ladder_states, serialize_bot
from maklum_arena.bots.selectors import get_course_bots
from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.bot_authors import get_bot_authors
from maklum_arena.common.course_permissions import get_course_or_404
from maklum_arena.common.http import UserRequest
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.schemas import Json, PageOut, PageQuery, build_response_schemas, serialize_page
from maklum_arena.ladders.selectors import get_open_ladders

router = Router(tags=["bots"], auth=TOKEN)


class AuthorOut(Schema):
    student_id: str
    name: str
    nickname: str


class CourseBotOut(BotOut):
    authors: list[AuthorOut] | None = Field(description="The owner or the team's members. For course staff only.")


@router.get("courses/{slug}/bots", response=build_response_schemas(PageOut[CourseBotOut]))
def list_course_bots(request: UserRequest, slug: str, paging: Query[PageQuery], search: str = "") -> Json:
    """`search` matches a bot's name, nickname or team name, and for course staff also a student's name or id."""
    course = get_course_or_404(request.user, slug)
    bots = prefetch_ladder_states(get_course_bots(request.user, course, search))
    page = paginate_queryset(request, bots, "pk", paging.limit)
    open_ladders, authors = get_open_ladders(page.items), get_bot_authors(request.user, course.pk, page.items)
    return serialize_page(
        request, page, lambda bot: serialize_bot(request, open_ladders, bot) | {"authors": authors.get(bot.pk)}
    )
