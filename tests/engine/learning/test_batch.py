from itertools import product

import numpy as np
import pytest

from maklum_engine import Position, Ruleset
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.learning.batch import BatchEnvironment
from maklum_engine.observation import encode_observation
from maklum_engine.referee.match import play_match
from maklum_engine.terms import Starts, Terms
from tests.engine.learning.games import assert_observed, list_actions, list_positions
from tests.requirements import VECTORS

ROW = [7] * 7


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["rules"])
def test_steps_match_vector(vector):
    rules = Ruleset.parse(vector["rules"])
    environment = BatchEnvironment(1, rules, starts=[vector["start"]])
    step = first_step = environment.reset()

    for (seat, action), position in zip(list_actions(vector["choices"]), list_positions(vector, rules), strict=True):
        assert (step.seats[0], step.terminated[0], step.rewards.any()) == (seat, False, False)
        assert_observed(position, step.observations[0], step.masks[0])
        expected_afterstates = np.zeros((7, 21))
        for pit in position.legal_pits():
            expected_afterstates[pit - 1] = encode_observation(position.play(pit), seat)
        assert (environment.compute_afterstates()[0] == expected_afterstates).all()
        step = environment.step([action])

    south_reward = np.sign(vector["stores"][0] - vector["stores"][1])
    assert step.terminated[0]
    assert step.final_stores.tolist() == [vector["stores"]]
    assert step.rewards.tolist() == [[south_reward, -south_reward]]
    assert (step.observations == first_step.observations).all()


def test_random_games_match_referee_in_all_64_rulesets():
    entrant = HOUSE_BOTS["random"].entrant
    for switches in product([False, True], repeat=6):
        rules = Ruleset(*switches)
        games = play_match(entrant, entrant, Terms(rules, pairs=8, seed=rules.switches)).games
        scripts = [list_actions(game.choices) for game in games]
        environment = BatchEnvironment(len(games), rules, starts=[game.start for game in games], seed=1)
        step = environment.reset()
        results = {}
        for step_index in range(max(map(len, scripts))):
            actions = environment.sample_actions()
            for index, script in enumerate(scripts):
                if step_index < len(script):
                    seat, actions[index] = script[step_index]
                    assert step.seats[index] == seat
            step = environment.step(actions)
            for index in np.flatnonzero(step.terminated):
                results.setdefault(index, (step_index + 1, tuple(step.final_stores[index])))
        assert results == {index: (len(scripts[index]), game.stores) for index, game in enumerate(games)}, rules


def test_north_does_not_observe_south_action():
    environment = BatchEnvironment(7, starts="traditional")
    environment.reset()

    step = environment.step(np.arange(7))

    assert (step.seats == 1).all()
    for array in (*step, environment.compute_afterstates()):
        assert (array == array[0]).all()
    assert len(np.unique(environment.step([0] * 7).observations, axis=0)) == 7


def test_games_restart_from_starts_of_match_with_same_seed():
    environment = BatchEnvironment(5, seed=3)
    rows = environment.reset().observations[:, :7].tolist()
    while len(rows) < 50:
        step = environment.step(environment.sample_actions())
        rows += step.observations[step.terminated, :7].tolist()

    assert list(map(tuple, rows)) == Terms(pairs=len(rows), starts=Starts.DRAWN, seed=3).draw_start_rows()


def test_seed_determines_games():
    environment = BatchEnvironment(16, seed=1)

    def play_games(seed):
        environment.reset(seed)
        return np.array([environment.step(environment.sample_actions()).observations for _ in range(100)])

    first_games = play_games(None)
    assert (play_games(None) != first_games).any()
    assert (play_games(2) != first_games).any()
    assert (play_games(1) == first_games).all()


def test_sampled_actions_are_uniform_over_legal_actions():
    environment = BatchEnvironment(30_000, "championship", starts="traditional", seed=1)
    environment.reset()
    mask = environment.step(np.full(30_000, 2)).masks[0]

    shares = np.bincount(environment.sample_actions(), minlength=7) / 30_000

    assert 1 < mask.sum() < 7
    assert shares == pytest.approx(mask / mask.sum(), abs=0.01)


def test_step_does_not_overwrite_earlier_arrays():
    environment = BatchEnvironment(2, "championship", starts=[ROW])
    step = environment.reset()

    environment.step([0, 0])

    assert (step.observations == encode_observation(Position.start(environment.rules))).all()


@pytest.mark.parametrize("actions", [np.array([1, 9, 2, 9], np.uint8)[::2], np.broadcast_to(1, 2), (1, 2)])
def test_any_integer_array_is_accepted(actions):
    assert BatchEnvironment(2, starts=[ROW]).step(actions).seats.tolist() == [1, 1]


def test_action_on_empty_pit_changes_no_game():
    environment = BatchEnvironment(3, "championship", starts=[ROW])
    environment.reset()
    mask = environment.step([2, 2, 2]).masks[0]
    afterstates = environment.compute_afterstates()

    with pytest.raises(ValueError) as error:
        environment.step([mask.argmax(), mask.argmax(), mask.argmin()])

    expected = f"Action {mask.argmin()} is illegal in game 2: the legal actions are {np.flatnonzero(mask).tolist()}."
    assert expected in str(error.value)
    assert (environment.compute_afterstates() == afterstates).all()


@pytest.mark.parametrize(
    ("actions", "error_type", "expected_message"),
    [
        ([0, 7], ValueError, "Action 7 is illegal in game 1"),
        ([-1, 0], ValueError, "Action -1 is illegal in game 0"),
        ([0, 256], ValueError, "Action 256 is illegal in game 1"),
        (np.array([0, 2**63], np.uint64), ValueError, f"Action {2**63} is illegal in game 1"),
        ([0, 0, 0], ValueError, r"shape \(2,\), but has \(3,\)"),
        ([[0], [0]], ValueError, r"but has \(2, 1\)"),
        (0, ValueError, r"but has \(\)"),
        ([0.5, 1], TypeError, r"dtype float64: actions\[0\] is 0.5"),
        ([True, False], TypeError, "dtype bool"),
    ],
)
def test_invalid_actions_are_named(actions, error_type, expected_message):
    with pytest.raises(error_type, match=expected_message):
        BatchEnvironment(2, starts=[ROW]).step(actions)


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ({"game_count": 0}, "game_count .* but is 0"),
        ({"game_count": 1.5}, "game_count .* but is 1.5"),
        ({"rules": "chess"}, "Unknown ruleset 'chess'"),
        ({"seed": -1}, "seed .* but is -1"),
        ({"starts": "random"}, "starts .* but is 'random'"),
        ({"starts": []}, "starts is empty"),
        ({"starts": ROW}, r"starts\[0\] .* not 7"),
        ({"starts": [ROW, [100] * 7]}, r"starts\[1\] .* not \[100, "),
    ],
)
def test_invalid_arguments_are_named(arguments, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        BatchEnvironment(**{"game_count": 1} | arguments)
