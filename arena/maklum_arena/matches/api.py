"""API endpoints that read matches, their logs and records, and the game stream."""

from datetime import datetime
from typing import Annotated, Literal

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from ninja import Field, Query, Router, Schema

from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.course_permissions import get_course_or_404
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.http import UserRequest, get_ladder_or_default
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.schemas import (
    Id,
    Json,
    PageOut,
    PageQuery,
    build_response_schemas,
    describe_file_response,
    serialize_page,
)
from maklum_arena.common.visibility import get_version_or_404
from maklum_arena.matches import downloads, selectors
from maklum_arena.matches.selectors import get_private_notes, get_visible_matches
from maklum_arena.matches.significance import assess_significance
from maklum_arena.models import Match, Side
from maklum_engine.games import Ending

router = Router(tags=["matches"])


class MatchSummary(Schema):
    id: int
    status: Literal["queued", "running", "finished", "void"]
    kind: str
    versions: list[int]
    bots: list[str]
    rules: str
    clock: str
    pairs: int
    score: list[float] | None
    created_at: datetime
    url: str


class GameOut(Schema):
    pair: int
    south: int
    start: list[int]
    choices: list[str]
    stores: list[int]
    ending: Ending
    offender: Literal["south", "north"] | None
    times: list[list[int]]
    diagnosis: str | None = Field(description="Null for anyone but the offender's owner and staff.")


class SignificanceOut(Schema):
    is_clear: bool = Field(description="False if the result is too close to call.")
    wins: int = Field(description="Pairs, for the first bot.")
    draws: int
    losses: int
    match_ids: list[int] = Field(description="This match, or all the matches of its extended knockout table.")
    is_pending: bool = Field(description="Whether that table will play more pairs.")


class MatchOut(MatchSummary):
    significance: SignificanceOut | None = Field(description="Null until the match is finished.")
    seed: int | None = Field(description="Null until the match is finished.")
    games: list[GameOut]


class LogOut(Schema):
    game: int
    version: int
    logs: dict[str, str] = Field(description="Keyed by the 0-based index of the request to the bot.")
    comments: dict[str, str]


class MatchFilter(Schema):
    version: Id | None = None
    bot: Id | None = None
    opponent: Id | None = Field(None, description="A bot id.")
    result: Side.Result | None = None
    ending: Ending | None = None


def serialize_match_summary(request: HttpRequest, match: Match) -> Json:
    return {
        "id": match.pk,
        "status": match.status,
        "kind": match.kind,
        "rules": match.rules,
        "clock": match.clock,
        "pairs": match.pairs,
        "created_at": match.created_at,
        "versions": [side.version_id for side in match.ordered_sides],
        "bots": match.names,
        "score": [side.score for side in match.ordered_sides] if match.status == Match.Status.FINISHED else None,
        "url": request.build_absolute_uri(match.get_absolute_url()),
    }


def _serialize_significance(match: Match) -> Json:
    significance = assess_significance(match, match.record.load_played_match())
    return {
        "is_clear": significance.is_clear,
        "wins": significance.wins,
        "draws": significance.draws,
        "losses": significance.losses,
        "match_ids": significance.match_ids,
        "is_pending": significance.is_pending,
    }


def _build_scope_lookups(request: HttpRequest, ladder_slug: str, course_slug: str) -> dict[str, object]:
    lookups: dict[str, object] = {}
    if ladder_slug:
        lookups["ladder"] = get_ladder_or_default(ladder_slug, request.user)
    if course_slug:
        lookups["course"] = get_course_or_404(request.user, course_slug)
    return lookups


@router.get("matches", response=build_response_schemas(PageOut[MatchSummary]))
def list_matches(
    request: HttpRequest, paging: Query[PageQuery], filters: Query[MatchFilter], ladder: str = "", course: str = ""
) -> Json:
    """Newest first. `opponent`, `result` and `ending` are relative to `version` or `bot`.

    A course's matches are listed only with `course`, `ladder`, `version` or `bot`.
    """
    has_side_filter = bool(filters.version or filters.bot)
    if (filters.opponent or filters.result or filters.ending) and not has_side_filter:
        raise ServiceError(gettext("The filters opponent, result and ending require the version or bot parameter."))
    lookups = _build_scope_lookups(request, ladder, course)
    if lookups and not has_side_filter:
        # A filter on sides alone would list each match twice.
        matches = get_visible_matches(request.user).filter(**lookups).exclude(kind=Match.Kind.TRIAL)
        page = paginate_queryset(request, matches, size=paging.limit)
    else:
        side_filters = dict(filters) | {f"match__{field}": value for field, value in lookups.items()}
        page = selectors.paginate_matches(request, request.user, paging.limit, **side_filters)
    return serialize_page(request, page, lambda match: serialize_match_summary(request, match))


@router.get("matches/{int:id}", response=build_response_schemas(MatchOut))
def get_match(request: HttpRequest, id: int) -> Json:
    match = get_object_or_404(get_visible_matches(request.user), pk=id)
    is_finished = match.status == Match.Status.FINISHED
    games = [game | {"diagnosis": None} for game in match.record.load_games_json()] if is_finished else []
    for side in match.ordered_sides:
        for game, (_notes, diagnosis) in zip(games, get_private_notes(request.user, side), strict=False):
            if diagnosis:
                game["diagnosis"] = diagnosis.render(gettext)
    return serialize_match_summary(request, match) | {
        "seed": match.seed if is_finished else None,
        "significance": _serialize_significance(match) if is_finished else None,
        "games": games,
    }


@router.get("matches/{int:id}/logs", response=build_response_schemas(PageOut[LogOut]), auth=TOKEN)
def list_logs(request: UserRequest, id: int) -> Json:
    """The logs and comments of your own bots in each game."""
    match = get_object_or_404(get_visible_matches(request.user), pk=id)
    items = [
        {
            "game": number,
            "version": side.version_id,
            "logs": {str(index): text for index, text in notes.logs.items()},
            "comments": {str(index): text for index, text in notes.comments.items()},
        }
        for side in match.ordered_sides
        for number, (notes, _diagnosis) in enumerate(get_private_notes(request.user, side), 1)
    ]
    return {"items": items, "next": None}


@router.get(
    "matches/{int:id}/record",
    response=build_response_schemas(None),
    openapi_extra=describe_file_response("application/json"),
)
def get_record(request: HttpRequest, id: int) -> HttpResponse:
    """The file that `maklum verify` checks."""
    return downloads.build_match_response(get_object_or_404(get_visible_matches(request.user), pk=id))


@router.get("games", response=build_response_schemas(None), openapi_extra=describe_file_response("application/jsonl"))
def stream_games(
    request: HttpRequest,
    ladder: str = "",
    course: str = "",
    version: int | None = None,
    after: int = 0,
    cursor: Query[Annotated[int, Field(ge=0, lt=2**53)] | None] = None,
) -> StreamingHttpResponse:
    """Games in bulk as JSON Lines, oldest first. `after` excludes matches up to that id.

    With `cursor`, games come in completion order and each line has a `cursor`. Start with 0, then pass that of the
    last line you read, to get each game once. A course's games need `course`, `ladder` or `version`.
    """
    matches = get_visible_matches(request.user).exclude(kind=Match.Kind.TRIAL).filter(pk__gt=after)
    if lookups := _build_scope_lookups(request, ladder, course):
        matches = matches.filter(**lookups)
    elif version is None:
        matches = matches.filter(course=None)
    if version is not None:
        matches = matches.filter(pk__in=get_version_or_404(request.user, version).sides.values("match"))
    return downloads.build_games_response(request.user, matches, cursor)
