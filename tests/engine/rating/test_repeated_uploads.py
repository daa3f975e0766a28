"""A small seeded run of the benchmark's simulation of repeated uploads."""

import random

import numpy as np

from benchmarks.ranking import PLACEMENT_PAIRS, simulate_repeated_uploads


def test_best_of_fifty_identical_uploads_rarely_outranks_stronger_converged_bot():
    outcomes = [
        simulate_repeated_uploads(true_elo, (PLACEMENT_PAIRS, 10), random.Random(seed))
        for seed, true_elo in enumerate(np.linspace(-600, 600, 40).tolist())
    ]

    assert np.mean(outcomes, axis=0).max() < 0.05
