"""The games that a bot lost or forfeited, read from the records of its latest matches."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from operator import itemgetter

from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse

from maklum_arena.common.pagination import Page, build_page_url
from maklum_arena.models import Match, MatchRecord, Side
from maklum_engine.games import Game

MAX_SCANNED_SIDES = 100
"""Bounds the cost of a page. Games have no rows of their own, so a bot that rarely loses gets short pages."""

_CURSOR_PATTERN = re.compile(r"([0-9]{1,18})-([0-9]{1,9})")


@dataclass(frozen=True)
class LostGame:
    match: Match
    number: int
    """Counted from 1."""
    game: Game

    def get_absolute_url(self) -> str:
        return reverse("game", args=[self.match.pk, self.number])

    @property
    def loser(self) -> Side:
        return self.match.ordered_sides[self.game.get_lead(0) > 0]

    @property
    def winner(self) -> Side:
        return self.match.ordered_sides[self.game.get_lead(0) < 0]

    @property
    def stores(self) -> list[int]:
        """The loser's seeds, then the winner's."""
        return sorted(self.game.stores)

    @property
    def forfeit_label(self) -> str:
        return "" if self.game.offender is None else str(Side.Ending(self.game.ending).label)


def paginate_lost_games(
    request: HttpRequest, sides: QuerySet[Side], endings: list[str], size: int, cursor: str = "after"
) -> Page[LostGame]:
    """The games that `sides` lost with one of `endings`, latest match first, in at most three queries.

    The query parameter `cursor` contains the match id and game number of the last game listed, such as `12-3`.
    """
    sides = sides.filter(match__status=Match.Status.FINISHED)
    if Side.Ending.FINISHED not in endings:
        # `Side.ending` records only the first forfeit of a match, so each game's ending is tested below.
        sides = sides.filter(build_own_forfeit_filter(Side.Ending.values))
    parsed_cursor = _CURSOR_PATTERN.fullmatch(request.GET.get(cursor, ""))
    last_match_id, last_number = map(int, parsed_cursor.groups()) if parsed_cursor else (0, 0)
    if parsed_cursor:
        sides = sides.filter(match_id__lte=last_match_id)

    columns = sides.order_by("-match_id").values_list("match_id", "position", "match__record__blob")
    rows = list(columns[: MAX_SCANNED_SIDES + 1])
    next_cursor = None
    if len(rows) > MAX_SCANNED_SIDES:
        # A bot can play both sides of a match, so all rows of the last match are deferred to the next page.
        next_cursor = f"{rows[-1][0]}-0"
        rows = [row for row in rows if row[0] != rows[-1][0]]
    candidates = (
        (match_id, number, game)
        for match_id, number, game in _iterate_losses(rows)
        if game.ending in endings and (match_id != last_match_id or number > last_number)
    )
    losses = list(islice(candidates, size + 1))
    if len(losses) > size:
        losses.pop()
        next_cursor = "{}-{}".format(*losses[-1][:2])

    matches = Match.objects.prefetch_sides().in_bulk({match_id for match_id, _number, _game in losses})
    items = [LostGame(matches[match_id], number, game) for match_id, number, game in losses]
    next_url = next_cursor and build_page_url(request, cursor, next_cursor)
    return Page(items, next_url, build_page_url(request, cursor, None) if parsed_cursor else None)


def build_own_forfeit_filter(endings: list[str]) -> Q:
    """A filter on sides. `Side.ending` alone also matches a side whose opponent forfeited."""
    return Q(forfeits__gt=0, ending__in=[ending for ending in endings if ending != Side.Ending.FINISHED])


def _iterate_losses(rows: list[tuple[int, int, bytes | memoryview]]) -> Iterator[tuple[int, int, Game]]:
    """Decode each match in `rows` (match id, side position, record) on demand, and yield its sides' lost games."""
    for match_id, group in groupby(rows, itemgetter(0)):
        _ids, positions, blobs = zip(*group, strict=True)
        for number, game in enumerate(MatchRecord(blob=blobs[0]).load_games(), 1):
            if any(game.get_lead(position) < 0 for position in positions):
                yield match_id, number, game
