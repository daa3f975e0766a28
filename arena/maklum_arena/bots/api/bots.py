"""API endpoints for bots, their version lists, rating history and head-to-head results."""

from datetime import datetime
from functools import partial

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status

from maklum_arena.bots.api.versions import (
    LadderStateOut,
    VersionOut,
    VersionSummary,
    create_version_serializer,
    is_fully_suspended,
    serialize_ladder_states,
    serialize_version_summary,
)
from maklum_arena.bots.ladder_states import LadderStatus
from maklum_arena.bots.selectors import get_listed_bots, get_owner_bots
from maklum_arena.bots.services import management
from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.http import UserRequest, get_ladder_or_default
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.schemas import Json, PageOut, PageQuery, build_response_schemas, serialize_page
from maklum_arena.common.visibility import get_bot_or_404, get_version_or_404
from maklum_arena.ladders.api import RatingOut, serialize_rating
from maklum_arena.ladders.selectors import HeadToHead, get_open_ladders, get_rating_history, paginate_head_to_head
from maklum_arena.models import Bot, Ladder

router = Router(tags=["bots"])


class BotOut(Schema):
    id: int
    name: str
    owner: str = Field(description="A username, or in a course a nickname or team name.")
    course: str | None = Field(description="The slug of the only course in which the bot is visible.")
    hidden: bool = Field(description="Whether it is a bot of course staff that students cannot see.")
    url: str
    playing: int | None
    benched: bool = Field(description="Whether the playing version is suspended from an open ladder.")
    removed: bool = Field(description="Whether staff took it off the ladders.")
    ladders: list[LadderStateOut] = Field(description="The playing version's state on each open ladder.")
    latest: VersionSummary | None
    ratings: list[RatingOut]


class BotIn(Schema):
    name: str


class PointOut(Schema):
    at: datetime
    version: int
    elo: float
    margin: float


class HeadToHeadOut(Schema):
    opponent: int = Field(description="A version id.")
    name: str
    wins: int
    draws: int
    losses: int


def prefetch_ladder_states(bots: QuerySet[Bot]) -> QuerySet[Bot]:
    return bots.prefetch_related("playing__suspensions", "playing__trials")


def _serialize_head_to_head(row: HeadToHead) -> Json:
    return {
        "opponent": row.opponent.pk,
        "name": str(row.opponent),
        "wins": row.wins,
        "draws": row.draws,
        "losses": row.losses,
    }


def serialize_bot(request: HttpRequest, open_ladders: list[Ladder], bot: Bot) -> Json:
    ladder_states = []
    if bot.playing:
        bot.playing.bot = bot  # Saves a query for each bot.
        ladder_states = serialize_ladder_states(request, bot.playing, open_ladders)
    playing_version = None if is_fully_suspended(ladder_states) else bot.playing
    return {
        "id": bot.pk,
        "name": bot.name,
        "owner": bot.owner_name,
        "course": bot.course.slug if bot.course else None,
        "hidden": bot.is_hidden,
        "url": request.build_absolute_uri(bot.get_absolute_url()),
        "playing": playing_version and playing_version.pk,
        "benched": any(state["status"] == LadderStatus.SUSPENDED for state in ladder_states),
        "removed": bot.removed_at is not None,
        "ladders": ladder_states,
        "latest": next((serialize_version_summary(request, version) for version in bot.latest_versions), None),  # type: ignore[attr-defined]
        "ratings": list(map(serialize_rating, playing_version.ratings.all())) if playing_version else [],
    }


@router.get("bots", response=build_response_schemas(PageOut[BotOut]))
def list_bots(request: HttpRequest, paging: Query[PageQuery], owner: str = "") -> Json:
    """Public bots. If `owner` is your own username, the list also has your course bots and your teams' bots."""
    bots = get_owner_bots(request.user, owner) if owner else get_listed_bots().filter(course=None)
    page = paginate_queryset(request, prefetch_ladder_states(bots), "pk", paging.limit)
    return serialize_page(request, page, partial(serialize_bot, request, get_open_ladders(page.items)))


@router.get("bots/{int:id}", response=build_response_schemas(BotOut))
def get_bot(request: HttpRequest, id: int) -> Json:
    bot = get_bot_or_404(request.user, id, prefetch_ladder_states(get_listed_bots()))
    return serialize_bot(request, get_open_ladders([bot]), bot)


@router.patch("bots/{int:id}", response=build_response_schemas(BotOut), auth=TOKEN)
def rename_bot(request: UserRequest, id: int, payload: BotIn) -> Json:
    management.rename_bot(request.user, get_bot_or_404(request.user, id), payload.name)
    return get_bot(request, id)


@router.delete("bots/{int:id}", response=build_response_schemas(None, 204), auth=TOKEN)
def delete_bot(request: UserRequest, id: int) -> Status[None]:
    """Erase a bot's name, code and logs. Its games are retained."""
    management.delete_bot(request.user, get_bot_or_404(request.user, id, Bot.objects.filter(deleted_at=None)))
    return Status(204, None)


@router.post("bots/{int:id}/retire", response=build_response_schemas(BotOut), auth=TOKEN)
def retire_bot(request: UserRequest, id: int) -> Json:
    """Take a bot off the ladders. If staff do this to another user's bot, only staff can reverse it."""
    management.retire_bot(request.user, get_bot_or_404(request.user, id))
    return get_bot(request, id)


@router.post("bots/{int:id}/restore", response=build_response_schemas(BotOut), auth=TOKEN)
def restore_bot(request: UserRequest, id: int) -> Json:
    """Staff: reverse a staff removal from the ladders."""
    management.restore_to_ladders(request.user, get_bot_or_404(request.user, id))
    return get_bot(request, id)


@router.get("bots/{int:id}/history", response=build_response_schemas(PageOut[PointOut]))
def list_history(request: HttpRequest, id: int, ladder: str = "") -> Json:
    """The latest points of a bot's rating, oldest first."""
    bot = get_bot_or_404(request.user, id)
    points = get_rating_history(get_ladder_or_default(ladder, request.user, bot.course_id), bot)
    items = [
        {"at": timestamp, "version": version, "elo": elo, "margin": margin}
        for timestamp, version, elo, margin in points
    ]
    return {"items": items, "next": None}


@router.get("versions", response=build_response_schemas(PageOut[VersionOut]))
def list_versions(request: HttpRequest, paging: Query[PageQuery], bot: int) -> Json:
    """A bot's versions, newest first."""
    versions = get_bot_or_404(request.user, bot).versions
    page = paginate_queryset(request, versions.all(), "-number", paging.limit)
    return serialize_page(request, page, create_version_serializer(request, page.items))


@router.get("versions/{int:id}/opponents", response=build_response_schemas(PageOut[HeadToHeadOut]))
def list_opponents(request: HttpRequest, id: int, ladder: str = "") -> Json:
    """The pairs that a version has won, drawn and lost against each opponent on a ladder."""
    version = get_version_or_404(request.user, id)
    page = paginate_head_to_head(
        request, get_ladder_or_default(ladder, request.user, version.bot.course_id), version, 50
    )
    return serialize_page(request, page, _serialize_head_to_head)
