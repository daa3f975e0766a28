"""Alpha-beta search in the subset of Python that numba compiles. It also runs uncompiled.

The algorithm is MTD(f): `probe_target` is a null-window search that tests whether South can reach a target value, and
`run_iterative_deepening` converges on the value at each depth. Values are South's final lead in `UNIT`s. A bound is
exact if it depends on no heuristic estimate. `path` is an explicit stack, because numba cannot cache a recursive
function.

The rating anchor uses this search, so a change here must not alter any of its choices.
"""

from typing import Any

from maklum_engine.search.evaluation import UNIT, Weights, compute_lead, compute_unstored_value, estimate_value
from maklum_engine.sowing import BOTH, CHOOSER, HAND, HAND_AT, NOBODY, PITS, SEEDS, SOUTH, apply_choice

type IntArray = Any
"""An `array("q")`, which the sowing functions accept as a `State`."""

MAX_DEPTH = 100
STATE_SIZE = HAND_AT + 1

# A frame of `path` is a state followed by these fields. `_RANKS + pit` is the move-ordering rank of `pit`; the highest
# is searched first.
_BEST_VALUE, _BEST_PIT, _CURRENT_PIT, _EXACT, _RANKS = range(STATE_SIZE, STATE_SIZE + 5)
_FRAME_SIZE = 32
PATH_SIZE = _FRAME_SIZE * MAX_DEPTH

# A transposition table entry: the full position except the stores, so there are no false hits; a lower and an upper
# bound on South's remaining gain, each with the depth for which it is valid; and the best pit.
_SOUTH_KEY, _NORTH_KEY, _LOWER, _LOWER_DEPTH, _UPPER, _UPPER_DEPTH, _HINT = range(7)
ENTRY_SIZE = 8

_ANY_DEPTH = MAX_DEPTH + 1
_UNKNOWN = 2 * SEEDS * UNIT
_TRIED = -2 * _UNKNOWN
_RANKING_DEPTH = 4


def run_iterative_deepening(
    root: IntArray,
    state: IntArray,
    path: IntArray,
    table: IntArray,
    switches: int,
    weights: Weights,
    pit: int,
    max_depth: int,
    budget: int,
) -> tuple[int, int, int, bool, int]:
    """Deepen until the value is exact, or `max_depth` or `budget` nodes is reached. `pit` wins ties.

    Return the value, the best pit, the completed depth, whether the value is exact, and the node count.
    """
    value = estimate_value(root, weights)
    nodes = depth = 0
    is_solved = False
    while depth < max_depth and not is_solved:
        lower, upper, guess = -_UNKNOWN, _UNKNOWN, value
        is_lower_exact = is_upper_exact = False
        while lower < upper:
            target = max(guess, lower + 1)
            guess, is_exact, probe_nodes = probe_target(
                root, state, path, table, switches, weights, pit, depth + 1, target, budget - nodes
            )
            nodes += probe_nodes
            if guess == _UNKNOWN:
                return value, pit, depth, False, nodes
            if guess >= target:
                lower, is_lower_exact = guess, is_exact
            else:
                upper, is_upper_exact = guess, is_exact
            if is_target_satisfied(root[CHOOSER], guess, target):
                pit = path[_BEST_PIT]
        value, depth, is_solved = guess, depth + 1, is_lower_exact and is_upper_exact
    return value, pit, depth, is_solved, nodes


def probe_target(
    root: IntArray,
    state: IntArray,
    path: IntArray,
    table: IntArray,
    switches: int,
    weights: Weights,
    hint: int,
    depth: int,
    target: int,
    budget: int,
) -> tuple[int, bool, int]:
    """Return a lower bound >= `target` or an upper bound < `target`, whether it is exact, and the node count.

    The bound is `_UNKNOWN` if `budget` is exhausted.
    """
    restore_state(state, root, 0)
    frame, nodes = -_FRAME_SIZE, 0
    value, is_exact = _UNKNOWN, False
    while nodes < budget:
        if value == _UNKNOWN:
            frame += _FRAME_SIZE
            initialize_frame(state, path, frame, hint)
            if depth >= _RANKING_DEPTH:
                nodes += rank_pits(state, path, frame, switches, weights, hint)
            depth -= 1
        else:
            update_best_value(path, frame, value, is_exact, target)

        pit = (
            0
            if is_target_satisfied(path[frame + CHOOSER], path[frame + _BEST_VALUE], target)
            else pop_next_pit(path, frame)
        )
        if pit:
            play_from_frame(state, path, frame, switches, pit)
            nodes += 1
            value, is_exact, hint = find_bound(state, table, weights, depth, target)
        else:
            depth += 1
            value, is_exact = path[frame + _BEST_VALUE], path[frame + _EXACT] == 1
            restore_state(state, path, frame)
            store_bound(state, table, value, _ANY_DEPTH if is_exact else depth, path[frame + _BEST_PIT], target)
            if frame == 0:
                return value, is_exact, nodes
            frame -= _FRAME_SIZE
    return _UNKNOWN, False, nodes


def is_target_satisfied(chooser: int, value: int, target: int) -> bool:
    """Return whether `value` is a cutoff for `chooser`: at least `target` for South, below it for North."""
    return (value >= target) == (chooser == SOUTH)


def initialize_frame(state: IntArray, path: IntArray, frame: int, hint: int) -> None:
    for index in range(STATE_SIZE):
        path[frame + index] = state[index]
    seat = state[CHOOSER]
    path[frame + _BEST_VALUE] = -_UNKNOWN if seat == SOUTH else _UNKNOWN
    path[frame + _EXACT] = 1
    for pit in range(1, PITS + 1):
        rank = _UNKNOWN if pit == hint else state[seat * 8 + pit - 1]
        path[frame + _RANKS + pit] = rank if state[seat * 8 + pit - 1] else _TRIED


