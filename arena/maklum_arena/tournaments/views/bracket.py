"""Lays out a knockout's bracket. A large one is split into parts that each fit a screen."""

from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from maklum_arena.tournaments.round_names import get_round_name, get_section_name, list_slot_columns
from maklum_arena.tournaments.selectors import TournamentSnapshot
from maklum_arena.tournaments.views.pairings import PairingRow, PairingSide, build_pairing_rows
from maklum_engine.tournament.knockout import Section, Slot, Source, count_rounds

_MAX_COLUMN_TABLES = 16


class Column(NamedTuple):
    round: int
    name: str
    pairings: list[PairingRow]
    is_merge: bool
    """Whether each table has two source tables in the previous column."""


class BracketSection(NamedTuple):
    kind: Section
    title: str
    columns: list[Column]


class BracketLayout(NamedTuple):
    sections: list[BracketSection]
    part: int
    """0 for the last rounds, which are not split."""
    parts: range


class Bracket:
    """A knockout's slots, filled with the results that `snapshot` may show."""

    def __init__(self, snapshot: TournamentSnapshot) -> None:
        self._snapshot = snapshot
        self._format, self._entrant_count = snapshot.tournament.pairing_system, len(snapshot.competitors)
        self._outcomes = {
            (row[0], row[1]): row[2:]
            for row in snapshot.tables.values_list("round", "number", "pk", "winner", "first", "second")
        }

    @cached_property
    def slot_columns(self) -> list[list[Slot]]:
        """Includes the second final only if the visible results require it."""
        last_round = count_rounds(self._format, self._entrant_count)
        _pk, final_winner, *_sides = self._outcomes.get((last_round, 1), (None, None))
        if final_winner:
            last_round += sum(not (row.knocked_out_in or row.disqualified) for row in self._snapshot.standings) > 1
        return list_slot_columns(self._format, self._entrant_count, max(last_round, self._snapshot.visible_round_count))

    def build_pages(self, pages: list[list[list[Slot]]]) -> list[list[BracketSection]]:
        """Convert each page's columns of slots to sections. The query count does not depend on the page count."""
        keys = {(slot.round, slot.table) for page in pages for column in page for slot in column}
        tables = self._snapshot.tables.filter(pk__in=[self._outcomes[key][0] for key in keys & self._outcomes.keys()])
        pairings = {(pairing.round, pairing.number): pairing for pairing in build_pairing_rows(self._snapshot, tables)}
        return [self._build_sections(page, pairings) for page in pages]

    def _build_sections(
        self, slot_columns: list[list[Slot]], pairings: dict[tuple[int, int], PairingRow]
    ) -> list[BracketSection]:
        sections = []
        for section, group in groupby(slot_columns, lambda slots: slots[0].section):
            columns: list[Column] = []
            for slots in group:
                rows = [pairings.get((slot.round, slot.table)) or self._predict_pairing(slot) for slot in slots]
                name = get_round_name(self._format, self._entrant_count, slots[0])
                is_merge = bool(columns) and len(columns[-1].pairings) > len(slots)
                columns.append(Column(slots[0].round, name, rows, is_merge))
            sections.append(BracketSection(section, get_section_name(self._format, section), columns))
        return sections

    def _predict_pairing(self, slot: Slot) -> PairingRow:
        first, second = map(self._resolve_source, slot.sources)
        return PairingRow(slot.round, slot.table, (first, second))

    def _resolve_source(self, source: Source) -> PairingSide:
        """The entrant that `source` supplies to an unpaired or hidden table, if the visible results determine it."""
        if isinstance(source, int):
            return PairingSide(self._snapshot.get_competitor(source) if source <= self._entrant_count else None)
        _pk, winner, *sides = self._outcomes.get((source.round, source.table), (None, None))
        number = next((side for side in sides if winner and side and (side == winner) == source.winner), None)
        return PairingSide(self._snapshot.get_competitor(number) if number else None)


def slice_columns(columns: list[list[Slot]], part_index: int, part_count: int) -> list[list[Slot]]:
    return [
        column[part_index * len(column) // part_count : (part_index + 1) * len(column) // part_count]
        for column in columns
    ]


def build_bracket_layout(snapshot: TournamentSnapshot, part: int | None) -> BracketLayout:
    """Lay out `part`. If it is None, the first part with the current round."""
    bracket = Bracket(snapshot)
    split_columns = [column for column in bracket.slot_columns if len(column) > _MAX_COLUMN_TABLES]
    part_count = len(split_columns[0]) // _MAX_COLUMN_TABLES if split_columns else 0
    if part is None:
        part = int(any(column[0].round >= snapshot.visible_round_count for column in split_columns))
    if part := min(part, part_count):
        columns = slice_columns(split_columns, part - 1, part_count)
    else:
        columns = [column for column in bracket.slot_columns if len(column) <= _MAX_COLUMN_TABLES]
    [sections] = bracket.build_pages([columns])
    return BracketLayout(sections, part, range(1, part_count + 1))
