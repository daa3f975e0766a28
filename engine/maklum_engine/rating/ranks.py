"""The order of a ladder, and the range of ranks that overlapping confidence intervals allow each version."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence


def sort_by_lower_bound(versions: Iterable[int], elo: Mapping[int, float], margin: Mapping[int, float]) -> list[int]:
    """`versions` by descending `elo - margin`, so that a rank needs evidence. The older version wins a tie."""
    return sorted(versions, key=lambda version: (margin[version] - elo[version], version))


def compute_rank_ranges(elos: Sequence[float], margins: Sequence[float]) -> list[tuple[int, int]]:
    """Each version's best and worst rank: it is certainly below only those whose interval is entirely above."""
    intervals = [(elo - margin, elo + margin) for elo, margin in zip(elos, margins, strict=True)]
    lower_bounds = sorted(low for low, _ in intervals)
    upper_bounds = sorted(high for _, high in intervals)
    count = len(intervals)
    return [
        (1 + count - bisect_right(lower_bounds, high), count - bisect_left(upper_bounds, low))
        for low, high in intervals
    ]
