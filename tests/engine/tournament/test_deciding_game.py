import pytest

from maklum_engine.games import Game
from maklum_engine.terms import Scoring
from maklum_engine.tournament.deciding_game import find_deciding_game


def build_games(first_bot_leads):
    games = []
    for index, lead in enumerate(first_bot_leads):
        stores = (49 + lead // 2, 49 - lead // 2)
        games.append(Game(index // 2 + 1, index % 2, (), (), stores[:: -1 if index % 2 else 1]))
    return games


@pytest.mark.parametrize(
    ("leads", "scoring", "winner", "expected_index"),
    [
        pytest.param([-2, 10, 20, 20], Scoring.PAIRS, 0, 1, id="first win of an unbeaten winner"),
        pytest.param([8, 8, -8, 2, 4, -4, 6, 2, 30, 30], Scoring.PAIRS, 0, 6, id="second pair won, after one loss"),
        pytest.param([-8, -8, 8, -2, -2, -6], Scoring.PAIRS, 1, 5, id="second bot wins"),
        pytest.param([2, -30, 4, 6], Scoring.GAMES, 0, 2, id="games are scored"),
        pytest.param([20, 6, -2, -4], Scoring.PAIRS, 0, 1, id="tie decided on seeds"),
        pytest.param([-10, -4], Scoring.PAIRS, 0, 1, id="winner by disqualification won no game"),
        pytest.param([20, 6, -2, -4], Scoring.PAIRS, None, 2, id="draw"),
    ],
)
def test_deciding_game(leads, scoring, winner, expected_index):
    games = build_games(leads)
    assert find_deciding_game(games, scoring, winner) is games[expected_index]
