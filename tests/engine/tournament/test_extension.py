import math
from collections import Counter
from itertools import product

import pytest

from benchmarks.knockout import compare_formats, create_knockout, measure_false_positive_rate
from maklum_engine.tournament.extension import get_match_lengths, is_lead_clear
from maklum_engine.tournament.state import Outcome, Pairing, Reason, Result


def create_result(wins, losses, seeds=(0, 0)):
    return Result((wins, losses), seeds, (wins, 0, losses))


@pytest.mark.parametrize(
    ("pairs", "max_pairs", "expected"), [(8, 64, (8, 8, 16, 32)), (3, 10, (3, 3, 4)), (8, 8, (8,))]
)
def test_match_lengths_double_total_up_to_max_pairs(pairs, max_pairs, expected):
    assert get_match_lengths(pairs, max_pairs) == expected


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ([create_result(8, 0)], Outcome(2, Reason.SCORE)),
        ([create_result(7, 1)], None),
        ([create_result(1, 7), create_result(1, 7)], Outcome(1, Reason.EXTRA_PAIRS)),
        ([create_result(5, 3), create_result(4, 4), create_result(8, 8)], Outcome(2, Reason.EXTRA_PAIRS)),
        ([create_result(5, 3), create_result(3, 5), create_result(8, 8, (9, 1))], Outcome(2, Reason.SEEDS)),
        ([create_result(4, 4), create_result(4, 4), create_result(8, 8)], Outcome(1, Reason.NUMBER)),
        # One pair repeated eight times is one observation.
        ([Result((8, 0), (0, 0), (1, 0, 0))], None),
    ],
)
def test_extended_table_ends_at_clear_lead_or_max_pairs(results, expected):
    assert create_knockout(2, 8, 32).get_outcome(1, Pairing(1, 2, 1, tuple(results))) == expected


@pytest.mark.parametrize(("pairs", "max_pairs"), [(1, 400), (6, 12), (8, 64), (8, 400), (50, 200)])
def test_exact_false_positive_rate_is_at_most_5_percent(pairs, max_pairs):
    lengths = get_match_lengths(pairs, max_pairs)
    undecided, pair_count = {0: 1.0}, 0
    for length in lengths:
        pair_count += length
        probabilities = Counter()
        for (wins, probability), more_wins in product(undecided.items(), range(length + 1)):
            probabilities[wins + more_wins] += probability * math.comb(length, more_wins) / 2**length
        undecided = {
            wins: probability
            for wins, probability in probabilities.items()
            if not is_lead_clear(wins, pair_count - wins, lengths)
        }
    assert 0.005 < 1 - sum(undecided.values()) <= 0.05


@pytest.mark.parametrize("draw_rate", [0, 0.38])
def test_simulated_false_positive_rate_is_at_most_5_percent(draw_rate):
    assert 0 < measure_false_positive_rate(2000, 8, 64, draw_rate) <= 0.05


def test_best_entrant_wins_more_often_with_extended_tables_than_fixed_length():
    extended, fixed = compare_formats(1500, draw_rate=0.38)
    assert extended.mean_pair_count <= fixed.mean_pair_count
    assert extended.best_entrant_win_rate > fixed.best_entrant_win_rate + 0.03
