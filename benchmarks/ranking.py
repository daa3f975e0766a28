"""Ranking accuracy on simulated ladders, and the gain from repeated uploads: `python -m benchmarks.ranking`."""

import copy
import random
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import fmean, stdev

import numpy as np

from maklum_engine.rating.elo import compute_expected_score
from maklum_engine.rating.fit import fit_ratings
from maklum_engine.rating.matchmaker import MATCH_PAIRS, Contender, choose_matches
from maklum_engine.rating.ranks import sort_by_lower_bound

BOT_COUNT = 100
ELO_STDDEV = 300
RESULT_COUNT = 8000
SEED_COUNT = 60
MATCHES_PER_ITERATION = 40
"""The matches between two refits, for a slot that plays 8 a second on one ladder."""

UPLOAD_COUNT = 50
PLACEMENT_PAIRS = 2
OPPONENT_LEAD = 100
OPPONENT = 1
UPLOAD_LADDER_BOT_COUNT = 20
UPLOAD_RUN_COUNT = 200


class SimulatedLadder:
    """The product's matchmaker and fit, with pairs drawn from true ratings. Version 0 is the anchor."""

    def __init__(self, true_elos, rng, owners=None):
        self.true_elos, self.rng = true_elos, rng
        self.owners = owners or range(len(true_elos))
        self.playing = list(range(len(true_elos)))
        self.predecessors = {}
        self.wins = defaultdict(Counter)
        self.played_pairs = defaultdict(Counter)
        self.matches = []
        self.fit = None
        self.refit_ratings()

    def refit_ratings(self):
        rows = [
            (a, b, self.wins[a][b], 0, self.wins[b][a])
            for a in self.played_pairs
            for b in self.played_pairs[a]
            if a < b
        ]
        self.fit = fit_ratings(
            np.array(rows),
            anchor=0,
            anchor_elo=self.true_elos[0],
            predecessors=self.predecessors,
            start=self.fit and self.fit.elo,
            margins_for=range(len(self.true_elos)),
        )

    def run_iteration(self, max_count=MATCHES_PER_ITERATION):
        """Choose and play up to `max_count` matches, refit the ratings, and return the matches."""
        contenders = [
            Contender(
                version,
                self.owners[version],
                self.fit.elo[version],
                self.fit.margin[version],
                self.count_pairs(version),
            )
            for version in self.playing
        ]
        matches = choose_matches(contenders, self.played_pairs.__getitem__, max_count, self.rng)
        for first, second in matches:
            self.play_match(first, second, MATCH_PAIRS)
        self.matches += matches
        self.refit_ratings()
        return matches

    def play_match(self, first, second, pair_count):
        wins = self.rng.binomialvariate(
            pair_count, compute_expected_score(self.true_elos[first] - self.true_elos[second])
        )
        for version, opponent, win_count in (first, second, wins), (second, first, pair_count - wins):
            self.wins[version][opponent] += win_count
            self.played_pairs[version][opponent] += pair_count

    def count_pairs(self, version):
        return self.played_pairs[version].total()

    def list_elos(self):
        return [self.fit.elo[version] for version in range(len(self.true_elos))]

    def sort_versions(self, versions):
        """Best first, in the order that the site shows."""
        return sort_by_lower_bound(versions, self.fit.elo, self.fit.margin)

    def get_rank_scores(self):
        """For each version, a number that is higher for a better rank."""
        return -np.argsort(self.sort_versions(range(len(self.true_elos))))

    def compute_coverage(self):
        """The share of intervals that contain the true rating, once both scales are centred on their means."""
        errors = np.array(self.list_elos()) - self.true_elos
        return fmean(abs(error - errors.mean()) <= self.fit.margin[version] for version, error in enumerate(errors))


def draw_true_elos(rng):
    return [0.0, *(rng.gauss(0, ELO_STDDEV) for _ in range(BOT_COUNT - 1))]


