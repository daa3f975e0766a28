import random
from collections import Counter
from statistics import fmean

from benchmarks.ranking import (
    SimulatedLadder,
    compute_inversion_rate,
    draw_true_elos,
    simulate_ladder,
    simulate_running_elo,
)
from maklum_engine.rating.matchmaker import (
    MAX_EXTRA_ELO_DISTANCE,
    MAX_PAIRS,
    Contender,
    choose_matches,
    is_converged,
    is_provisional,
)
from maklum_engine.rating.ranks import compute_rank_ranges


def choose_seeded_matches(contenders, max_count, load_pair_counts=lambda _: {}, seed=1):
    return choose_matches(contenders, load_pair_counts, max_count, random.Random(seed))


def create_converged_contender(version, elo=1500):
    return Contender(version, None, elo, margin=20, pairs=900)


def play_until_converged(ladder):
    while ladder.run_iteration(8):
        assert len(ladder.matches) < 100 * len(ladder.true_elos)
    return ladder


def test_new_version_plays_first_against_close_opponents():
    contenders = [create_converged_contender(version, 100 * version) for version in range(30)]
    unconverged = Contender(50, 2, 500, margin=60, pairs=100)
    new = Contender(51, 1, 1500, margin=600, pairs=0)
    for seed in range(50):
        [(candidate, opponent)] = choose_seeded_matches([*contenders, unconverged, new], 1, seed=seed)
        assert candidate == 51
        assert abs(100 * opponent - 1500) <= MAX_EXTRA_ELO_DISTANCE


def test_outlier_plays_nearest_opponent():
    assert (
        choose_seeded_matches(
            [create_converged_contender(1, 0), create_converged_contender(2, 1000), Contender(3, 1, 9000, 90, 64)], 3
        )
        == [(3, 2)] * 3
    )


def test_unplayed_opponent_is_preferred_to_frequent_opponent():
    contenders = [create_converged_contender(1), create_converged_contender(2), Contender(3, 1, 1500, 90, 200)]
    opponents = Counter(choose_seeded_matches(contenders, 1, lambda _: {1: 200}, seed)[0][1] for seed in range(100))
    assert opponents[2] > 85


def test_bots_of_same_owner_are_not_paired_except_house_bots():
    assert choose_seeded_matches([Contender(version, 7, 1500, 300, 0) for version in (1, 2)], 5) == []
    assert choose_seeded_matches([Contender(version, None, 1500, 300, 0) for version in (1, 2)], 5) != []


def test_owner_match_share_is_independent_of_bot_count():
    same_owner_contenders = [Contender(version, 1, 1000, 80, 300) for version in range(20)]
    matches = choose_seeded_matches(
        [
            *same_owner_contenders,
            Contender(20, 2, 3000, 80, 300),
            create_converged_contender(21, 1000),
            create_converged_contender(22, 3000),
        ],
        20,
    )
    assert sum(candidate == 20 for candidate, _ in matches) == 10


def test_owner_match_share_is_even_when_matches_are_chosen_singly():
    ladder = SimulatedLadder([0] * 14, random.Random(1), owners=[None, 1, *[2] * 6, *range(3, 9)])
    match_counts = Counter(ladder.owners[ladder.run_iteration(1)[0][0]] for _ in range(200))
    assert match_counts[2] < 2 * match_counts[1]


def test_queued_pairs_count_as_played():
    assert (
        choose_seeded_matches([create_converged_contender(1), Contender(2, 1, 1500, 36, 360, queued_pairs=64)], 5) == []
    )
    assert (
        choose_seeded_matches([create_converged_contender(1), Contender(2, 1, 1500, 600, 0, queued_pairs=16)], 5) == []
    )


def test_history_is_loaded_only_for_chosen_versions():
    requested_versions = []
    contenders = [Contender(version, version, version, 90, 64) for version in range(2000)]
    matches = choose_seeded_matches(contenders, 4, lambda version: requested_versions.append(version) or {})
    assert requested_versions == [candidate for candidate, _ in matches]


def test_rating_is_provisional_until_margin_is_narrow_or_pair_limit_is_reached():
    assert is_provisional(150, 100) and is_provisional(20, 8)
    assert not is_provisional(60, 100) and not is_provisional(150, MAX_PAIRS)


def test_ladder_converges_with_bot_that_never_wins():
    ladder = play_until_converged(SimulatedLadder([0, -3000, -200, 150, 300, 600], random.Random(1)))
    assert all(is_converged(ladder.fit.margin[version], ladder.count_pairs(version)) for version in range(6))


def test_identical_bots_have_overlapping_intervals():
    overlap_count = 0
    for seed in range(20):
        ladder = play_until_converged(SimulatedLadder([0, -200, 300, *[100] * 5], random.Random(seed)))
        margins = [ladder.fit.margin[version] for version in range(3, 8)]
        overlap_count += compute_rank_ranges(ladder.list_elos()[3:], margins) == [(1, 5)] * 5
    assert overlap_count >= 17


def test_ladder_ranks_better_than_running_elo_with_calibrated_margins():
    rngs = [random.Random(seed) for seed in range(10)]
    ladders = [simulate_ladder(draw_true_elos(rng), rng) for rng in rngs]
    fit_inversion_rate = fmean(compute_inversion_rate(ladder.get_rank_scores(), ladder.true_elos) for ladder in ladders)
    running_inversion_rate = fmean(
        compute_inversion_rate(simulate_running_elo(ladder.true_elos, 8, 8000, ladder.rng), ladder.true_elos)
        for ladder in ladders
    )
    assert fit_inversion_rate < 0.85 * running_inversion_rate
    # Ten ladders measure the coverage only to a point or two; the benchmark simulates sixty.
    assert 0.90 <= fmean(ladder.compute_coverage() for ladder in ladders) <= 0.98
