"""Measures the house bots' strength: `python -m benchmarks.strength [yardstick|elo] [--pairs N]`.

`yardstick` plays the top bot against `plain_alphabeta.py`, which runs on the default clock in a sandbox,
so that it is charged CPU time and host load cannot weaken it. `elo` rates the bots against each other.
"""

import argparse
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from maklum_engine.house.roster import ANCHOR, HOUSE_BOTS, warm_up
from maklum_engine.rating.fit import fit_ratings
from maklum_engine.referee.match import play_match
from maklum_engine.rules import RULESETS
from maklum_engine.terms import Terms
from maklum_sandbox.backends import open_sandbox
from maklum_sandbox.intake import read_path

SEED = 2027


def print_baseline_score(pairs, sandbox_name):
    strongest = list(HOUSE_BOTS.values())[-1]
    terms = Terms(RULESETS["masters"], pairs=pairs, seed=SEED)
    with (
        open_sandbox(sandbox_name, "strength-benchmark") as sandbox,
        tempfile.TemporaryDirectory() as temporary_directory,
    ):
        directory = Path(temporary_directory, "bot")
        sandbox.build_source(read_path(Path(__file__).with_name("plain_alphabeta.py")), directory)
        start_time = time.process_time()
        match = play_match(strongest.entrant, sandbox.get_player_factory(directory, "python"), terms)
        house_seconds = time.process_time() - start_time

    game_count = len(match.games)
    points = match.get_pair_points()
    baseline_times = [game.times[game.get_seat(1)] for game in match.games]
    baseline_seconds = sum(map(sum, baseline_times)) / 1000
    allowed_seconds = (
        sum(terms.clock.bank_ms + terms.clock.increment_ms * len(times) for times in baseline_times) / 1000
    )
    margin = 1.96 * statistics.pstdev(points) / pairs**0.5
    print(f"{strongest.name} against plain alpha-beta, {pairs} masters pairs at {terms.clock}, in {sandbox.name}")
    print(f"  score {statistics.mean(points):.1%} ± {margin:.1%}, seeds {match.seeds}")
    print(f"  endings {dict(Counter(str(game.ending) for game in match.games))}")
    print(f"  CPU a game: {strongest.name} and the referee {house_seconds / game_count:.2f} s")
    print(
        f"  CPU a game: plain alpha-beta {baseline_seconds / game_count:.2f} s "
        f"of the {allowed_seconds / game_count:.2f} s allowed"
    )


def print_house_ratings(pairs, ruleset):
    """Each bot plays the two below it. The top bot is slow, so it plays a quarter of the pairs."""
    bots = list(HOUSE_BOTS.values())
    pairings = []
    for first, bot in enumerate(bots):
        for second in range(max(0, first - 2), first):
            pair_count = max(1, pairs // 4) if bot is bots[-1] else pairs
            terms = Terms(RULESETS[ruleset], pairs=pair_count, seed=SEED + len(pairings))
            points = Counter(play_match(bots[second].entrant, bot.entrant, terms).get_pair_points())
            pairings.append((second, first, points[1], points[0.5], points[0]))
    anchor = list(HOUSE_BOTS).index(ANCHOR)
    fit = fit_ratings(np.array(pairings), anchor=anchor, anchor_elo=0, margins_for=range(len(bots)))
    print(f"{ruleset}: Elo from {ANCHOR}, up to {pairs} pairs per pairing")
    for index, bot in enumerate(bots):
        print(f"  {bot.name:10}{fit.elo[index]:+6.0f} ± {fit.margin[index]:.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description="Measures the strength of the house bots.")
    parser.add_argument("part", nargs="?", choices=("yardstick", "elo"), help="both by default")
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--sandbox", default="bubblewrap")
    options = parser.parse_args()
    warm_up()
    if options.part != "elo":
        print_baseline_score(options.pairs, options.sandbox)
    if options.part != "yardstick":
        for ruleset in ("maklum", "masters"):
            print_house_ratings(options.pairs, ruleset)


if __name__ == "__main__":
    main()
