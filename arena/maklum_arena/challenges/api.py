"""API endpoints for challenges and for private tests against the playing version."""

from functools import partial
from typing import Annotated, Literal

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from ninja import Field, Query, Router, Schema, Status

from maklum_arena.challenges import services
from maklum_arena.challenges.services import MAX_CHALLENGE_PAIRS
from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.http import UserRequest, get_ladder_or_default
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.permissions import require_bot_manager
from maklum_arena.common.schemas import Id, Json, PageOut, PageQuery, build_response_schemas, serialize_page
from maklum_arena.common.visibility import get_version_or_404
from maklum_arena.matches.api import MatchOut, get_match
from maklum_arena.matches.api import router as matches_router
from maklum_arena.models import Comparison

router = Router(auth=TOKEN, tags=["comparisons"])


class ChallengeIn(Schema):
    versions: Annotated[list[Id], Field(min_length=2, max_length=2)]
    pairs: int = Field(8, ge=1, le=MAX_CHALLENGE_PAIRS)
    ladder: str = Field("", description="Provides the ruleset and clock. Default: the first open ladder.")


class ComparisonIn(Schema):
    version: Id
    ladder: str = Field("", description="Provides the ruleset and clock. Default: the first open ladder.")


class ComparisonOut(Schema):
    id: int
    status: Literal["running", "finished", "stopped"]
    version: int
    baseline: int
    wins: int
    draws: int
    losses: int
    verdict: Literal["better", "not-better"] | None = Field(
        description="`not-better` covers both a worse version and an inconclusive result. `sentence` says which."
    )
    elo: float
    margin: float
    progress: float
    pairs: int
    sentence: str
    url: str


@router.post("comparisons", response=build_response_schemas(ComparisonOut, 201))
def start_comparison(request: UserRequest, payload: ComparisonIn) -> Status[Json]:
    version = get_version_or_404(request.user, payload.version)
    ladder = get_ladder_or_default(payload.ladder, request.user, version.bot.course_id)
    comparison = services.start_comparison(request.user, version, ladder)
    return Status(201, get_comparison(request, comparison.pk))


@router.get("comparisons", response=build_response_schemas(PageOut[ComparisonOut]))
def list_comparisons(request: UserRequest, paging: Query[PageQuery], version: int) -> Json:
    tested_version = get_version_or_404(request.user, version)
    require_bot_manager(request.user, tested_version.bot)
    page = paginate_queryset(
        request, tested_version.comparisons.select_related("version__bot", "baseline__bot"), size=paging.limit
    )
    return serialize_page(request, page, partial(_serialize_comparison, request))


@router.get("comparisons/{int:id}", response=build_response_schemas(ComparisonOut))
def get_comparison(request: UserRequest, id: int) -> Json:
    comparison = get_object_or_404(Comparison, pk=id)
    require_bot_manager(request.user, comparison.version.bot)
    return _serialize_comparison(request, comparison)


@router.post("comparisons/{int:id}/stop", response=build_response_schemas(ComparisonOut))
def stop_comparison(request: UserRequest, id: int) -> Json:
    services.stop_comparison(request.user, get_object_or_404(Comparison, pk=id))
    return get_comparison(request, id)


def _serialize_comparison(request: UserRequest, comparison: Comparison) -> Json:
    sprt_result = comparison.sprt_result
    return {
        "id": comparison.pk,
        "status": comparison.status,
        "wins": comparison.wins,
        "draws": comparison.draws,
        "losses": comparison.losses,
        "verdict": sprt_result.verdict,
        "elo": sprt_result.elo,
        "margin": sprt_result.margin,
        "progress": sprt_result.progress,
        "pairs": sprt_result.pairs,
        "version": comparison.version_id,
        "baseline": comparison.baseline_id,
        "sentence": comparison.description.render(gettext),
        "url": request.build_absolute_uri(comparison.get_absolute_url()),
    }


# `GET matches` has the same path, and two routers cannot share one.
@matches_router.post("matches", response=build_response_schemas(MatchOut, 201), auth=TOKEN)
def create_challenge(request: UserRequest, payload: ChallengeIn) -> Status[Json]:
    """An unrated challenge. You must own the first version, or be staff."""
    own_version, opponent = (get_version_or_404(request.user, pk) for pk in payload.versions)
    ladder = get_ladder_or_default(payload.ladder, request.user, own_version.bot.course_id or opponent.bot.course_id)
    match = services.create_challenge(request.user, own_version, opponent, payload.pairs, ladder)
    return Status(201, get_match(request, match.pk))
