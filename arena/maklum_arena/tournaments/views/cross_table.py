"""Lays out a cross table: against each opponent in a round robin, and round by round in a Swiss."""

from collections.abc import Sequence

from django.db.models import Q
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from maklum_arena.tournaments.selectors import TournamentSnapshot
from maklum_arena.tournaments.views.pairings import PairingRow, build_pairing_rows
from maklum_engine.tournament.standings import Standing

_EMPTY_CELL = "<td></td>"


def render_rows_by_opponent(
    snapshot: TournamentSnapshot, rows: Sequence[Standing], columns: Sequence[Standing]
) -> list[SafeString]:
    row_numbers, column_numbers = [row.number for row in rows], [column.number for column in columns]
    tables = snapshot.tables.filter(
        Q(first__in=row_numbers, second__in=column_numbers) | Q(first__in=column_numbers, second__in=row_numbers)
    )
    cells: dict[tuple[int | None, int | None], str] = {
        (number, number): '<td class="self"></td>' for number in row_numbers
    }
    for pairing in build_pairing_rows(snapshot, tables):
        first, second = (side.competitor.number if side.competitor else None for side in pairing.sides)
        cells[first, second], cells[second, first] = _render_cell(pairing, 0), _render_cell(pairing, 1)
    return [
        mark_safe("".join(cells.get((row, column), _EMPTY_CELL) for column in column_numbers)) for row in row_numbers
    ]


def render_rows_by_round(snapshot: TournamentSnapshot, rows: Sequence[Standing]) -> list[SafeString]:
    row_numbers = [row.number for row in rows]
    positions = {row.number: position for position, row in enumerate(snapshot.standings, 1)}
    cells = {}
    tables = snapshot.tables.filter(Q(first__in=row_numbers) | Q(second__in=row_numbers))
    for pairing in build_pairing_rows(snapshot, tables):
        for side_index, side in enumerate(pairing.sides):
            if side.competitor and side.competitor.number in row_numbers:
                opponent = pairing.sides[1 - side_index].competitor
                opponent_position = positions.get(opponent.number or 0) if opponent else None
                cells[side.competitor.number, pairing.round] = _render_cell(pairing, side_index, opponent_position)
    rounds = range(1, snapshot.visible_round_count + 1)
    return [mark_safe("".join(cells.get((row, number), _EMPTY_CELL) for number in rounds)) for row in row_numbers]


def _render_cell(pairing: PairingRow, side_index: int, opponent_position: int | None = None) -> str:
    """Built without a template, which is several times slower. Only names need escaping."""
    own_side, other_side = pairing.sides[side_index], pairing.sides[1 - side_index]
    text = f"{own_side.score}–{other_side.score}" if own_side.score else escape(pairing.remark) or "…"
    if opponent_position:
        versus = _("v")
        text += f" <small>{escape(versus)} {opponent_position}</small>"
    competitor, opponent = own_side.competitor, other_side.competitor
    title = escape(f"{competitor.label} – {opponent.label}") if competitor and opponent else ""
    link = f'<a href="{pairing.url}" title="{title}">{text}</a>' if pairing.url else text
    return f'<td class="{own_side.result}">{link}</td>'
