"""Times the search and the analysis by CPU clock: `python -m benchmarks.search`."""

import os
import subprocess
import sys
import tempfile
import time

from maklum_engine import notation
from maklum_engine.analysis import analyse
from maklum_engine.house.roster import ANCHOR, HOUSE_BOTS, warm_up
from maklum_engine.referee.match import play_match
from maklum_engine.rules import RULESETS
from maklum_engine.search.searcher import Searcher
from maklum_engine.terms import Terms

WARM_UP_SCRIPT = """
import resource, time
from maklum_engine.house.roster import warm_up
warm_up()
print(f"{time.process_time():.1f} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
"""


def measure_cpu_seconds(function, *arguments):
    start_time = time.process_time()
    function(*arguments)
    return time.process_time() - start_time


def measure_choices_per_second(games, rules, node_limit, *, compiled):
    """Search as a house bot does, with a new transposition table for each position of each game."""
    node_count, start_time = 0, time.process_time()
    for game in games:
        for state in notation.iterate_states(game.start, rules.switches, game.choices):
            searcher = Searcher(rules.switches, node_limit, compiled=compiled)
            searcher.search_position(state, node_limit)
            node_count += searcher.nodes_spent
    return node_count / (time.process_time() - start_time)


def main():
    with tempfile.TemporaryDirectory() as cache_directory:
        for name in ("compiling", "loading the cache"):
            environment = os.environ | {"NUMBA_CACHE_DIR": cache_directory}
            print(
                name,
                subprocess.check_output([sys.executable, "-c", WARM_UP_SCRIPT], env=environment, text=True),
                end="",
            )

    warm_up()
    strongest, anchor = list(HOUSE_BOTS.values())[-1], HOUSE_BOTS[ANCHOR]
    for name, rules in RULESETS.items():
        terms = Terms(rules, pairs=8, seed=1)
        games = play_match(anchor.entrant, anchor.entrant, terms).games
        compiled_rate = measure_choices_per_second(games[:4], rules, strongest.strategy.nodes, compiled=True)
        uncompiled_rate = measure_choices_per_second(games[:4], rules, 1000, compiled=False)
        match_seconds = measure_cpu_seconds(play_match, strongest.entrant, anchor.entrant, terms)
        longest_games = sorted(games, key=lambda game: len(game.choices))[-3:]
        analysis_seconds = max(measure_cpu_seconds(analyse, game, rules) for game in longest_games)
        print(name)
        print(f"  alpha-beta: {compiled_rate / 1e6:.1f} M choices/s compiled, {uncompiled_rate / 1e6:.2f} M uncompiled")
        print(f"  8 pairs of {strongest.name} against {anchor.name}: {match_seconds:.1f} s")
        print(f"  slowest analysis of the 3 longest games: {analysis_seconds:.1f} s", flush=True)


if __name__ == "__main__":
    main()
