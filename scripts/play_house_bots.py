"""Writes the house bots' precomputed results: `python scripts/play_house_bots.py`.

It appends the matches that are missing, so it can be interrupted. After a change to a house bot, empty the file first.
"""

import json
import time

import numpy as np

from maklum_engine.house.results import (
    RESULTS_PATH,
    HouseResult,
    count_house_pairs,
    load_house_results,
    play_house_match,
)
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.rating.fit import fit_ratings
from maklum_engine.rating.matchmaker import MATCH_PAIRS, PROVISIONAL_MARGIN
from maklum_engine.rules import Ruleset

RULESET_NAMES = "maklum", "masters"
FIXED_PAIR_COUNTS = {
    ("random", "raft"): 400,
    ("raft", "greedy"): 400,
    ("greedy", "sampan"): 400,
    ("sampan", "barge"): 320,
}
FIXED_MATCH_PAIRS = 80
SLOWEST_MATCHUP = "barge", "naga"
"""It takes most of the CPU time, so it is played only until every margin is below `TARGET_MARGIN`."""
TARGET_MARGIN = PROVISIONAL_MARGIN - 3


def count_pairs(rules: str, names: tuple[str, str]) -> int:
    return sum(count_house_pairs(load_house_results(), Ruleset.parse(rules)).get(names, ()))


def compute_max_margin(rules: str) -> float:
    indexes = {name: index for index, name in enumerate(HOUSE_BOTS)}
    counts = count_house_pairs(load_house_results(), Ruleset.parse(rules))
    rows = np.array([(indexes[first], indexes[second], *row) for (first, second), row in counts.items()])
    return max(fit_ratings(rows, anchor=0, anchor_elo=0, margins_for=indexes.values()).margin.values())


def append_match(rules: str, names: tuple[str, str], pair_count: int) -> HouseResult:
    result = play_house_match(rules, *names, seed=len(load_house_results()), pair_count=pair_count)
    with RESULTS_PATH.open("a") as file:
        print(json.dumps(result._asdict()), file=file)
    print(f"{time.process_time():.0f} s of CPU: {result}", flush=True)
    return result


def main() -> None:
    for rules in RULESET_NAMES:
        for names, pair_count in FIXED_PAIR_COUNTS.items():
            while count_pairs(rules, names) < pair_count:
                append_match(rules, names, FIXED_MATCH_PAIRS)
    for rules in RULESET_NAMES:
        while (margin := compute_max_margin(rules)) > TARGET_MARGIN:
            print(f"{rules}: the widest margin is {margin:.0f}")
            append_match(rules, SLOWEST_MATCHUP, MATCH_PAIRS)


if __name__ == "__main__":
    main()
