"""Random play in the batch environment beside OpenSpiel's mancala, on one core by CPU clock."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.peers import install_python_peer
from maklum_engine.learning.batch import BatchEnvironment
from maklum_engine.observation import IS_OPPONENT_CHOOSING
from maklum_engine.rules import RULESETS

ROUND_COUNT = 3
ROUND_SECONDS = 1
TARGET_STEPS_PER_SECOND = 5e6
TARGET_RATIO = 4

_OPEN_SPIEL_SCRIPT = """
import random, sys, time
import pyspiel
game = pyspiel.load_game("mancala")
is_observed = sys.argv[1] == "True"
step_count, start_time = 0, time.process_time()
while (seconds := time.process_time() - start_time) < float(sys.argv[2]):
    for _ in range(100):
        state = game.new_initial_state()
        while not state.is_terminal():
            if is_observed:
                state.observation_tensor(), state.legal_actions_mask()
            state.apply_action(random.choice(state.legal_actions()))
        step_count += state.move_number()
print(step_count / seconds)
"""


def measure_open_spiel(python_path, *, is_observed):
    command = [python_path, "-c", _OPEN_SPIEL_SCRIPT, str(is_observed), str(ROUND_SECONDS)]
    return float(subprocess.check_output(command))


def measure_batch(environment):
    """Steps per second, including the choice of actions, their validation, observations, masks and resets."""
    step_count, start_time = 0, time.process_time()
    while (seconds := time.process_time() - start_time) < ROUND_SECONDS:
        for _ in range(20):
            environment.step(environment.sample_actions())
        step_count += 20 * environment.game_count
    return step_count / seconds


def measure_simultaneous_share():
    environment = BatchEnvironment(1024, seed=1)
    steps = (environment.step(environment.sample_actions()) for _ in range(1000))
    return statistics.fmean(step.observations[:, IS_OPPONENT_CHOOSING].mean() for step in steps)


def main():
    environments = {f"{name}, 4096 games": BatchEnvironment(4096, name, seed=1) for name in RULESETS}
    environments |= {f"maklum, {count} games": BatchEnvironment(count, seed=1) for count in (256, 65536)}
    with tempfile.TemporaryDirectory() as directory:
        python_path = install_python_peer(Path(directory), "open_spiel")
        # The rounds are interleaved, so that a change of load affects both sides.
        rounds = [
            {
                "OpenSpiel, no observations": measure_open_spiel(python_path, is_observed=False),
                "OpenSpiel, with observations and masks": measure_open_spiel(python_path, is_observed=True),
                **{name: measure_batch(environment) for name, environment in environments.items()},
            }
            for _ in range(ROUND_COUNT)
        ]
    rates = {name: statistics.median(rates[name] for rates in rounds) for name in rounds[0]}
    for name, rate in rates.items():
        print(f"{name:40}{rate / 1e6:6.2f} M steps/s {rate / rates['OpenSpiel, no observations']:5.1f} times")
    print(f"Targets: {TARGET_STEPS_PER_SECOND / 1e6:g} M steps/s, and over {TARGET_RATIO} times OpenSpiel.")
    print(f"In maklum, {measure_simultaneous_share():.0%} of the steps are one half of a simultaneous choice.")


if __name__ == "__main__":
    main()
