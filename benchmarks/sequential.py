"""Error rates and length of the test behind `maklum compare`: `python -m benchmarks.sequential`."""

import random
from functools import cache
from statistics import NormalDist, fmean

from maklum_engine.rating.elo import compute_expected_score
from maklum_engine.rating.sprt import BATCH_PAIRS, ERROR_RATE, GAIN_ELO, evaluate_sprt

RUN_COUNT = 4000

_evaluate_cached = cache(evaluate_sprt)


def run_sprt(lead, draw_rate, rng, gain_elo=GAIN_ELO):
    """The final result of one test of a version whose true lead is `lead` Elo."""
    win_rate = (compute_expected_score(lead) - draw_rate / 2) / (1 - draw_rate)
    wins = draws = losses = 0
    while not (result := _evaluate_cached(wins, draws, losses, gain_elo)).verdict:
        drawn = rng.binomialvariate(BATCH_PAIRS, draw_rate)
        won = rng.binomialvariate(BATCH_PAIRS - drawn, win_rate)
        wins, draws, losses = wins + won, draws + drawn, losses + BATCH_PAIRS - drawn - won
    return result


def simulate_tests(lead, draw_rate, run_count, seed=1, gain_elo=GAIN_ELO):
    """The fraction of tests whose verdict is "better", and their mean length in pairs."""
    rng = random.Random(seed)
    results = [run_sprt(lead, draw_rate, rng, gain_elo) for _ in range(run_count)]
    return fmean(result.verdict == "better" for result in results), fmean(result.pairs for result in results)


def compute_fixed_test_length(draw_rate):
    """The pairs that a test of fixed length needs for the same error rates."""
    scores = 0.5, compute_expected_score(GAIN_ELO)
    deviations = sum((score * (1 - score) - draw_rate / 4) ** 0.5 for score in scores)
    return (NormalDist().inv_cdf(1 - ERROR_RATE) * deviations / (scores[1] - scores[0])) ** 2


def main():
    print(f"{RUN_COUNT} tests a row\ndraws  true lead  says better  mean pairs  of fixed length")
    for draw_rate in 0.02, 0.3:
        for lead in -GAIN_ELO, 0, GAIN_ELO // 2, GAIN_ELO, 2 * GAIN_ELO:
            better_rate, pairs = simulate_tests(lead, draw_rate, RUN_COUNT)
            length_ratio = pairs / compute_fixed_test_length(draw_rate)
            print(f"{draw_rate:5.0%} {lead:10} {better_rate:12.1%} {pairs:11.0f} {length_ratio:16.0%}")


if __name__ == "__main__":
    main()
