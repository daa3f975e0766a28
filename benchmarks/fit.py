"""Times the rating fit and the matchmaker on large ladders: `python -m benchmarks.fit`."""

import random
import resource
import sys
import time

import numpy as np
from scipy.special import expit

from maklum_engine.rating.elo import ELO_PER_LOGIT
from maklum_engine.rating.fit import fit_ratings
from maklum_engine.rating.matchmaker import MATCH_PAIRS, Contender, choose_matches


def generate_ladder(bot_count, version_count, result_count, seed=1):
    """True ratings, pairings and predecessors. A bot's ratings are a random walk, and opponents are close in rating."""
    rng = np.random.default_rng(seed)
    steps = rng.normal(10, 60, (version_count // bot_count, bot_count))
    steps[0] = rng.normal(0, 300, bot_count)
    true_elos = steps.cumsum(axis=0).ravel()
    by_rating = np.argsort(true_elos)
    first = rng.integers(version_count, size=result_count // MATCH_PAIRS)
    target_elos = true_elos[first] + rng.normal(0, 150, len(first))
    second = by_rating[np.searchsorted(true_elos[by_rating], target_elos).clip(max=version_count - 1)]
    sides = np.sort(np.column_stack([first, second])[first != second], axis=1)
    sides, match_counts = np.unique(sides, axis=0, return_counts=True)
    pairs = match_counts * MATCH_PAIRS
    wins = rng.binomial(pairs, expit((true_elos[sides[:, 0]] - true_elos[sides[:, 1]]) / ELO_PER_LOGIT))
    pairings = np.column_stack([sides, wins, 0 * wins, pairs - wins])
    return true_elos, pairings, {version: version - bot_count for version in range(bot_count, version_count)}


def run_timed(name, function):
    wall_start, cpu_start = time.perf_counter(), time.process_time()
    result = function()
    print(f"{name:60} {time.perf_counter() - wall_start:7.3f} s ({time.process_time() - cpu_start:.3f} s of CPU)")
    return result


def measure_ladder(bot_count, version_count, result_count):
    true_elos, pairings, predecessors = generate_ladder(bot_count, version_count, result_count)
    playing = range(version_count - bot_count, version_count)

    def run_fit(start):
        return fit_ratings(
            pairings, anchor=0, anchor_elo=0, predecessors=predecessors, start=start, margins_for=playing
        )

    name = f"{version_count:,} versions, {bot_count:,} playing, {result_count:,} results"
    cold = run_timed(f"{name}, cold", lambda: run_fit({}))
    pairings[:: max(1, len(pairings) // 10), 2] += MATCH_PAIRS
    run_timed(f"{name}, warm", lambda: run_fit(cold.elo))
    errors = np.array([cold.elo[version] for version in range(version_count)]) - true_elos
    coverage = np.mean([abs(errors[version] - errors.mean()) <= cold.margin[version] for version in playing])
    print(f"  margins that cover the true rating: {coverage:.1%}")
    contenders = [Contender(version, version, cold.elo[version], cold.margin[version], 100) for version in playing]
    run_timed("  choosing 8 matches", lambda: choose_matches(contenders, lambda _: {}, 8, random.Random(1)))


def main():
    measure_ladder(20, 20, 4000)
    measure_ladder(2000, 2000, 1_000_000)
    measure_ladder(2000, 20_000, 1_000_000)
    peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"peak memory: {peak_bytes / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
