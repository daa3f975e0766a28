"""Writes a plan to a tournament's rows: voids and enqueues matches; stores tables, corrections and standings."""

from collections.abc import Iterable

from django.utils import timezone

from maklum_arena.common.audit import Changes
from maklum_arena.matches.services.lifecycle import build_match, enqueue_new_matches, void_match
from maklum_arena.models import AuditEvent, Correction, Job, Match, Table, TableExtension, Tournament
from maklum_arena.tournaments.services.audit import record_tournament_event
from maklum_arena.tournaments.services.plans import Plan, TableChange, build_plan
from maklum_engine.tournament.commitment import derive_match_terms
from maklum_engine.tournament.serializers import encode_standing_row
from maklum_engine.tournament.standings import compute_standings
from maklum_engine.tournament.state import Outcome, Pairing


def advance_rounds(tournament: Tournament) -> None:
    """Advance `tournament` as far as its results allow. Call it inside `update_tournament`."""
    plan = build_plan(tournament)
    voiding_changes = [change for change in plan.table_changes if change.discards_matches and change.table.match_id]
    if voiding_changes:
        changes = serialize_table_changes(plan, voiding_changes)
        record_tournament_event(tournament, AuditEvent.Action.VOID, None, changes=changes)
    apply_plan(plan)


def apply_plan(plan: Plan) -> None:
    tournament = plan.tournament
    changed_tables = [*plan.counted_tables, *(change.table for change in plan.table_changes)]
    first_changed_round = min(tournament.rounds, len(plan.after.rounds), *(table.round for table in changed_tables))

    _void_matches(plan)
    tables = _store_tables(plan, changed_tables)
    tournament.rounds, tournament.provisional_from = len(plan.after.rounds), plan.after.provisional_from
    _store_corrections(plan)
    if plan.is_finished:
        tournament.status = Tournament.Status.FINISHED
        tournament.finished_at = tournament.finished_at or timezone.now()
    elif tournament.status != Tournament.Status.PAUSED:
        tournament.status = Tournament.Status.RUNNING
        _enqueue_matches(plan, tables)

    tournament.standings.filter(round__gt=tournament.rounds).delete()
    for number in range(first_changed_round, tournament.rounds + 1):
        rows = [encode_standing_row(row) for row in compute_standings(plan.after.truncate_rounds(number))]
        tournament.standings.update_or_create(round=number, defaults={"rows": rows})


def serialize_table_changes(plan: Plan, changes: Iterable[TableChange]) -> Changes:
    """Each table's old and new state for the audit log, under `table:ROUND:NUMBER`, with entrants as version ids."""

    def serialize_table(pairing: Pairing | None, outcome: Outcome | None) -> dict[str, object] | None:
        if pairing is None:
            return None
        return {
            "versions": [plan.entries[side - 1].version_id for side in pairing.sides],
            "scores": [list(result.score) for result in pairing.results],
            "winner": plan.entries[outcome.winner - 1].version_id if outcome and outcome.winner else None,
            "reason": outcome.reason if outcome else None,
        }

    return {
        f"table:{change.table.round}:{change.table.number}": (
            serialize_table(change.old, change.old_outcome),
            serialize_table(change.new, change.new_outcome),
        )
        for change in changes
    }


def _void_matches(plan: Plan) -> None:
    for change in plan.table_changes:
        if change.discards_matches:
            matches = Match.objects.filter(pk__in=plan.match_ids[change.table.pk])
            # No table will refer to these matches, so hiding the results later could not find them.
            matches.update(audience=Match.Audience.STAFF, publication_index=None)
            is_rerun = change.table.key in plan.rerun_keys
            for match in matches:
                void_match(match, "Its table was played again." if is_rerun else "A rerun changed its pairing.")
        elif change.table.pending_match:
            void_match(change.table.pending_match, "An entrant was disqualified.")


