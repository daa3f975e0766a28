"""A ladder in memory: schedules matches between a fixed list of bots until their ratings converge."""

import random
from collections import Counter
from typing import NamedTuple

import numpy as np

from maklum_engine.games import Match
from maklum_engine.rating.elo import ANCHOR_ELO
from maklum_engine.rating.fit import Fit, fit_ratings
from maklum_engine.rating.matchmaker import MATCH_PAIRS, MAX_PAIRS, Contender, choose_matches, is_converged
from maklum_engine.rating.ranks import compute_rank_ranges, sort_by_lower_bound

SUSPENSION_MATCH_COUNT = 3
"""A bot stops playing after this many consecutive matches in which it forfeited and no game was finished."""


class Standing(NamedTuple):
    bot: int
    rank: int
    best_rank: int
    worst_rank: int
    elo: float
    margin: float
    pairs: int
    wins: int
    draws: int
    losses: int
    forfeits: int
    is_suspended: bool


class League:
    """Bots are indexes below `bot_count`. `anchor` is rated ANCHOR_ELO; if it is None, the mean rating is 0.

    A bot needs no more matches after `max_pairs` pairs, but can still be chosen as an opponent.
    """

    def __init__(self, bot_count: int, anchor: int | None, seed: int, max_pairs: int = MAX_PAIRS) -> None:
        self._bots, self._anchor, self._max_pairs = range(bot_count), anchor, max_pairs
        self._rng = random.Random(seed)
        self._results: dict[tuple[int, int], Counter[float]] = {}
        """For each (first bot, second bot), the number of pairs by the first bot's points."""
        self._queued_pairs = [0] * bot_count
        self._forfeit_counts = [0] * bot_count
        self._failed_match_counts = [0] * bot_count
        self._fit = self._fit_ratings()

    @property
    def progress(self) -> float:
        """The share of the bots that need no more matches."""
        contenders = self._list_contenders(include_queued=False)
        if len(contenders) < 2:
            return 1
        return 1 - sum(not is_converged(bot.margin, bot.pairs) for bot in contenders) / len(self._bots)

    def schedule_matches(self, max_count: int) -> list[tuple[int, int]]:
        """Up to `max_count` matches of MATCH_PAIRS pairs. The league is over if none is returned or pending."""
        matches = choose_matches(self._list_contenders(include_queued=True), self._count_pairs, max_count, self._rng)
        for match in matches:
            for bot in match:
                self._queued_pairs[bot] += MATCH_PAIRS
        return matches

    def record_match(self, bots: tuple[int, int], match: Match) -> None:
        self._results[bots] = self._results.get(bots, Counter()) + Counter(match.get_pair_points())
        has_finished_game = any(game.offender is None for game in match.games)
        for side, bot in enumerate(bots):
            forfeit_count = sum(game.offender == game.get_seat(side) for game in match.games)
            self._queued_pairs[bot] -= MATCH_PAIRS
            self._forfeit_counts[bot] += forfeit_count
            if not self._is_suspended(bot):
                failed_count = self._failed_match_counts[bot] + (forfeit_count > 0)
                self._failed_match_counts[bot] = 0 if has_finished_game else failed_count
        self._fit = self._fit_ratings()

    def compute_standings(self) -> list[Standing]:
        """The bots that have played, in a ladder's order."""
        fit, totals = self._fit_ratings(), self._sum_results()  # `record_match` may have been interrupted.
        bots = [bot for bot in self._bots if totals[bot]]
        offset = 0 if self._anchor is not None else sum(fit.elo[bot] for bot in bots) / (len(bots) or 1)
        elos = {bot: round(fit.elo[bot] - offset, 1) for bot in bots}
        margins = {bot: round(fit.margin[bot], 1) for bot in bots}
        order = sort_by_lower_bound(bots, elos, margins)
        rank_ranges = compute_rank_ranges([elos[bot] for bot in order], [margins[bot] for bot in order])
        return [
            Standing(
                bot,
                rank,
                *rank_range,
                elos[bot],
                margins[bot],
                totals[bot].total(),
                totals[bot][1],
                totals[bot][0.5],
                totals[bot][0],
                self._forfeit_counts[bot],
                self._is_suspended(bot),
            )
            for rank, (bot, rank_range) in enumerate(zip(order, rank_ranges, strict=True), 1)
        ]

    def _fit_ratings(self) -> Fit:
        rows = [(*bots, counts[1], counts[0.5], counts[0]) for bots, counts in self._results.items()]
        return fit_ratings(
            np.array(rows, np.int64), anchor=self._anchor or 0, anchor_elo=ANCHOR_ELO, margins_for=self._bots
        )

    def _sum_results(self) -> list[Counter[float]]:
        totals: list[Counter[float]] = [Counter() for _ in self._bots]
        for (first, second), counts in self._results.items():
            for points, count in counts.items():
                totals[first][points] += count
                totals[second][1 - points] += count
        return totals

    def _count_pairs(self, bot: int) -> Counter[int]:
        pair_counts: Counter[int] = Counter()
        for bots, counts in self._results.items():
            if bot in bots:
                pair_counts[sum(bots) - bot] += counts.total()
        return pair_counts

    def _is_suspended(self, bot: int) -> bool:
        return self._failed_match_counts[bot] >= SUSPENSION_MATCH_COUNT

    def _list_contenders(self, *, include_queued: bool) -> list[Contender]:
        contenders = []
        for bot, totals in enumerate(self._sum_results()):
            pairs, queued_pairs = totals.total(), self._queued_pairs[bot] * include_queued
            if pairs + queued_pairs >= self._max_pairs:
                pairs = MAX_PAIRS  # The matchmaker's own limit.
            if not self._is_suspended(bot):
                contenders.append(Contender(bot, bot, self._fit.elo[bot], self._fit.margin[bot], pairs, queued_pairs))
        return contenders
