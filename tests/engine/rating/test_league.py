"""Leagues of simulated bots, whose true ratings are known."""

import random

import pytest

from maklum_engine.games import FORFEIT_STORES, Ending, Game, Match
from maklum_engine.rating.elo import ANCHOR_ELO, compute_expected_score
from maklum_engine.rating.league import SUSPENSION_MATCH_COUNT, League
from maklum_engine.rating.matchmaker import CONVERGED_MARGIN, MATCH_PAIRS
from maklum_engine.terms import Terms


def simulate_match(elos, rng):
    """A bot whose rating is None forfeits at its first request."""
    games = []
    for pair in range(1, MATCH_PAIRS + 1):
        first_wins = None not in elos and rng.random() < compute_expected_score(elos[0] - elos[1])
        for south in (0, 1):
            if None in elos:
                offender = 0 if elos[south] is None else 1
                games.append(Game(pair, south, (), (), FORFEIT_STORES[offender], Ending.CRASH, offender))
            else:
                games.append(Game(pair, south, (), (), (60, 38) if first_wins != south else (38, 60)))
    return Match(Terms(), tuple(games))


def run_league(elos, anchor=None, **options):
    league, rng, pending = League(len(elos), anchor, seed=1, **options), random.Random(1), []
    while pending := pending + league.schedule_matches(4 - len(pending)):
        bots = pending.pop(0)
        league.record_match(bots, simulate_match([elos[bot] for bot in bots], rng))
    assert league.progress == 1
    return league.compute_standings()


def test_ratings_converge_near_true_ratings():
    elos = [0, -300, 300, 150, -150]

    standings = run_league(elos)

    assert [row.bot for row in standings] == [2, 3, 0, 4, 1]
    assert sum(row.wins for row in standings) == sum(row.losses for row in standings)
    assert sum(row.elo for row in standings) == pytest.approx(0, abs=0.5)
    for row in standings:
        assert row.margin <= CONVERGED_MARGIN
        assert row.elo == pytest.approx(elos[row.bot], abs=2 * row.margin)


def test_anchor_has_its_ladder_rating():
    stronger, anchor = run_league([200, 0], anchor=1)

    assert anchor.elo == ANCHOR_ELO
    assert stronger.elo == pytest.approx(ANCHOR_ELO + 200, abs=80)


def test_max_pairs_ends_league():
    assert [row.pairs for row in run_league([0, 0], max_pairs=16)] == [16, 16]


def test_bots_that_only_forfeit_are_suspended():
    standings = {row.bot: row for row in run_league([None, 0, None, 50])}

    assert [standings[bot].is_suspended for bot in range(4)] == [True, False, True, False]
    assert standings[0].pairs <= (SUSPENSION_MATCH_COUNT + 4) * MATCH_PAIRS
    assert standings[0].forfeits > 0 == standings[1].forfeits
    assert standings[1].margin <= CONVERGED_MARGIN


def test_league_ends_when_one_bot_is_left():
    assert [row.is_suspended for row in run_league([None, 0])] == [False, True]


def test_standings_are_empty_before_any_result():
    assert League(3, None, seed=1).compute_standings() == []