def _store_tables(plan: Plan, changed_tables: list[Table]) -> list[Table]:
    """Make the rows equal `plan.after`, and return them. Rows are reused, so that their keys stay in order of play."""
    for change in plan.table_changes:
        change.table.pending_match = None
        if change.discards_matches:
            change.table.extensions.all().delete()
            change.table.match, change.table.results = None, []
    existing_keys = {table.key for table in plan.tables}
    new_tables = [
        Table(tournament=plan.tournament, round=round_number, number=number)
        for round_number, number in plan.pairings
        if (round_number, number) not in existing_keys
    ]
    updated_tables = [table for table in dict.fromkeys(changed_tables) if table.key in plan.pairings]
    for table in (*updated_tables, *new_tables):
        pairing = plan.pairings[table.key]
        table.first, table.second = pairing.first, pairing.second
        table.winner, table.reason = plan.after.get_outcome(table.round, pairing) or (None, "")
    _save_tables(updated_tables)
    Table.objects.filter(pk__in=[change.table.pk for change in plan.table_changes if change.new is None]).delete()
    Table.objects.bulk_create(new_tables)
    return [table for table in (*plan.tables, *new_tables) if table.key in plan.pairings]


def _store_corrections(plan: Plan) -> None:
    tournament = plan.tournament
    for round_number, number in sorted(plan.rerun_keys):
        [old] = (pairing for pairing in plan.before.rounds[round_number - 1] if pairing.table == number)
        scores = [result.score for result in old.results]
        tournament.corrections.create(
            kind=Correction.Kind.RERUN, round=round_number, table=number, previous_scores=scores
        )
    for event in plan.after.disqualifications[len(plan.before.disqualifications) :]:
        entry = plan.entries[event.entrant_number - 1]
        disqualified_in = plan.after.get_entrant(event.entrant_number).disqualified_in
        assert disqualified_in is not None
        tournament.corrections.create(
            kind=Correction.Kind.DISQUALIFICATION, round=disqualified_in, entrant_number=entry.number
        )
        if event != plan.correction:
            changes = {"disqualified": (False, True)}
            record_tournament_event(
                tournament,
                AuditEvent.Action.UNPLAYABLE,
                None,
                version=entry.version,
                round=disqualified_in,
                changes=changes,
            )
    for entry, entrant in zip(plan.entries, plan.after.entrants, strict=True):
        if entry.disqualified_in != entrant.disqualified_in:
            entry.disqualified_in = entrant.disqualified_in
            entry.save(update_fields=["disqualified_in"])


def _enqueue_matches(plan: Plan, tables: list[Table]) -> None:
    """Enqueue the next match of each of `tables` that needs one."""
    tournament = plan.tournament
    terms, match_lengths = tournament.terms, tournament.match_lengths
    due_tables = [
        table
        for table in tables
        if not (table.reason or table.pending_match_id or table.second is None or table.key in plan.dependent_keys)
    ]
    matches = []
    for table in due_tables:
        is_hidden = tournament.hidden and table.round > tournament.revealed_round_count
        first, second = (plan.entries[side - 1] for side in table.pairing.sides)
        match = build_match(
            Match.Kind.TOURNAMENT,
            first.version,
            second.version,
            derive_match_terms(terms, tournament.seed, *table.key, len(table.results), match_lengths),
            audience=Match.Audience.STAFF if is_hidden else tournament.revealed_audience,
            entries=(first, second),
        )
        matches.append(match)
    enqueue_new_matches(matches, Job.Priority.TOURNAMENT)
    extensions = []
    for table, match in zip(due_tables, matches, strict=True):
        table.pending_match = match
        if table.results:
            extensions.append(TableExtension(table=table, match=match))
        else:
            table.match = match
    TableExtension.objects.bulk_create(extensions)
    _save_tables(due_tables)


def _save_tables(tables: list[Table]) -> None:
    """An upsert, because `bulk_update` builds a CASE expression for each row and field."""
    Table.objects.bulk_create(
        tables,
        update_conflicts=True,
        update_fields=["first", "second", "match", "pending_match", "results", "reason", "winner"],
        unique_fields=["id"],
    )
