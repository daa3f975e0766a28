"""A learned Mak Lum bot: it chooses the pit whose result the network values most. Run train.py first."""

import numpy as np
from network import WEIGHTS_PATH, predict_values

from maklum_engine import Position, run
from maklum_engine.observation import encode_observation

if not WEIGHTS_PATH.exists():
    raise SystemExit(f"{WEIGHTS_PATH.name} is missing. Run train.py, and submit the whole directory.")
WEIGHTS = dict(np.load(WEIGHTS_PATH))


def choose(position: Position) -> int:
    pits = position.legal_pits()
    # In a simultaneous choice, average over the opponent's pits.
    other_pits = position.legal_pits(1 - position.seat) or [None]
    positions = [position.play(pit, other_pit) for pit in pits for other_pit in other_pits]
    values = predict_values(WEIGHTS, np.array([encode_observation(result, position.seat) for result in positions]))
    return pits[values.reshape(len(pits), -1).mean(axis=1).argmax()]


if __name__ == "__main__":
    run(choose)
