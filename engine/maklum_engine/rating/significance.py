"""Whether a match result is clear or too close to call: an exact two-sided sign test on its pairs."""

import math
from collections import Counter
from typing import NamedTuple

from maklum_engine.games import Match

SIGNIFICANCE_LEVEL = 0.05


class PairCounts(NamedTuple):
    """The first bot's pairs."""

    wins: int
    draws: int
    losses: int


def is_result_clear(wins: int, draws: int, losses: int, *, test_count: int = 1) -> bool:
    """Whether the lead in pairs is significant. Equal bots get True at most 5% of the time, at any draw rate.

    A match that can stop at the first clear result is tested several times. Pass the maximum number of tests
    as `test_count`, to each of them, and the 5% applies to the whole match (Bonferroni's correction).
    """
    if min(wins, draws, losses) < 0 or test_count < 1:
        raise ValueError(
            f"Pair counts must not be negative and test_count must be positive: got {wins}-{draws}-{losses} "
            f"and test_count={test_count}."
        )
    return _compute_p_value(wins, losses) <= SIGNIFICANCE_LEVEL / test_count


def count_distinct_pairs(*matches: Match) -> PairCounts:
    """Count each distinct pair of `matches` once.

    Deterministic bots repeat the same two games from the traditional start, and a repeat is not new evidence.
    """
    points_by_pair = {
        (first.start, first.choices, second.choices, points): points
        for match in matches
        for first, second, points in zip(match.games[::2], match.games[1::2], match.get_pair_points(), strict=True)
    }
    counts = Counter(points_by_pair.values())
    return PairCounts(counts[1], counts[0.5], counts[0])


def _compute_p_value(wins: int, losses: int) -> float:
    """The probability that `wins + losses` fair coin tosses split at least this unevenly."""
    total = wins + losses
    log_scale = math.lgamma(total + 1) - total * math.log(2)
    tail = sum(
        math.exp(log_scale - math.lgamma(count + 1) - math.lgamma(total - count + 1))
        for count in range(min(wins, losses) + 1)
    )
    return min(1.0, 2 * tail)
