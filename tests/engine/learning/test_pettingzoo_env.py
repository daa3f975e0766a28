import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from pettingzoo import test as pettingzoo_tests

from maklum_engine import Ruleset
from maklum_engine.learning.pettingzoo_env import MakLumEnv, create_environment
from maklum_engine.rules import RULESETS
from tests.engine.learning.games import assert_observed, list_actions, list_positions
from tests.requirements import VECTORS


# These are style recommendations, from which PettingZoo exempts its own board games by name.
@pytest.mark.filterwarnings("ignore:Observation space for each agent", "ignore:We recommend agents")
@pytest.mark.filterwarnings("ignore:Observation is not a NumPy array", "ignore:Action mask numpy array is all zeros")
@pytest.mark.parametrize("rules", RULESETS)
def test_passes_pettingzoo_tests(rules):
    pettingzoo_tests.api_test(create_environment(rules), num_cycles=200)
    pettingzoo_tests.api_test(MakLumEnv(rules), num_cycles=200)
    pettingzoo_tests.seed_test(partial(create_environment, rules))
    pettingzoo_tests.render_test(partial(create_environment, rules))


def test_steps_match_vectors():
    for vector in VECTORS:
        rules = Ruleset.parse(vector["rules"])
        environment = create_environment(rules, starts=[vector["start"]])
        environment.reset()
        steps = zip(list_actions(vector["choices"]), list_positions(vector, rules), strict=True)
        for (seat, action), position in steps:
            observation, reward, is_terminated, *_ = environment.last()
            assert (environment.agent_selection, reward, is_terminated) == (["south", "north"][seat], 0, False)
            assert_observed(position, observation["observation"], observation["action_mask"])
            environment.step(action)

        assert environment.observe("south")["observation"][[7, 15]].tolist() == vector["stores"]
        rewards = {}
        for agent in environment.agent_iter():
            rewards[agent] = environment.last()[1]
            environment.step(None)
        south_reward = np.sign(vector["stores"][0] - vector["stores"][1])
        assert rewards == {"south": south_reward, "north": -south_reward}


def test_nothing_observable_depends_on_hidden_action():
    environment = create_environment(render_mode="ansi")
    hidden_views, revealed_views = set(), set()
    for action in range(7):
        environment.reset(seed=1)
        environment.step(action)
        hidden_views.add(repr((environment.last(), environment.observe("south"), environment.render())))
        environment.step(0)
        revealed_views.add(environment.render())

    assert (len(hidden_views), len(revealed_views)) == (1, 7)


def test_seed_determines_sequence_of_starts():
    environment = create_environment()

    def draw_starts(seed):
        starts = []
        for reset_seed in (seed, None, None):
            environment.reset(seed=reset_seed)
            starts.append(tuple(environment.last()[0]["observation"]))
        return starts

    assert draw_starts(1) == draw_starts(1)
    assert len({*draw_starts(1), *draw_starts(2)}) == 6


@pytest.mark.parametrize(
    ("action", "error_type"), [(7, ValueError), (-1, ValueError), (1.0, TypeError), (None, TypeError)]
)
def test_illegal_action_is_named_and_changes_nothing(action, error_type):
    environment = create_environment()
    environment.reset()
    view = repr(environment.last())

    with pytest.raises(error_type, match=str(action)):
        environment.step(action)

    assert repr(environment.last()) == view


def import_without(module_name):
    code = f"import sys; sys.modules[{module_name!r}] = None; import maklum_engine.learning.pettingzoo_env"
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_missing_extra_is_named():
    assert "needs the extra `pettingzoo`" in import_without("pettingzoo").stderr.splitlines()[-1]


def test_numba_is_not_needed():
    assert import_without("numba").returncode == 0
