"""Times the pairing of each round of a large Swiss: `python -m benchmarks.swiss [ENTRANTS]`."""

import random
import sys
import time
from dataclasses import replace

from maklum_engine.tournament.schedule import create_next_round
from maklum_engine.tournament.state import Entrant, Format, Result, Tournament
from maklum_engine.tournament.swiss import WINDOW_SIZE


def main(entrant_count=300):
    rng = random.Random(1)
    tournament = Tournament(Format.SWISS, tuple(map(Entrant, range(1, entrant_count + 1))), swiss_window=WINDOW_SIZE)
    durations = []
    while True:
        start_time = time.process_time()
        if (pairings := create_next_round(tournament)) is None:
            break
        durations.append(time.process_time() - start_time)
        scores = (rng.binomialvariate(8, 0.6) for _ in pairings)
        played = tuple(
            pairing._replace(results=(Result((score, 8 - score), (0, 0)),))
            for pairing, score in zip(pairings, scores, strict=True)
        )
        tournament = replace(tournament, rounds=(*tournament.rounds, played))
    mean = sum(durations) / len(durations)
    print(
        f"{entrant_count} entrants, {len(durations)} rounds: mean {mean:.3f} s of CPU, slowest {max(durations):.3f} s"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
