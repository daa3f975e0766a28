"""Splits the bracket, the standings or the entrants into pages that are readable from the back of a room."""

from itertools import batched, groupby, zip_longest
from typing import NamedTuple

from maklum_arena.common.template_tags import format_points
from maklum_arena.tournaments.selectors import Competitor, TournamentSnapshot
from maklum_arena.tournaments.views.bracket import Bracket, BracketSection, slice_columns
from maklum_arena.tournaments.views.pairings import PairingRow, build_pairing_rows
from maklum_engine.tournament.knockout import Section, Slot
from maklum_engine.tournament.standings import Standing

_PAGE_TABLE_COUNT, _PAGE_COLUMN_COUNT = 8, 4
_STACKED_TABLE_COUNT = 6
"""The combined height up to which both sides of a double knockout share a page."""
_LAST_COLUMN_COUNTS = {Section.WINNERS: 3, Section.LOSERS: 4}
"""The columns that are never omitted. They fit on one page."""
_STANDINGS_ROW_COUNT = 12
_ENTRANT_COUNT = 24


class StandingRow(NamedTuple):
    rank: str
    bot_name: str
    owner: str
    score: str


class ProjectorPage(NamedTuple):
    sections: list[BracketSection] | None = None
    standings: tuple[StandingRow, ...] | None = None
    pairings: tuple[PairingRow, ...] | None = None
    entrants: tuple[Competitor, ...] | None = None


def build_projector_pages(snapshot: TournamentSnapshot) -> list[ProjectorPage]:
    """Every entrant is on at least one page."""
    if snapshot.tournament.pairing_system.is_knockout and snapshot.has_started:
        return _build_bracket_pages(snapshot)
    if snapshot.visible_round_count:
        return _build_standings_pages(snapshot)
    batches = list(batched(snapshot.competitors, _ENTRANT_COUNT, strict=False)) or [()]
    return [ProjectorPage(entrants=entrants) for entrants in batches]


def _build_standings_pages(snapshot: TournamentSnapshot) -> list[ProjectorPage]:
    pairings = []
    if not snapshot.tournament.pairing_system.is_knockout:
        pairings = build_pairing_rows(snapshot, list(snapshot.tables.filter(round=snapshot.visible_round_count)))
    rows = [_build_standing_row(snapshot, row) for row in snapshot.standings]
    return [
        ProjectorPage(standings=page_rows, pairings=page_pairings)
        for page_rows, page_pairings in zip_longest(
            batched(rows, _STANDINGS_ROW_COUNT, strict=False),
            batched(pairings, _STANDINGS_ROW_COUNT // 2, strict=False),
        )
    ]


def _build_standing_row(snapshot: TournamentSnapshot, row: Standing) -> StandingRow:
    competitor = snapshot.get_competitor(row.number)
    score = f"{row.won}–{row.lost}" if snapshot.tournament.pairing_system.is_knockout else format_points(row.points)
    return StandingRow("–" if row.disqualified else str(row.rank), competitor.bot_name, competitor.owner, score)


def _build_bracket_pages(snapshot: TournamentSnapshot) -> list[ProjectorPage]:
    """Each side from its latest visible round. If that omits earlier rounds, the standings follow."""
    bracket, current_round = Bracket(snapshot), snapshot.visible_round_count
    sections = {kind: list(group) for kind, group in groupby(bracket.slot_columns, lambda slots: slots[0].section)}
    final_columns = sections.pop(Section.FINAL, [])
    windows = [_select_window(columns, current_round) for columns in sections.values()]
    slot_pages: list[list[list[Slot]]] = []
    if sum(len(window[0]) for window in windows) <= _STACKED_TABLE_COUNT:
        slot_pages.append([column for window in windows for column in window] + final_columns)
    else:
        for window, columns in zip(windows, sections.values(), strict=True):
            part_count = max(1, len(window[0]) // _PAGE_TABLE_COUNT)
            suffix = final_columns if window[-1] is columns[-1] else []
            slot_pages += [slice_columns(window, index, part_count) + suffix for index in range(part_count)]
    slot_pages.sort(key=lambda page: all(column[0].round != max(1, current_round) for column in page))
    pages = [ProjectorPage(sections=page_sections) for page_sections in bracket.build_pages(slot_pages)]
    return pages if windows[0][0][0].round == 1 else pages + _build_standings_pages(snapshot)


def _select_window(columns: list[list[Slot]], current_round: int) -> list[list[Slot]]:
    latest_index = sum(column[0].round <= current_round for column in columns) - 1
    start = max(0, min(latest_index, len(columns) - _LAST_COLUMN_COUNTS[columns[0][0].section]))
    return columns[start : start + _PAGE_COLUMN_COUNT]
