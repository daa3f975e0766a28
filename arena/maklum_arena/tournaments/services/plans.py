"""Computes a started tournament's next state from its rows, without writing. A preview is an unapplied plan."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from maklum_arena.matches.table_matches import get_match_ids
from maklum_arena.models import Correction, Entry, Match, MatchRecord, Side, Table, Tournament
from maklum_engine.tournament import corrections, state
from maklum_engine.tournament.corrections import Rerun, TableKey
from maklum_engine.tournament.state import Disqualification, Outcome, Pairing, Result


class TableChange(NamedTuple):
    """An existing table whose entrants, results or outcome a plan changes."""

    table: Table
    old: Pairing
    old_outcome: Outcome | None
    new: Pairing | None
    """None if the table no longer exists."""
    new_outcome: Outcome | None
    discards_matches: bool


@dataclass(frozen=True)
class Plan:
    tournament: Tournament
    entries: list[Entry]
    tables: list[Table]
    counted_tables: list[Table]
    """Those of `tables` with a newly finished match, whose result is appended but not saved."""
    before: state.Tournament
    after: state.Tournament
    is_finished: bool
    correction: Disqualification | Rerun | None
    rerun_keys: set[TableKey]

    @cached_property
    def pairings(self) -> dict[TableKey, Pairing]:
        return {(number, pairing.table): pairing for number, pairing in self.after.iterate_pairings()}

    @cached_property
    def dependent_keys(self) -> set[TableKey]:
        return corrections.find_dependent_tables(self.after)

    @cached_property
    def table_changes(self) -> list[TableChange]:
        changes = []
        for table, (number, old) in zip(self.tables, self.before.iterate_pairings(), strict=True):
            new = self.pairings.get(table.key)
            old_outcome, new_outcome = self.before.get_outcome(number, old), new and self.after.get_outcome(number, new)
            discards_matches = new != old or table.key in self.rerun_keys
            if discards_matches or old_outcome != new_outcome:
                changes.append(TableChange(table, old, old_outcome, new, new_outcome, discards_matches))
        return changes

    @cached_property
    def match_ids(self) -> dict[int, list[int]]:
        """By table primary key, before the plan is applied."""
        return get_match_ids(self.tournament, self.tables)

    def get_voided_match_ids(self) -> list[int]:
        """Every match of a discarded table, and the pending match of a table that becomes a walkover."""
        match_ids = []
        for change in self.table_changes:
            if change.discards_matches:
                match_ids += self.match_ids[change.table.pk]
            elif change.table.pending_match_id:
                match_ids.append(change.table.pending_match_id)
        return _exclude_void(match_ids)

    def get_dependent_match_ids(self) -> list[int]:
        """The remaining matches that are voided later if a rerun's result changes their pairing."""
        tables = (table for table in self.tables if table.key in self.dependent_keys)
        match_ids = {match_id for table in tables for match_id in self.match_ids[table.pk]}
        return _exclude_void(list(match_ids.difference(self.get_voided_match_ids())))


def load_numbered_entries(tournament: Tournament) -> list[Entry]:
    entries = tournament.entries.select_related("version__bot__owner")
    return list(entries.defer("version__failure", "version__build_log").order_by("number"))


def build_state(tournament: Tournament, entries: list[Entry], tables: list[Table]) -> state.Tournament:
    rounds: list[list[Pairing]] = [[] for _ in range(tournament.rounds)]
    for table in tables:
        rounds[table.round - 1].append(table.pairing)
    events = tournament.corrections.filter(kind=Correction.Kind.DISQUALIFICATION)
    return state.Tournament(
        tournament.pairing_system,
        tuple(entry.entrant for entry in entries),
        tuple(map(tuple, rounds)),
        tournament.swiss_rounds,
        tournament.match_lengths,
        tuple(map(Disqualification._make, events.values_list("entrant_number", "annuls_round"))),
        tournament.provisional_from,
        tournament.swiss_window,
    )


def build_plan(tournament: Tournament, correction: Disqualification | Rerun | None = None) -> Plan:
    """Count finished matches, apply `correction` and advance. The caller must lock `tournament`."""
    entries, tables = load_numbered_entries(tournament), list(tournament.tables.all())
    counted_tables = _count_results(tournament, tables)
    after = before = build_state(tournament, entries, tables)
    unplayable_numbers = {entry.entrant.number for entry in entries if not entry.can_play}
    rerun_keys: set[TableKey] = set()
    match correction:
        case Disqualification():
            after = corrections.disqualify_entrants(before, {correction.entrant_number})
        case Rerun():
            rerun_keys = corrections.select_rerun_tables(before, correction, unplayable_numbers)
            after = corrections.reset_tables(before, rerun_keys)
    is_paused = tournament.status == Tournament.Status.PAUSED
    after, is_finished = corrections.advance_rounds(after, unplayable_numbers, is_paused=is_paused)
    return Plan(tournament, entries, tables, counted_tables, before, after, is_finished, correction, rerun_keys)


def _count_results(tournament: Tournament, tables: list[Table]) -> list[Table]:
    """Append each finished match's result to its table in memory, and return those tables."""
    pending_tables = {table.pending_match_id: table for table in tables if table.pending_match_id}
    results: dict[int, list[tuple[object, ...]]] = {}
    if tournament.match_lengths:
        records = MatchRecord.objects.filter(match__in=pending_tables, match__status=Match.Status.FINISHED)
        results = {
            record.pk: list(Result.from_match(record.load_played_match())) for record in records.select_related("match")
        }
    else:
        sides = Side.objects.filter(match__in=pending_tables, match__status=Match.Status.FINISHED).order_by("position")
        for match_id, score, seeds in sides.values_list("match", "score", "seeds"):
            scores, seed_counts = results.get(match_id, [(), ()])
            results[match_id] = [(*scores, score), (*seed_counts, seeds)]
    for match_id, result in results.items():
        pending_tables[match_id].results.append(result)
        pending_tables[match_id].pending_match = None
    return [pending_tables[match_id] for match_id in results]


def _exclude_void(match_ids: list[int]) -> list[int]:
    matches = Match.objects.filter(pk__in=match_ids).exclude(status=Match.Status.VOID)
    return list(matches.order_by("pk").values_list("pk", flat=True))
