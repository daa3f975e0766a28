from hypothesis import given, settings
from hypothesis import strategies as st

from maklum_engine.rating.ranks import compute_rank_ranges, sort_by_lower_bound


def test_overlapping_intervals_share_rank_range():
    assert compute_rank_ranges([1900, 1600, 1560, 1200], [30, 30, 30, 30]) == [(1, 1), (2, 3), (2, 3), (4, 4)]


@settings(derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 10))))
def test_rank_ranges_count_intervals_entirely_above_and_below(ratings):
    expected = [
        (
            1 + sum(other_elo - other_margin > elo + margin for other_elo, other_margin in ratings),
            len(ratings) - sum(other_elo + other_margin < elo - margin for other_elo, other_margin in ratings),
        )
        for elo, margin in ratings
    ]
    assert compute_rank_ranges([elo for elo, _ in ratings], [margin for _, margin in ratings]) == expected


def test_wide_margin_ranks_below_lower_converged_rating():
    elo, margin = {1: 2047, 2: 1707, 3: 1726, 4: 1500}, {1: 589, 2: 81, 3: 100, 4: 30}

    assert sort_by_lower_bound([4, 3, 2, 1], elo, margin) == [2, 3, 4, 1]


@settings(derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 10))))
def test_rank_is_within_rank_range(ratings):
    elo, margin = (dict(enumerate(rating[column] for rating in ratings)) for column in (0, 1))
    ranges = compute_rank_ranges(list(elo.values()), list(margin.values()))

    for rank, version in enumerate(sort_by_lower_bound(elo, elo, margin), 1):
        assert ranges[version][0] <= rank <= ranges[version][1]