def rank_pits(state: IntArray, path: IntArray, frame: int, switches: int, weights: Weights, hint: int) -> int:
    """Rank pits by a one-ply estimate, which is worth its cost far from the horizon. Return the node count."""
    nodes = 0
    for pit in range(1, PITS + 1):
        if pit != hint and path[frame + _RANKS + pit] != _TRIED:
            play_from_frame(state, path, frame, switches, pit)
            path[frame + _RANKS + pit] = estimate_value(state, weights) * (1 - 2 * path[frame + CHOOSER])
            nodes += 1
    return nodes


def pop_next_pit(path: IntArray, frame: int) -> int:
    """Mark the untried pit of highest rank as tried and return it, or return 0 if there is none."""
    next_pit, max_rank = 0, _TRIED
    for pit in range(1, PITS + 1):
        if path[frame + _RANKS + pit] > max_rank:
            next_pit, max_rank = pit, path[frame + _RANKS + pit]
    path[frame + _RANKS + next_pit] = _TRIED
    path[frame + _CURRENT_PIT] = next_pit
    return next_pit


def restore_state(state: IntArray, path: IntArray, frame: int) -> None:
    for index in range(STATE_SIZE):
        state[index] = path[frame + index]


def play_from_frame(state: IntArray, path: IntArray, frame: int, switches: int, pit: int) -> None:
    restore_state(state, path, frame)
    seat = state[CHOOSER]
    apply_choice(state, switches, pit * (1 - seat), pit * seat, None)


def update_best_value(path: IntArray, frame: int, value: int, is_exact: bool, target: int) -> None:
    """Record `value` for the current pit. A cutoff is exact if `value` is; otherwise every pit must be exact."""
    chooser = path[frame + CHOOSER]
    if (value - path[frame + _BEST_VALUE]) * (1 - 2 * chooser) > 0:
        path[frame + _BEST_VALUE] = value
        path[frame + _BEST_PIT] = path[frame + _CURRENT_PIT]
    if not is_exact:
        path[frame + _EXACT] = 0
    elif is_target_satisfied(chooser, value, target):
        path[frame + _EXACT] = 1


def find_bound(state: IntArray, table: IntArray, weights: Weights, depth: int, target: int) -> tuple[int, bool, int]:
    """Return `(bound, is_exact, 0)` if no search is needed, else `(_UNKNOWN, False, pit to try first)`."""
    stored, unstored = compute_lead(state), compute_unstored_value(state)
    if state[CHOOSER] == NOBODY:
        return stored, True, 0
    if stored - unstored >= target:
        return stored - unstored, True, 0
    if stored + unstored < target:
        return stored + unstored, True, 0

    estimate = estimate_value(state, weights)
    # Searching through a simultaneous choice would let one player respond to the other's pit.
    if depth == 0 or state[CHOOSER] == BOTH:
        return estimate, False, 0
    # Futility pruning: far from `target`, a search rarely changes the result. The margin is doubled for a trailing
    # chooser.
    advantage = (estimate - target) * (1 - 2 * state[CHOOSER])
    if not -2 * weights.futility_margin * depth <= advantage <= weights.futility_margin * depth:
        return estimate, False, 0

    entry, south_key, north_key = find_entry(state, table)
    if table[entry + _SOUTH_KEY] != south_key or table[entry + _NORTH_KEY] != north_key:
        return _UNKNOWN, False, 0
    if table[entry + _LOWER_DEPTH] >= depth and stored + table[entry + _LOWER] >= target:
        return stored + table[entry + _LOWER], table[entry + _LOWER_DEPTH] == _ANY_DEPTH, 0
    if table[entry + _UPPER_DEPTH] >= depth and stored + table[entry + _UPPER] < target:
        return stored + table[entry + _UPPER], table[entry + _UPPER_DEPTH] == _ANY_DEPTH, 0
    return _UNKNOWN, False, table[entry + _HINT]


def store_bound(state: IntArray, table: IntArray, value: int, depth: int, pit: int, target: int) -> None:
    entry, south_key, north_key = find_entry(state, table)
    if table[entry + _SOUTH_KEY] != south_key or table[entry + _NORTH_KEY] != north_key:
        table[entry + _SOUTH_KEY], table[entry + _NORTH_KEY] = south_key, north_key
        table[entry + _LOWER_DEPTH] = table[entry + _UPPER_DEPTH] = table[entry + _HINT] = 0
    if value >= target:
        table[entry + _LOWER], table[entry + _LOWER_DEPTH] = value - compute_lead(state), depth
    else:
        table[entry + _UPPER], table[entry + _UPPER_DEPTH] = value - compute_lead(state), depth
    if is_target_satisfied(state[CHOOSER], value, target):
        table[entry + _HINT] = pit


def find_entry(state: IntArray, table: IntArray) -> tuple[int, int, int]:
    """Return the offset of the entry for `state` in `table`, and its two keys."""
    south_key, north_key = state[HAND], state[HAND_AT] << 1 | state[CHOOSER]
    for pit in range(PITS):
        south_key = south_key << 7 | state[pit]
        north_key = north_key << 7 | state[8 + pit]
    # Use only the low 64 bits of the products, where Python integers and machine integers agree.
    hash_value = (south_key * 0x1E3779B97F4A7C15 ^ north_key * 0x42B2AE3D27D4EB4F) >> 44 & 0xFFFFF
    return hash_value * len(table) >> 20 & -ENTRY_SIZE, south_key, north_key
