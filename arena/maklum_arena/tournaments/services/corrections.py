"""Staff corrections to a started tournament. The preview and the correction itself come from the same plan."""

import hashlib
from typing import NamedTuple

from django.utils.translation import gettext as _

from maklum_arena.common.audit import Changes
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import AuditEvent, Tournament, User
from maklum_arena.tournaments.permissions import require_manager
from maklum_arena.tournaments.services.audit import (
    clean_reason,
    lock_tournament,
    record_tournament_event,
    require_status,
    update_tournament,
)
from maklum_arena.tournaments.services.entries import remove_entry
from maklum_arena.tournaments.services.plans import Plan, build_plan
from maklum_arena.tournaments.services.rounds import apply_plan, serialize_table_changes
from maklum_arena.tournaments.services.visibility import set_audiences
from maklum_engine.tournament.corrections import Rerun
from maklum_engine.tournament.standings import Standing, compute_standings
from maklum_engine.tournament.state import Disqualification

_STARTED_STATUSES = (Tournament.Status.RUNNING, Tournament.Status.PAUSED, Tournament.Status.FINISHED)


class Effect(NamedTuple):
    """What a correction does. Removing an entry before the start has the empty effect."""

    table_changes: Changes
    voided_matches: list[int]
    """Voided immediately."""
    dependent_matches: list[int]
    """Each is voided later if, and only if, a rerun's result changes its pairing."""
    previous_standings: list[Standing]
    standings: list[Standing]

    @property
    def digest(self) -> str:
        """Identifies the effect on tables and matches. Unrelated results may change the standings meanwhile."""
        return hashlib.sha256(repr(self[:3]).encode()).hexdigest()


class StalePreviewError(ServiceError):
    """The effect differs from the one that was confirmed."""


def disqualify_entry(
    staff: User,
    tournament: Tournament,
    entry_id: int,
    reason: str,
    *,
    dry_run: bool = False,
    expected_digest: str | None = None,
) -> Effect:
    """Disqualify an entry in the current round. Before the start, remove it."""
    require_manager(staff, tournament)
    with lock_tournament(tournament) if dry_run else update_tournament(tournament):
        entry = tournament.entries.select_related("version__bot").filter(pk=entry_id).first()
        if entry is None:
            raise ServiceError(_("This tournament has no entry %(id)d.") % {"id": entry_id})
        if tournament.is_upcoming:
            if not dry_run:
                remove_entry(staff, entry, reason)
            return Effect({}, [], [], [], [])
        require_status(tournament, *_STARTED_STATUSES)
        if entry.disqualified_in:
            raise ServiceError(_("%(version)s is disqualified already.") % {"version": entry.version})
        plan = build_plan(tournament, Disqualification(entry.entrant.number))
        effect = _compute_effect(plan, expected_digest)
        if not dry_run:
            record_tournament_event(
                tournament,
                AuditEvent.Action.DISQUALIFY,
                staff,
                clean_reason(reason),
                version=entry.version,
                round=tournament.rounds,
                changes={"disqualified": (False, True), **effect.table_changes},
            )
            apply_plan(plan)
        return effect


def rerun_tables(
    staff: User,
    tournament: Tournament,
    round: int,
    table: int | None,
    reason: str,
    *,
    dry_run: bool = False,
    expected_digest: str | None = None,
) -> Effect:
    """Play one table again from the same starts, or the whole round if `table` is None."""
    require_manager(staff, tournament)
    with lock_tournament(tournament) if dry_run else update_tournament(tournament):
        require_status(tournament, *_STARTED_STATUSES)
        plan = build_plan(tournament, Rerun(round, table))
        effect = _compute_effect(plan, expected_digest)
        if not dry_run:
            revealed = min(tournament.revealed_round_count, round - 1)
            changes = dict(effect.table_changes)
            if tournament.hidden:
                changes["revealed"] = tournament.revealed_round_count, revealed
            action = AuditEvent.Action.REPLAY
            record_tournament_event(
                tournament, action, staff, clean_reason(reason), round=round, table=table, changes=changes
            )
            tournament.revealed_round_count = revealed
            apply_plan(plan)
            set_audiences(tournament)
        return effect


def _compute_effect(plan: Plan, expected_digest: str | None) -> Effect:
    effect = Effect(
        serialize_table_changes(plan, plan.table_changes),
        plan.get_voided_match_ids(),
        plan.get_dependent_match_ids(),
        compute_standings(plan.before),
        compute_standings(plan.after),
    )
    if expected_digest not in (None, effect.digest):
        raise StalePreviewError(_("The tournament has advanced, and the effect has changed. Check it again."))
    return effect
