"""Converts tables to display rows of names, scores and URLs. A page has hundreds, so templates only print them."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from maklum_arena.common.template_tags import format_points
from maklum_arena.matches.table_matches import get_match_ids
from maklum_arena.models import Table
from maklum_arena.models.tournaments import REASONS
from maklum_arena.tournaments.selectors import Competitor, TournamentSnapshot
from maklum_engine.tournament.state import Reason


class PairingSide(NamedTuple):
    competitor: Competitor | None
    score: str = ""
    result: str = ""
    """A CSS class: `win`, `draw` or `loss`. Empty while the table is undecided."""


class PairingRow(NamedTuple):
    round: int
    number: int
    sides: tuple[PairingSide, PairingSide]
    url: str = ""
    extension_url: str = ""
    """The last extension, whose page links to the table's other matches."""
    remark: object = ""
    """How the table was decided, if not by its score."""

    def render_card(self) -> SafeString:
        """For the projector, which can have a thousand: a template would take several times as long."""
        sides = (
            (
                side.result,
                *((side.competitor.bot_name, side.competitor.owner) if side.competitor else ("", "")),
                side.score,
            )
            for side in self.sides
        )
        rows = format_html_join("", '<span class="{}"><span>{} <small>{}</small></span> <b>{}</b></span>', sides)
        return format_html('<div class="pairing">{}</div><span class="remark">{}</span>', rows, self.remark)


def create_url_builder(route_name: str) -> Callable[[int | None], str]:
    """Like `reverse` for a route with one id, but fast enough for every cell of a cross table."""
    prefix, _separator, suffix = reverse(route_name, args=[0]).rpartition("0")
    return lambda pk: f"{prefix}{pk}{suffix}" if pk else ""


def build_pairing_rows(snapshot: TournamentSnapshot, tables: Iterable[Table]) -> list[PairingRow]:
    build_match_url, tables = create_url_builder("match"), list(tables)
    match_ids = get_match_ids(snapshot.tournament, tables)
    return [
        PairingRow(
            table.round,
            table.number,
            (
                _build_pairing_side(snapshot, table, table.first, 0),
                _build_pairing_side(snapshot, table, table.second, 1),
            ),
            build_match_url(table.match_id),
            build_match_url(match_ids[table.pk][-1]) if len(match_ids[table.pk]) > 1 else "",
            _format_remark(table, snapshot.tournament.match_lengths),
        )
        for table in tables
    ]


def _format_remark(table: Table, match_lengths: tuple[int, ...]) -> object:
    if not match_lengths or table.reason in ("", Reason.BYE, Reason.WALKOVER):
        return "" if table.reason in ("", Reason.SCORE) else REASONS[table.reason]
    pair_count = sum(match_lengths[: len(table.results)])
    if table.pairing.has_clear_lead(match_lengths):
        return _("clear after %(count)d pairs") % {"count": pair_count}
    remark = _("too close to call after %(count)d pairs") % {"count": pair_count}
    return f"{remark}; {REASONS[table.reason]}" if table.reason in (Reason.SEEDS, Reason.NUMBER) else remark


def _build_pairing_side(snapshot: TournamentSnapshot, table: Table, number: int | None, side_index: int) -> PairingSide:
    if number is None:
        return PairingSide(None)
    is_played = table.results and table.reason != Reason.WALKOVER
    score = format_points(float(sum(scores[side_index] for scores, *_rest in table.results))) if is_played else ""
    is_drawn = table.reason == Reason.SCORE and table.winner is None
    result = "draw" if is_drawn else "win" if table.winner == number else "loss" if table.reason else ""
    return PairingSide(snapshot.get_competitor(number), score, result)
