"""API endpoints for ladders and their standings."""

from django.http import HttpRequest
from ninja import Query, Router, Schema

from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.course_permissions import get_course_or_404
from maklum_arena.common.http import UserRequest, get_ladder_or_default
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.schemas import Json, PageOut, PageQuery, build_response_schemas, serialize_page
from maklum_arena.ladders import selectors
from maklum_arena.ladders.services import course_ladders
from maklum_arena.models import Ladder, Rating

router = Router(tags=["ladders"])


class RatingOut(Schema):
    ladder: str
    elo: float
    margin: float
    pairs: int
    provisional: bool
    rank: int | None
    best_rank: int | None
    worst_rank: int | None


class LadderOut(Schema):
    slug: str
    name: str
    rules: str
    clock: str
    is_open: bool


class CourseLadderIn(Schema):
    rules: str | None = None
    clock: str | None = None
    is_open: bool | None = None


class StandingOut(RatingOut):
    bot: str
    bot_id: int
    owner: str
    version: int
    language: str


def serialize_rating(rating: Rating) -> Json:
    return {
        "ladder": rating.ladder.slug,
        "elo": rating.elo,
        "margin": rating.margin,
        "pairs": rating.pairs,
        "provisional": rating.provisional,
        "rank": rating.rank,
        "best_rank": rating.best_rank,
        "worst_rank": rating.worst_rank,
    }


def _serialize_ladder(ladder: Ladder) -> Json:
    return {
        "slug": ladder.slug,
        "name": ladder.name,
        "rules": ladder.rules,
        "clock": ladder.clock,
        "is_open": ladder.is_open,
    }


def _serialize_standing(rating: Rating) -> Json:
    version = rating.version
    return serialize_rating(rating) | {
        "bot": version.bot.name,
        "bot_id": version.bot_id,
        "owner": version.bot.owner_name,
        "version": version.pk,
        "language": version.language,
    }


@router.get("ladders", response=build_response_schemas(PageOut[LadderOut]))
def list_ladders(request: HttpRequest, paging: Query[PageQuery]) -> Json:
    """The site's own ladders."""
    return serialize_page(
        request, paginate_queryset(request, Ladder.objects.filter(course=None), "pk", paging.limit), _serialize_ladder
    )


@router.get("ladders/{slug}/standings", response=build_response_schemas(PageOut[StandingOut]))
def list_standings(
    request: HttpRequest, slug: str, paging: Query[PageQuery], search: str = "", language: str = ""
) -> Json:
    """By `rank`, which follows `elo - margin`, highest first. `margin` is the 95% margin of `elo`.

    A closed ladder's standings are final. A banned owner's rows are omitted there, and the other ranks stay.
    """
    standings = selectors.get_standings(get_ladder_or_default(slug, request.user), search, language)
    return serialize_page(request, paginate_queryset(request, standings, "rank", paging.limit), _serialize_standing)


@router.get("courses/{slug}/ladders", response=build_response_schemas(PageOut[LadderOut]), auth=TOKEN)
def list_course_ladders(request: UserRequest, slug: str, paging: Query[PageQuery]) -> Json:
    """The course's ladder, then the closed ones that it replaced."""
    ladders = get_course_or_404(request.user, slug).ladders.all()
    return serialize_page(request, paginate_queryset(request, ladders, size=paging.limit), _serialize_ladder)


@router.patch("courses/{slug}/ladder", response=build_response_schemas(LadderOut), auth=TOKEN)
def update_course_ladder(request: UserRequest, slug: str, payload: CourseLadderIn) -> Json:
    """Instructors. A new ruleset or clock closes the ladder and starts another, with a new slug and new ratings."""
    course = get_course_or_404(request.user, slug)
    return _serialize_ladder(course_ladders.update_course_ladder(request.user, course, **dict(payload)))
