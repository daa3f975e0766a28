"""Static evaluation: an estimate of South's final lead in `UNIT`s, with no lookahead."""

from typing import NamedTuple

from maklum_engine.sowing import (
    CAPTURE_AGAIN,
    CHOOSER,
    NORTH,
    NORTH_STORE,
    PITS,
    SEEDS,
    SOUTH_STORE,
    STORE_AGAIN,
    State,
)

UNIT = 2
"""Value units per seed. A finer resolution costs more MTD(f) probes than its accuracy is worth."""


class Weights(NamedTuple):
    """Feature weights from the chooser's perspective, in 64ths of a seed."""

    choice: int
    own_seed: int
    other_seed: int
    own_filled_pit: int
    other_filled_pit: int
    futility_margin: int
    """The expected maximum change of an estimate per ply of lookahead, in `UNIT`s."""


# Fitted to search values, then tuned by self-play. With multi-choice turns, the chooser takes most of the seeds in both
# rows; with single-choice turns, mobility (the number of non-empty pits) matters more.
_SHORT_TURNS = Weights(8, 4, 6, 64, -64, futility_margin=3)
_LONG_TURNS = Weights(-100, 24, 32, 64, -64, futility_margin=6)
_LONGEST_TURNS = Weights(-200, 40, 48, 45, -14, futility_margin=3)


def get_weights(switches: int) -> Weights:
    extra_choice_rule_count = (switches & (STORE_AGAIN | CAPTURE_AGAIN)).bit_count()
    return (_SHORT_TURNS, _LONG_TURNS, _LONGEST_TURNS)[extra_choice_rule_count]


def compute_lead(state: State) -> int:
    return (state[SOUTH_STORE] - state[NORTH_STORE]) * UNIT


def compute_unstored_value(state: State) -> int:
    """Return the value of the unstored seeds, which bounds any further change of the lead."""
    return (SEEDS - state[SOUTH_STORE] - state[NORTH_STORE]) * UNIT


def estimate_value(state: State, weights: Weights) -> int:
    seat = state[CHOOSER]
    if seat > NORTH:
        return compute_lead(state)
    gain = weights.choice
    for pit in range(PITS):
        own_seeds, other_seeds = state[(seat * 8 + pit) & 15], state[(seat * 8 + 8 + pit) & 15]
        gain += own_seeds * weights.own_seed + (own_seeds > 0) * weights.own_filled_pit
        gain += other_seeds * weights.other_seed + (other_seeds > 0) * weights.other_filled_pit
    limit = compute_unstored_value(state)
    return compute_lead(state) + max(-limit, min(gain * UNIT >> 6, limit)) * (1 - 2 * seat)
