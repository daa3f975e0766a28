"""The shipped results are those that the house bots play today."""

import random

import pytest

from maklum_engine.house.results import load_house_results, play_house_match

RESULTS = load_house_results()
MATCHUPS = sorted({result[:3] for result in RESULTS})
SAMPLE_PAIR_COUNTS = {"naga": 1, "barge": 8, "sampan": 20}
"""By the stronger bot. Matches of the faster bots are replayed whole."""


@pytest.mark.parametrize("matchup", MATCHUPS, ids="-".join)
def test_replayed_match_has_the_shipped_outcomes(matchup):
    result = random.Random(1).choice([result for result in RESULTS if result[:3] == matchup])
    pair_count = SAMPLE_PAIR_COUNTS.get(result.second, len(result.outcomes))

    assert play_house_match(*matchup, result.seed, pair_count).outcomes == result.outcomes[:pair_count]


def test_no_match_is_listed_twice():
    assert len({result.seed for result in RESULTS}) == len(RESULTS)
