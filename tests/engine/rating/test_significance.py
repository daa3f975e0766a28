"""Whether a match result is clear or too close to call."""

import random

import pytest
from scipy.stats import binom, binomtest

from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.rating.significance import count_distinct_pairs, is_result_clear
from maklum_engine.referee.match import play_match
from maklum_engine.terms import Starts, Terms


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((0, 0, 0), False),
        ((0, 500, 0), False),
        ((5, 0, 0), False),
        ((6, 2, 0), True),
        ((0, 2, 6), True),
        ((7, 0, 1), False),
        ((5090, 0, 4910), False),
        ((5100, 0, 4900), True),
    ],
)
def test_result_is_clear_when_lead_is_significant(counts, expected):
    assert is_result_clear(*counts) is expected


def test_sign_test_agrees_with_scipy():
    for wins in range(1, 40):
        for losses in range(wins):
            assert is_result_clear(wins, 3, losses) == (binomtest(wins, wins + losses).pvalue <= 0.05)


def test_false_positive_rate_is_at_most_five_percent():
    # The bound holds for each number of decisive pairs, and therefore at any draw rate.
    for total in range(1, 130):
        clear_wins = [wins for wins in range(total + 1) if is_result_clear(wins, 0, total - wins)]
        assert binom.pmf(clear_wins, total, 0.5).sum() <= 0.05


def test_test_count_bounds_false_positive_rate_with_early_stopping():
    def measure_clear_rate(test_count):
        rng, clear_count = random.Random(1), 0
        for _ in range(2000):
            wins = 0
            for total in range(8, 65, 8):
                wins += rng.binomialvariate(8)
                if is_result_clear(wins, 0, total - wins, test_count=test_count):
                    clear_count += 1
                    break
        return clear_count / 2000

    assert measure_clear_rate(8) <= 0.05 < measure_clear_rate(1)


def test_repeated_pair_counts_once():
    terms = Terms(pairs=1, starts=Starts.TRADITIONAL, seed=1)
    match = play_match(HOUSE_BOTS["sampan"].entrant, HOUSE_BOTS["random"].entrant, terms)
    longer_match = play_match(HOUSE_BOTS["sampan"].entrant, HOUSE_BOTS["random"].entrant, Terms(pairs=8, seed=1))

    assert sum(count_distinct_pairs(*[match] * 8)) == 1
    wins, draws, losses = count_distinct_pairs(longer_match)
    assert (wins + draws / 2, losses + draws / 2) == longer_match.score


def test_negative_count_is_rejected():
    with pytest.raises(ValueError, match="got 3-0--1"):
        is_result_clear(3, 0, -1)
