import json
from dataclasses import replace

import pytest

from maklum_engine import notation
from maklum_engine.analysis import analyse
from maklum_engine.games import Ending
from maklum_engine.rules import RULESETS
from maklum_engine.sowing import BOTH, CHOOSER, SEEDS
from tests.engine.house.positions import compute_minimax, play_pit, play_random_games

NODE_BUDGET = 1_000_000


@pytest.fixture(scope="module", params=RULESETS)
def analysed_games(request):
    rules = RULESETS[request.param]
    return rules, [(game, analyse(game, rules, NODE_BUDGET)) for game in play_random_games(rules, 2)]


def test_analysis_has_entry_per_choice_and_final_position(analysed_games):
    for game, analysis in analysed_games[1]:
        *positions, last = analysis["positions"]
        lead = game.stores[0] - game.stores[1]

        assert json.loads(json.dumps(analysis)) == {"version": 1, "positions": [*positions, last]}
        assert last == {"value": lead, "depth": 0, "exact": True, "secret": False, "choices": []}
        for position, choice in zip(positions, game.choices, strict=True):
            pits = [(seat, pit) for seat, pit in enumerate(notation.CHOICE_PITS[choice]) if pit]
            assert [(entry["seat"], entry["pit"]) for entry in position["choices"]] == pits
            assert position["depth"] > 0
            for entry in position["choices"]:
                assert entry["loss"] > 0 if entry["best"] != entry["pit"] else entry["loss"] == 0


def test_exact_values_and_losses_match_minimax(analysed_games):
    rules, games = analysed_games
    losses = []
    for game, analysis in games:
        states = notation.iterate_states(game.start, rules.switches, game.choices)
        for state, position in zip(states, analysis["positions"], strict=True):
            if SEEDS - state[7] - state[15] > 8:
                continue
            assert position["exact"]
            assert position["value"] == compute_minimax(state, rules.switches)
            for entry in position["choices"]:
                best, played = (
                    compute_minimax(play_pit(state, rules.switches, entry[pit]), rules.switches)
                    for pit in ("best", "pit")
                )
                assert (best, abs(best - played)) == (position["value"], entry["loss"])
                losses.append(entry["loss"])

    assert any(losses)


def test_simultaneous_position_is_flagged_and_never_exact(analysed_games):
    rules, games = analysed_games
    for game, analysis in games:
        states = notation.iterate_states(game.start, rules.switches, game.choices)
        for state, position in zip(states, analysis["positions"], strict=True):
            assert position["secret"] == (state[CHOOSER] == BOTH)
            assert not (position["secret"] and position["exact"])


def test_simultaneous_loss_is_independent_of_opponent_pit():
    rules = RULESETS["masters"]
    game = play_random_games(rules, 1)[0]
    losses = [
        analyse(replace(game, choices=(f"3/{north}",)), rules, NODE_BUDGET)["positions"][0]["choices"][0]["loss"]
        for north in range(1, 8)
    ]

    assert max(losses) - min(losses) <= 1


@pytest.mark.parametrize("choice_count", [0, 5])
def test_forfeited_game_ends_with_estimate_of_last_position(choice_count):
    rules = RULESETS["masters"]
    game = play_random_games(rules, 1)[0]
    game = replace(game, choices=game.choices[:choice_count], ending=Ending.CRASH, offender=0, stores=(0, SEEDS))
    positions = analyse(game, rules, NODE_BUDGET)["positions"]

    assert len(positions) == choice_count + 1
    assert (positions[-1]["choices"], positions[-1]["exact"]) == ([], False)
    assert abs(positions[-1]["value"]) < 50
