"""How much each ruleset rewards search: `python -m benchmarks.skill [--pairs N] [--deep-pairs N]`.

The house search plays itself with a tenth of the nodes, from drawn starts. Both sides are limited by nodes and
seeded, so the scores do not depend on the machine or its load.
"""

import argparse
import random
import statistics
import time
from collections import Counter

from maklum_engine.house.bot import HouseBot
from maklum_engine.house.strategies import SearchStrategy
from maklum_engine.messages import Message
from maklum_engine.rating.elo import Z_95
from maklum_engine.referee.match import play_match
from maklum_engine.rules import RULESETS
from maklum_engine.search.searcher import Searcher
from maklum_engine.search.simultaneous import solve_matrix_game
from maklum_engine.terms import Starts, Terms

SEED = 2027
BASIC_NODES = 2_000
SHALLOW_NODES = 200_000
DEEP_NODES = 2_000_000
MATRIX_GAME_ROUNDS = 128


def create_search_bot(node_count):
    """A bot that spends about `node_count` nodes on each choice, simultaneous ones included."""

    def choose_simultaneously(state, switches, seat, random_value):
        searcher = Searcher(switches, node_count, compiled=True)
        strategy = solve_matrix_game(searcher, state, node_count, MATRIX_GAME_ROUNDS).probabilities[seat]
        return random.Random(random_value).choices(list(strategy), list(strategy.values()))[0]

    return HouseBot(
        f"search-{node_count}",
        Message(""),
        SearchStrategy(nodes=node_count, simultaneous_strategy=choose_simultaneously),
    )


def print_score(ruleset_name, node_count, pair_count):
    start_time = time.process_time()
    terms = Terms(RULESETS[ruleset_name], pairs=pair_count, starts=Starts.DRAWN, seed=SEED)
    stronger, weaker = create_search_bot(node_count), create_search_bot(node_count // 10)
    points = play_match(stronger.entrant, weaker.entrant, terms).get_pair_points()
    counts = Counter(points)
    margin = Z_95 * statistics.pstdev(points) / pair_count**0.5
    print(
        f"{ruleset_name:13}{node_count:>10,} nodes: {statistics.fmean(points):.1%} ± {margin:.1%}, "
        f"pairs won-drawn-lost {counts[1]}-{counts[0.5]}-{counts[0]}, {time.process_time() - start_time:.0f} s of CPU",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description="Measures how much each ruleset rewards search.")
    parser.add_argument("--pairs", type=int, default=150, help=f"at {BASIC_NODES:,} and {SHALLOW_NODES:,} nodes")
    parser.add_argument("--deep-pairs", type=int, default=50, help=f"at {DEEP_NODES:,} nodes")
    options = parser.parse_args()
    print("Score against the same search with a tenth of the nodes, with 95% margins", flush=True)
    pair_counts = {BASIC_NODES: options.pairs, SHALLOW_NODES: options.pairs, DEEP_NODES: options.deep_pairs}
    for node_count, pair_count in pair_counts.items():
        for ruleset_name in RULESETS:
            print_score(ruleset_name, node_count, pair_count)


if __name__ == "__main__":
    main()