def simulate_ladder(true_elos, rng):
    ladder = SimulatedLadder(true_elos, rng)
    while len(ladder.matches) * MATCH_PAIRS < RESULT_COUNT:
        ladder.run_iteration(min(MATCHES_PER_ITERATION, RESULT_COUNT // MATCH_PAIRS - len(ladder.matches)))
    return ladder


def simulate_running_elo(true_elos, k_factor, result_count, rng):
    elos = [0.0] * len(true_elos)
    for _ in range(result_count):
        a, b = rng.sample(range(len(true_elos)), 2)
        won = rng.random() < compute_expected_score(true_elos[a] - true_elos[b])
        change = k_factor * (won - compute_expected_score(elos[a] - elos[b]))
        elos[a] += change
        elos[b] -= change
    return elos


def compute_inversion_rate(elos, true_elos):
    """The fraction of all 2-combinations of bots that `elos` orders differently from `true_elos`."""
    inversions = np.subtract.outer(elos, elos) * np.subtract.outer(true_elos, true_elos) < 0
    return inversions.sum() / (len(true_elos) * (len(true_elos) - 1))


def simulate_repeated_uploads(true_elo, pair_counts, rng):
    """Upload one bot of `true_elo` UPLOAD_COUNT times to a converged ladder. OPPONENT is OPPONENT_LEAD Elo stronger.

    For each of the ascending `pair_counts`, the versions play until they have that many pairs on average, and the
    best ranked is chosen. Returns, for each, whether it outranks OPPONENT at once, and whether it does at any refit
    while it then plays without the other uploads until it converges.
    """
    others = [rng.gauss(0, ELO_STDDEV) for _ in range(UPLOAD_LADDER_BOT_COUNT - 2)]
    ladder = SimulatedLadder([0.0, true_elo + OPPONENT_LEAD, *others], rng)
    while ladder.run_iteration(3 * UPLOAD_LADDER_BOT_COUNT):
        pass
    converged_versions = ladder.playing
    uploads = range(UPLOAD_LADDER_BOT_COUNT, UPLOAD_LADDER_BOT_COUNT + UPLOAD_COUNT)
    ladder.true_elos = ladder.true_elos + [true_elo] * UPLOAD_COUNT
    ladder.owners = [*converged_versions, *[uploads[0]] * UPLOAD_COUNT]
    ladder.predecessors = {later: earlier for earlier, later in pairwise(uploads)}
    for version in uploads:
        ladder.play_match(version, 0, PLACEMENT_PAIRS)
    ladder.refit_ratings()

    # The versions play concurrently to save refits. The fit ignores the order of results.
    ladder.playing = [*converged_versions, *uploads]
    outcomes = []
    for pair_count in pair_counts:
        while (missing_pairs := pair_count * UPLOAD_COUNT - sum(map(ladder.count_pairs, uploads))) > 0:
            if not ladder.run_iteration(min(2 * UPLOAD_COUNT, -(-missing_pairs // MATCH_PAIRS))):
                break
        best_upload = ladder.sort_versions(uploads)[0]
        branch = copy.deepcopy(ladder)
        branch.playing = [*converged_versions, best_upload]
        leaders = [branch.sort_versions([OPPONENT, best_upload])[0]]
        while branch.run_iteration(4):
            leaders.append(branch.sort_versions([OPPONENT, best_upload])[0])
        outcomes.append((leaders[0] == best_upload, best_upload in leaders))
    return outcomes


def print_accuracy():
    measurements = defaultdict(list)
    for seed in range(SEED_COUNT):
        rng = random.Random(seed)
        true_elos = draw_true_elos(rng)
        ladder = simulate_ladder(true_elos, rng)
        measurements[f"wrong order, this ladder, {RESULT_COUNT:,} results"].append(
            compute_inversion_rate(ladder.get_rank_scores(), true_elos)
        )
        measurements["wrong order, the same ratings sorted by Elo"].append(
            compute_inversion_rate(ladder.list_elos(), true_elos)
        )
        for k_factor, result_count in (32, RESULT_COUNT), (8, RESULT_COUNT), (8, 4 * RESULT_COUNT):
            elos = simulate_running_elo(true_elos, k_factor, result_count, rng)
            measurements[f"wrong order, running Elo K={k_factor}, {result_count:,} results"].append(
                compute_inversion_rate(elos, true_elos)
            )
        measurements["95% margins that cover the true rating"].append(ladder.compute_coverage())
    print(f"{BOT_COUNT} bots, mean and standard error over {SEED_COUNT} seeds")
    for name, values in measurements.items():
        print(f"{name:50} {fmean(values):7.2%} ± {stdev(values) / SEED_COUNT**0.5:.2%}", flush=True)


def print_repeated_uploads():
    pair_counts = (PLACEMENT_PAIRS, 10, 34, 100)
    outcomes = [
        simulate_repeated_uploads(true_elo, pair_counts, random.Random(seed))
        for seed, true_elo in enumerate(np.linspace(-2 * ELO_STDDEV, 2 * ELO_STDDEV, UPLOAD_RUN_COUNT).tolist())
    ]
    print(
        f"The best ranked of {UPLOAD_COUNT} equal versions "
        f"outranks a bot {OPPONENT_LEAD} Elo stronger, {UPLOAD_RUN_COUNT} runs"
    )
    for pair_count, (at_choice, at_any_time) in zip(pair_counts, np.mean(outcomes, axis=0), strict=True):
        print(
            f"{pair_count:4} pairs a version: {at_choice:.1%} when chosen, "
            f"{at_any_time:.1%} at any time until converged"
        )


if __name__ == "__main__":
    print_accuracy()
    print_repeated_uploads()
