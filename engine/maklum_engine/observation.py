"""The observation encoding that the training environments and a bot share. It needs NumPy, but not numba.

An observation is a position from one seat's viewpoint: its pits 1 to 7 and its store, the opponent's pits and store,
then the fields below. Trained weights depend on this layout, so it must not change.
"""

import numpy as np
from numpy.typing import NDArray

from maklum_engine.position import Position
from maklum_engine.sowing import BOTH, CHOOSER, CUPS, HAND, HAND_AT, State

OWN_STORE, OPPONENT_STORE = 7, 15
IS_CHOOSING, IS_OPPONENT_CHOOSING, HAND_SEEDS, HAND_CUP, SEAT = range(CUPS, CUPS + 5)
OBSERVATION_SIZE = SEAT + 1


def encode_observation(position: Position, seat: int | None = None) -> NDArray[np.int8]:
    """Return `position` from the viewpoint of `seat`, which defaults to `position.seat`."""
    if seat not in (None, 0, 1):
        raise ValueError(f"seat must be SOUTH (0) or NORTH (1), but is {seat!r}.")
    observation = np.empty(OBSERVATION_SIZE, np.int8)
    write_observation(list(position.state), position.seat if seat is None else seat, observation)
    return observation


def write_observation(state: State, seat: int, observation: NDArray[np.int8]) -> None:
    """Fill `observation` in place. The batch environment compiles this function with numba."""
    offset = seat * 8
    for cup in range(CUPS):
        observation[cup] = state[cup ^ offset]
    chooser = state[CHOOSER]
    observation[IS_CHOOSING] = (chooser == seat) | (chooser == BOTH)
    observation[IS_OPPONENT_CHOOSING] = (chooser == 1 - seat) | (chooser == BOTH)
    observation[HAND_SEEDS] = state[HAND]
    observation[HAND_CUP] = (state[HAND_AT] ^ offset) + 1 if state[HAND] else 0
    observation[SEAT] = seat
