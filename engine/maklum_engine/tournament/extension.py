"""Extended knockout tables: the pairs played double until the lead is significant or reaches the cap."""

from functools import cache

from maklum_engine.rating.significance import is_result_clear


@cache
def get_match_lengths(pairs: int, max_pairs: int) -> tuple[int, ...]:
    """The pair count of each match that a table can play: `pairs`, then doubling totals up to `max_pairs`."""
    lengths = [pairs]
    while (total := sum(lengths)) < max_pairs:
        lengths.append(min(total, max_pairs - total))
    return tuple(lengths)


def is_lead_clear(wins: int, losses: int, match_lengths: tuple[int, ...]) -> bool:
    """The lead is tested after each match, so the significance level is divided among `match_lengths`."""
    return is_result_clear(wins, 0, losses, test_count=len(match_lengths))
