"""A neural network with one hidden layer. It predicts a seat's final lead, as a share of a row's 49 seeds."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from maklum_engine.observation import OBSERVATION_SIZE, OPPONENT_STORE, OWN_STORE

WEIGHTS_PATH = Path(__file__).with_name("weights.npz")
ROW_SEEDS = 49
HIDDEN_SIZE = 96

_ONE_HOT = np.eye(16, dtype=np.float32)
_FEATURE_COUNT = OBSERVATION_SIZE * (len(_ONE_HOT) + 1)

type Floats = NDArray[np.float32]
type Weights = dict[str, Floats]


def create_weights(rng: np.random.Generator) -> Weights:
    """The one-hot features act as biases, so the layers need none."""
    return {
        "hidden": 0.05 * rng.standard_normal((_FEATURE_COUNT, HIDDEN_SIZE), np.float32),
        "output": 0.05 * rng.standard_normal(HIDDEN_SIZE, np.float32),
    }


def compute_features(observations: NDArray[np.int8]) -> Floats:
    """Each value both scaled and one-hot: where a hand lands depends on the exact count, not on its magnitude."""
    one_hot = _ONE_HOT.take(observations, axis=0, mode="clip").reshape(len(observations), OBSERVATION_SIZE * 16)
    return np.hstack([observations / np.float32(ROW_SEEDS / 4), one_hot])


def predict_values(weights: Weights, observations: NDArray[np.int8]) -> Floats:
    """The current lead is known, so the network predicts only how it will change."""
    hidden = np.maximum(compute_features(observations) @ weights["hidden"], 0)
    leads = observations[:, OWN_STORE] - observations[:, OPPONENT_STORE]
    values: Floats = leads / np.float32(ROW_SEEDS) + hidden @ weights["output"]
    return values


def compute_gradients(weights: Weights, observations: NDArray[np.int8], targets: Floats) -> Weights:
    """The gradients of half the summed squared error."""
    features = compute_features(observations)
    hidden = np.maximum(features @ weights["hidden"], 0)
    errors = predict_values(weights, observations) - targets
    return {"hidden": features.T @ (np.outer(errors, weights["output"]) * (hidden > 0)), "output": errors @ hidden}
