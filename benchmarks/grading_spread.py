"""Measures how the score of a bot whose search depends on its clock varies between plays of one graded match."""

import argparse
import statistics
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.grading import build_player_factory
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.match import play_match
from maklum_engine.terms import Starts, Terms
from maklum_sandbox.backends import open_sandbox

_TIMED_SEARCH_BOT = """
from maklum_engine import run, time_left

def search(position, seat, depth, stop_time):
    if time_left() < stop_time:
        raise TimeoutError
    if position.over or not depth:
        return position.lead(seat)
    values = [search(position.play(pit), seat, depth - 1, stop_time) for pit in position.legal_pits()]
    return max(values) if position.seat == seat else min(values)

def choose(position):
    pits, stop_time = position.legal_pits(), time_left() - {seconds}
    best_pit = pits[0]
    try:
        for depth in range(20):
            best_pit = max(pits, key=lambda pit: search(position.play(pit), position.seat, depth, stop_time))
    except TimeoutError:
        pass
    return best_pit

run(choose)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3, help="The number of assignments.")
    parser.add_argument("--repeats", type=int, default=5, help="The number of plays of each assignment's match.")
    parser.add_argument("--pairs", type=int, default=20)
    parser.add_argument("--opponent", choices=HOUSE_BOTS, default="sampan")
    parser.add_argument("--milliseconds", type=float, default=15, help="The search time for each choice.")
    options = parser.parse_args()
    code, variances = _TIMED_SEARCH_BOT.format(seconds=options.milliseconds / 1000), []
    with tempfile.TemporaryDirectory() as directory, closing(open_sandbox("bubblewrap", "benchmark")) as sandbox:
        factory = build_player_factory(sandbox, code, Path(directory, "build"))
        for seed in range(options.seeds):
            terms = Terms(pairs=options.pairs, starts=Starts.DRAWN, seed=seed)
            matches = [play_match(factory, HOUSE_BOTS[options.opponent].entrant, terms) for _ in range(options.repeats)]
            if any(game.offender is not None for match in matches for game in match.games):
                raise RuntimeError("The bot forfeited a game.")
            percents = [100 * match.score[0] / options.pairs for match in matches]
            variances.append(statistics.variance(percents))
            print(f"seed {seed}: scores from {min(percents):g}% to {max(percents):g}%", flush=True)
    print(
        f"{options.repeats} plays of {options.pairs} pairs against house:{options.opponent} for each seed: "
        f"standard deviation {statistics.mean(variances) ** 0.5:.1f} percentage points"
    )


if __name__ == "__main__":
    main()
