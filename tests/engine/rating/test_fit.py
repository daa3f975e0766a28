import random
from itertools import combinations

import choix
import numpy as np
import pytest

from benchmarks.fit import generate_ladder
from maklum_engine.rating import laplacian
from maklum_engine.rating.elo import ELO_PER_LOGIT, compute_expected_score
from maklum_engine.rating.fit import fit_ratings


def fit_rows(rows, **options):
    return fit_ratings(np.array(rows), **{"anchor": 0, "anchor_elo": 1500, **options})


def simulate_round_robin(true_elos, pairs, seed=1):
    rng = random.Random(seed)
    matchups = combinations(range(len(true_elos)), 2)
    wins = {
        (a, b): rng.binomialvariate(pairs, compute_expected_score(true_elos[a] - true_elos[b])) for a, b in matchups
    }
    return [(a, b, won, 0, pairs - won) for (a, b), won in wins.items()]


def test_fit_agrees_with_choix_within_one_elo():
    rows = simulate_round_robin(np.linspace(-500, 500, 20), pairs=80)
    wins = np.zeros((20, 20))
    for a, b, won, _, lost in rows:
        wins[a, b], wins[b, a] = won, lost
    reference_elos = choix.ilsr_pairwise_dense(wins) * ELO_PER_LOGIT
    actual_elos = fit_rows(rows, anchor=10).elo
    assert [actual_elos[version] for version in range(20)] == pytest.approx(
        1500 + reference_elos - reference_elos[10], abs=1
    )


def test_fit_is_independent_of_row_order_sides_and_warm_start():
    _, rows, predecessors = generate_ladder(bot_count=30, version_count=90, result_count=5000)
    shuffled_rows = np.random.default_rng(1).permutation(rows)[:, [1, 0, 4, 3, 2]]
    distant_start = {version: 9000 * (-1) ** version for version in range(90)}
    first = fit_rows(rows, predecessors=predecessors, margins_for=range(90))
    second = fit_rows(shuffled_rows, predecessors=predecessors, margins_for=range(90), start=distant_start)
    assert second.elo == pytest.approx(first.elo, abs=0.01)
    assert second.margin == pytest.approx(first.margin, abs=0.01)


def test_fit_counts_draw_as_half_point_and_maps_75_percent_to_191_elo():
    assert fit_rows([(7, 0, 2000, 2000, 0)]).elo == pytest.approx({0: 1500, 7: 1691}, abs=0.5)


def test_perfect_score_has_finite_lead_and_wide_margin():
    result = fit_rows([(1, 0, 8, 0, 0)], margins_for=[1])
    assert 1800 < result.elo[1] < 2300
    assert result.margin[1] > 200


def test_fit_without_results_returns_anchor_elo():
    result = fit_rows([], margins_for=[0, 5])
    assert result.elo == {0: 1500, 5: 1500}
    assert min(result.margin.values()) > 500


def test_new_version_inherits_predecessor_rating_without_changing_its_margin():
    rows = simulate_round_robin([0, 100, 400], pairs=200)
    before = fit_rows(rows, margins_for=[2])
    after = fit_rows(rows, predecessors={9: 2}, margins_for=[2, 9])
    assert after.elo[9] == pytest.approx(before.elo[2], abs=0.5)
    assert after.margin[2] == pytest.approx(before.margin[2], abs=0.1)
    assert after.margin[9] > 500


def test_new_version_inherits_less_from_predecessor_with_few_pairs():
    def measure_inherited_share(pair_count):
        # Versions 0 and 1 are equal and have many pairs. Version 3 mirrors version 2, so they are the mean.
        rows = [(0, 1, 500, 0, 500), (2, 0, pair_count, 0, 0), (3, 0, 0, 0, pair_count)]
        elo = fit_rows(rows, predecessors={9: 2}).elo
        return (elo[9] - 1500) / (elo[2] - 1500)

    assert [measure_inherited_share(count) for count in (1, 2, 100)] == pytest.approx([0.67, 0.81, 1], abs=0.01)


def test_equal_versions_with_few_pairs_have_similar_ratings():
    wins = [2, 1] * 4 + [2, 2, 2, 1, 1, 0, 2, 2] + [1, 2] * 4
    rows = [(0, 1, 500, 0, 500), *((version, 0, won, 0, 2 - won) for version, won in enumerate(wins, 2))]
    versions = range(2, 2 + len(wins))
    elo = fit_rows(rows, predecessors={version: version - 1 for version in versions[1:]}).elo

    # The bot scores 75% in all, which is a lead of 191 Elo.
    assert [elo[version] for version in versions[4:]] == pytest.approx([1500 + 191] * 20, abs=100)


def test_gain_after_many_uploads_is_not_underestimated():
    rows = [(0, 1, 5000, 0, 5000), *((version, 0, 1, 0, 1) for version in range(2, 52)), (52, 0, 300, 0, 100)]
    result = fit_rows(rows, predecessors={version: version - 1 for version in range(3, 53)})

    assert result.elo[52] == pytest.approx(1500 + 191, abs=3)


def test_many_weak_versions_do_not_bias_distance_to_anchor():
    weak_rows = [(1, version, 4, 0, 4) for version in range(2, 1000)]
    assert fit_rows([(0, 1, 300, 0, 100), *weak_rows]).elo[1] == pytest.approx(1500 - 191, abs=1)


def test_disconnected_groups_have_wide_margins():
    result = fit_rows([(0, 1, 500, 0, 500), (2, 3, 500, 0, 500)], margins_for=range(4))
    assert min(result.margin.values()) > 300


def test_sampled_margins_agree_with_exact_margins(monkeypatch):
    _, rows, predecessors = generate_ladder(bot_count=100, version_count=600, result_count=40_000)
    exact = fit_rows(rows, predecessors=predecessors, margins_for=range(500, 600)).margin
    monkeypatch.setattr(laplacian, "MAX_EXACT_NODE_COUNT", 0)
    sampled = fit_rows(rows, predecessors=predecessors, margins_for=range(500, 600)).margin
    assert sampled != exact
    assert sampled == pytest.approx(exact, rel=0.1)
