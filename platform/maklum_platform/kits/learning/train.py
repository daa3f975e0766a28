"""Trains the network by Q-learning in self-play, and saves its weights beside the bot."""

import argparse
import os
import time

# NumPy reads this on import. With matrices this small, more threads are up to 10 times slower on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
from network import ROW_SEEDS, WEIGHTS_PATH, Floats, Weights, compute_gradients, create_weights, predict_values
from numpy.typing import NDArray

from maklum_engine import Ruleset
from maklum_engine.learning.batch import BatchEnvironment, Step
from maklum_engine.observation import IS_OPPONENT_CHOOSING

GAME_COUNT = 256
EXPLORATION_RATE = 0.1
LEARNING_RATE = 0.003


def evaluate_actions(weights: Weights, afterstates: NDArray[np.int8], step: Step) -> Floats:
    values = np.full(step.masks.shape, -np.inf, np.float32)
    values[step.masks] = predict_values(weights, afterstates[step.masks])
    return values


def train_weights(environment: BatchEnvironment, step_count: int) -> Weights:
    rng = np.random.default_rng([environment.seed, 1])
    weights = create_weights(rng)
    mean_squares = {name: np.ones_like(array) for name, array in weights.items()}
    games = np.arange(environment.game_count)
    step = environment.reset()
    afterstates = environment.compute_afterstates()
    values = evaluate_actions(weights, afterstates, step)
    for step_index in range(step_count):
        is_exploring = rng.random(len(games)) < EXPLORATION_RATE
        actions = np.where(is_exploring, environment.sample_actions(), values.argmax(axis=1))
        seats, chosen_afterstates = step.seats, afterstates[games, actions]
        # The afterstate of a simultaneous choice omits the opponent's pit, so it is not the position that follows.
        is_sample = step.observations[:, IS_OPPONENT_CHOOSING] == 0

        step = environment.step(actions)
        afterstates = environment.compute_afterstates()
        values = evaluate_actions(weights, afterstates, step)

        # The target is the final lead, or else the value of the best next action, negated if it is the opponent's.
        final_leads = step.final_stores[games, seats] - step.final_stores[games, 1 - seats]
        next_values = np.where(step.seats == seats, values.max(axis=1), -values.max(axis=1))
        targets = np.where(step.terminated, final_leads / np.float32(ROW_SEEDS), next_values)

        # RMSprop, with a learning rate that decays to 0.
        learning_rate = LEARNING_RATE * (1 - step_index / step_count)
        for name, gradient in compute_gradients(weights, chosen_afterstates[is_sample], targets[is_sample]).items():
            mean_squares[name] += 0.01 * (gradient**2 + 1e-8 - mean_squares[name])
            weights[name] -= learning_rate * gradient / np.sqrt(mean_squares[name])
        if (step_index + 1) % 2000 == 0:
            print(f"Step {step_index + 1} of {step_count}", flush=True)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--rules", default="maklum", help="the ruleset to learn")
    parser.add_argument("--steps", type=int, default=20_000, help=f"each is one choice in {GAME_COUNT} games")
    parser.add_argument("--seed", type=int, default=1, help="the random seed")
    arguments = parser.parse_args()
    if arguments.steps < 0:
        parser.error(f"--steps must not be negative, but is {arguments.steps}.")
    try:
        environment = BatchEnvironment(GAME_COUNT, Ruleset.parse(arguments.rules), seed=arguments.seed)
    except ValueError as error:
        parser.error(str(error))
    np.savez(WEIGHTS_PATH, allow_pickle=False, **train_weights(environment, arguments.steps))
    print(f"Saved {WEIGHTS_PATH} after {time.process_time():.0f} s of CPU time.")


if __name__ == "__main__":
    main()
