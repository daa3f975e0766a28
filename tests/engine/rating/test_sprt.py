import random
import subprocess
import sys

import pytest

from benchmarks.sequential import compute_fixed_test_length, run_sprt, simulate_tests
from maklum_engine.rating.sprt import ERROR_RATE, GAIN_ELO, MAX_PAIRS, evaluate_sprt


@pytest.mark.parametrize("draw_rate", [0, 0.1])
def test_sprt_meets_error_rates_in_fewer_pairs_than_fixed_length_test(draw_rate):
    false_positive_rate, pairs_if_equal = simulate_tests(0, draw_rate, run_count=2000)
    true_positive_rate, pairs_if_better = simulate_tests(GAIN_ELO, draw_rate, run_count=2000)
    assert false_positive_rate <= ERROR_RATE
    assert 1 - true_positive_rate <= ERROR_RATE
    assert max(pairs_if_equal, pairs_if_better) <= 0.6 * compute_fixed_test_length(draw_rate)


@pytest.mark.parametrize("gain_elo", [20, 200])
def test_sprt_meets_error_rates_for_other_gains(gain_elo):
    false_positive_rate, _ = simulate_tests(0, 0, run_count=300, gain_elo=gain_elo)
    true_positive_rate, _ = simulate_tests(gain_elo, 0, run_count=300, gain_elo=gain_elo)

    assert max(false_positive_rate, 1 - true_positive_rate) <= ERROR_RATE + 0.025  # Two standard errors.


def test_description_names_tested_gain():
    assert "A gain of 200 Elo or more" in str(evaluate_sprt(20, 0, 20, 200).describe_state("a", "b"))


def test_sprt_has_verdict_at_max_pairs():
    assert all(evaluate_sprt(wins, 0, MAX_PAIRS - wins).verdict for wins in range(MAX_PAIRS + 1))


def test_sprt_has_no_verdict_after_one_batch():
    assert [evaluate_sprt(*counts).verdict for counts in [(0, 0, 0), (8, 0, 0), (0, 8, 0), (0, 0, 8)]] == [None] * 4


def test_sprt_returns_not_better_after_24_draws():
    assert evaluate_sprt(0, 24, 0).verdict == "not-better"


@pytest.mark.parametrize(
    ("counts", "is_stopped", "expected"),
    [
        ((75, 0, 25), False, "a is better than b: +189 ± 78 Elo over 100 pairs."),
        ((25, 0, 75), False, "a is worse than b: -189 ± 78 Elo over 100 pairs."),
        ((0, 24, 0), False, "Inconclusive: a is neither clearly better nor clearly worse than b, at +0"),
        ((145, 0, 155), False, "Inconclusive: a is neither clearly better nor clearly worse than b, at -12"),
        ((5, 0, 3), False, "Testing a against b: +79"),
        ((5, 0, 3), True, "The test of a against b was stopped without a verdict, at +79"),
        ((0, 0, 0), False, "Testing a against b: no results yet."),
        ((0, 0, 0), True, "The test of a against b was stopped before any result."),
    ],
)
def test_description_names_both_versions_and_state(counts, is_stopped, expected):
    assert str(evaluate_sprt(*counts).describe_state("a", "b", is_stopped=is_stopped)).startswith(expected)


def test_equal_version_is_rarely_described_as_worse():
    rng = random.Random(1)
    descriptions = [str(run_sprt(0, 0.1, rng).describe_state("a", "b")) for _ in range(2000)]

    assert sum("is worse" in description for description in descriptions) <= ERROR_RATE * len(descriptions)


def test_sprt_module_does_not_import_numpy():
    code = "import sys, maklum_engine.rating.sprt; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
