"""Precomputed matches between house bots. They ignore the clock, so a result depends only on the ruleset and seed."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.match import play_match
from maklum_engine.rules import Ruleset
from maklum_engine.terms import Starts, Terms

RESULTS_PATH = Path(__file__).with_name("results.jsonl")
_OUTCOME_LETTERS = {1: "W", 0.5: "D", 0: "L"}

type PairCounts = dict[tuple[str, str], tuple[int, int, int]]
"""By the names of two house bots, the pairs that the first won, drew and lost."""


class HouseResult(NamedTuple):
    rules: str
    first: str
    second: str
    seed: int
    outcomes: str
    """One letter for each pair, from the side of `first`: W, D or L."""


def play_house_match(rules: str, first: str, second: str, seed: int, pair_count: int) -> HouseResult:
    """A smaller `pair_count` with the same `seed` gives a prefix of the outcomes."""
    terms = Terms(Ruleset.parse(rules), pairs=pair_count, starts=Starts.DRAWN, seed=seed)
    match = play_match(HOUSE_BOTS[first].entrant, HOUSE_BOTS[second].entrant, terms)
    outcomes = "".join(_OUTCOME_LETTERS[points] for points in match.get_pair_points())
    return HouseResult(rules, first, second, seed, outcomes)


def load_house_results() -> list[HouseResult]:
    return [HouseResult(**json.loads(line)) for line in RESULTS_PATH.read_text().splitlines()]


def count_house_pairs(results: Iterable[HouseResult], ruleset: Ruleset) -> PairCounts:
    counters: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for result in results:
        if Ruleset.parse(result.rules) == ruleset:
            counters[result.first, result.second].update(result.outcomes)
    return {names: (counter["W"], counter["D"], counter["L"]) for names, counter in counters.items()}


@cache
def get_precomputed_pair_counts(ruleset: Ruleset) -> PairCounts:
    """Empty if no results are shipped for `ruleset`."""
    return count_house_pairs(load_house_results(), ruleset)
