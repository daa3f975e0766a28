"""Staff API endpoints for a tournament: corrections, pausing, cancelling, hiding and revealing."""

from typing import Annotated

from ninja import Field, Router, Schema

from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.http import UserRequest
from maklum_arena.common.schemas import Id, Json, build_response_schemas
from maklum_arena.models.tournaments import MAX_SWISS_ROUNDS
from maklum_arena.tournaments.api.schemas import TournamentOut, TournamentStandingOut
from maklum_arena.tournaments.api.tournaments import get_tournament, serialize_entrant
from maklum_arena.tournaments.selectors import TournamentSnapshot, get_snapshot_or_404
from maklum_arena.tournaments.services import corrections, management, visibility
from maklum_arena.tournaments.services.corrections import Effect
from maklum_engine.tournament.serializers import serialize_standing

router = Router(auth=TOKEN, tags=["management"])

RoundOrTableNumber = Annotated[int, Field(ge=1, le=9999)]


class ReasonIn(Schema):
    reason: str = Field(description="Private: for staff and the affected owner.")


class CorrectionIn(Schema):
    reason: str = Field("", description="Required unless `dry_run`. Private: for staff and the affected owner.")
    dry_run: bool = Field(False, description="Return the effect and change nothing.")
    digest: str | None = Field(None, description="A dry run's `digest`: fail if the effect has changed since.")


class DisqualifyIn(CorrectionIn):
    entry: Id


class RerunIn(CorrectionIn):
    round: RoundOrTableNumber
    table: RoundOrTableNumber | None = Field(None, description="If omitted, the whole round.")


class RevealIn(Schema):
    round: RoundOrTableNumber | None = Field(
        description="Reveal up to this round. Null shows all results and stops hiding."
    )


class SwissRoundsIn(ReasonIn):
    swiss_rounds: int | None = Field(ge=1, le=MAX_SWISS_ROUNDS)


class EffectOut(Schema):
    dry_run: bool
    digest: str
    voided_matches: list[int] = Field(description="Voided immediately.")
    dependent_matches: list[int] = Field(description="Voided later if a rerun's result changes their pairing.")
    changes: Json = Field(description="Each changed table's `old` and `new` state, as in the audit trail.")
    standings: list[TournamentStandingOut] = Field(
        description="Right after the correction, before any match is played again."
    )


def _serialize_effect(snapshot: TournamentSnapshot, effect: Effect, dry_run: bool) -> Json:
    return {
        "dry_run": dry_run,
        "digest": effect.digest,
        "voided_matches": effect.voided_matches,
        "dependent_matches": effect.dependent_matches,
        "changes": {field: {"old": old, "new": new} for field, (old, new) in effect.table_changes.items()},
        "standings": [
            serialize_entrant(snapshot, snapshot.get_competitor(row.number)) | serialize_standing(row)
            for row in effect.standings
        ],
    }


@router.post("tournaments/{slug}/disqualify", response=build_response_schemas(EffectOut))
def disqualify_entry(request: UserRequest, slug: str, payload: DisqualifyIn) -> Json:
    """Staff only, also after the end. Before the start, it removes the entry."""
    snapshot = get_snapshot_or_404(request, slug)
    effect = corrections.disqualify_entry(
        request.user,
        snapshot.tournament,
        payload.entry,
        payload.reason,
        dry_run=payload.dry_run,
        expected_digest=payload.digest,
    )
    return _serialize_effect(snapshot, effect, payload.dry_run)


@router.post("tournaments/{slug}/rerun", response=build_response_schemas(EffectOut))
def rerun_tables(request: UserRequest, slug: str, payload: RerunIn) -> Json:
    """Staff only, also after the end."""
    snapshot = get_snapshot_or_404(request, slug)
    effect = corrections.rerun_tables(
        request.user,
        snapshot.tournament,
        payload.round,
        payload.table,
        payload.reason,
        dry_run=payload.dry_run,
        expected_digest=payload.digest,
    )
    return _serialize_effect(snapshot, effect, payload.dry_run)


@router.post("tournaments/{slug}/pause", response=build_response_schemas(TournamentOut))
def pause_tournament(request: UserRequest, slug: str, payload: ReasonIn) -> Json:
    """Staff only."""
    management.pause_tournament(request.user, get_snapshot_or_404(request, slug).tournament, payload.reason)
    return get_tournament(request, slug)


@router.post("tournaments/{slug}/resume", response=build_response_schemas(TournamentOut))
def resume_tournament(request: UserRequest, slug: str, payload: ReasonIn) -> Json:
    """Staff only."""
    management.resume_tournament(request.user, get_snapshot_or_404(request, slug).tournament, payload.reason)
    return get_tournament(request, slug)


@router.post("tournaments/{slug}/cancel", response=build_response_schemas(TournamentOut))
def cancel_tournament(request: UserRequest, slug: str, payload: ReasonIn) -> Json:
    """Staff only. It cannot be undone."""
    management.cancel_tournament(request.user, get_snapshot_or_404(request, slug).tournament, payload.reason)
    return get_tournament(request, slug)


@router.post("tournaments/{slug}/hide", response=build_response_schemas(TournamentOut))
def hide_results(request: UserRequest, slug: str) -> Json:
    """Staff only."""
    visibility.hide_results(request.user, get_snapshot_or_404(request, slug).tournament)
    return get_tournament(request, slug)


@router.post("tournaments/{slug}/reveal", response=build_response_schemas(TournamentOut))
def reveal_results(request: UserRequest, slug: str, payload: RevealIn) -> Json:
    """Staff only."""
    visibility.reveal_results(request.user, get_snapshot_or_404(request, slug).tournament, payload.round)
    return get_tournament(request, slug)


@router.post("tournaments/{slug}/swiss-rounds", response=build_response_schemas(TournamentOut))
def set_swiss_rounds(request: UserRequest, slug: str, payload: SwissRoundsIn) -> Json:
    """Staff only, before the start."""
    tournament = get_snapshot_or_404(request, slug).tournament
    management.set_swiss_rounds(request.user, tournament, payload.swiss_rounds, payload.reason)
    return get_tournament(request, slug)
