"""Compares extended and fixed-length knockouts by simulation: `python -m benchmarks.knockout [RUN_COUNT]`."""

import math
import random
import sys
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from maklum_engine.rating.elo import Z_95, compute_expected_score
from maklum_engine.tournament.commitment import EXTRA_PAIRS
from maklum_engine.tournament.extension import get_match_lengths
from maklum_engine.tournament.schedule import create_next_round
from maklum_engine.tournament.standings import compute_standings
from maklum_engine.tournament.state import Entrant, Format, Pairing, Result, Tournament

ENTRANT_COUNT = 16
ELO_STEP = 50
PAIRS, MAX_PAIRS = 8, 64


class Summary(NamedTuple):
    best_entrant_win_rate: float
    mean_pair_count: float
    """For each table, with extra pairs."""


def simulate_result(rng, elo_lead, pair_count, draw_rate):
    """`draw_rate` applies between equal bots, and shrinks as the expected score leaves one half."""
    score = compute_expected_score(elo_lead)
    draw_probability = draw_rate * 2 * min(score, 1 - score)
    draws = rng.binomialvariate(pair_count, draw_probability)
    wins = rng.binomialvariate(pair_count - draws, (score - draw_probability / 2) / (1 - draw_probability))
    losses = pair_count - draws - wins
    return Result((wins + draws / 2, losses + draws / 2), (0, 0), (wins, draws, losses))


def play_table(rng, tournament, pairing, elo_lead, pairs, draw_rate):
    lengths = iter(tournament.match_lengths or (pairs, EXTRA_PAIRS))
    while not tournament.get_played_outcome(pairing):
        result = simulate_result(rng, elo_lead, next(lengths), draw_rate)
        pairing = pairing._replace(results=(*pairing.results, result))
    return pairing


def create_knockout(entrant_count, pairs, max_pairs):
    match_lengths = get_match_lengths(pairs, max_pairs) if max_pairs else ()
    return Tournament(Format.KNOCKOUT, tuple(map(Entrant, range(1, entrant_count + 1))), match_lengths=match_lengths)


def simulate_knockouts(run_count, pairs, max_pairs, draw_rate, seed=1):
    """The bracket is drawn at random, so that neither the draw nor the last tie-break reveals the best entrant."""
    rng, win_count, pair_counts = random.Random(seed), 0, []
    for _ in range(run_count):
        elos = rng.sample(range(0, ENTRANT_COUNT * ELO_STEP, ELO_STEP), ENTRANT_COUNT)
        tournament = create_knockout(ENTRANT_COUNT, pairs, max_pairs)
        while pairings := create_next_round(tournament):
            played = tuple(
                play_table(
                    rng, tournament, pairing, elos[pairing.first - 1] - elos[pairing.second - 1], pairs, draw_rate
                )
                for pairing in pairings
            )
            pair_counts += [sum(sum(result.score) for result in pairing.results) for pairing in played]
            tournament = replace(tournament, rounds=(*tournament.rounds, played))
        win_count += elos[compute_standings(tournament)[0].number - 1] == max(elos)
    return Summary(win_count / run_count, fmean(pair_counts))


def compare_formats(run_count, draw_rate):
    """Extended, then fixed-length. The fixed length is the extended mean rounded up, which favours it."""
    extended = simulate_knockouts(run_count, PAIRS, MAX_PAIRS, draw_rate)
    return extended, simulate_knockouts(run_count, math.ceil(extended.mean_pair_count), None, draw_rate)


def measure_false_positive_rate(run_count, pairs, max_pairs, draw_rate, seed=1):
    """The share of extended tables between equal bots that end with a clear lead."""
    rng, tournament = random.Random(seed), create_knockout(2, pairs, max_pairs)
    tables = (play_table(rng, tournament, Pairing(1, 1, 2), 0, pairs, draw_rate) for _ in range(run_count))
    return fmean(table.has_clear_lead(tournament.match_lengths) for table in tables)


def main(run_count=10_000):
    for draw_rate in 0, 0.38, 0.85:
        print(f"{draw_rate:.0%} of pairs drawn between equal bots")
        for name, (rate, pair_count) in zip(("extended", "fixed"), compare_formats(run_count, draw_rate), strict=True):
            margin = Z_95 * math.sqrt(rate * (1 - rate) / run_count)
            print(f"  {name}: the best entrant wins {rate:.1%} ± {margin:.1%}, with {pair_count:.1f} pairs a table")
        print(f"  equal bots called clear: {measure_false_positive_rate(run_count, PAIRS, MAX_PAIRS, draw_rate):.1%}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
