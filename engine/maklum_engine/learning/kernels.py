"""The loops of the batch environment, in the subset of Python that numba compiles. Each writes its output in place.

A row of `games` is a sowing `State` followed by South's hidden pit. An action is a pit minus 1.
"""

from typing import Any

from maklum_engine.observation import write_observation
from maklum_engine.sowing import (
    BOTH,
    CHOOSER,
    HAND_AT,
    NOBODY,
    NORTH,
    NORTH_STORE,
    PITS,
    SOUTH,
    SOUTH_STORE,
    apply_choice,
)

type Array = Any
"""A C-contiguous NumPy array. The sowing functions accept a row of `games` as a `State`."""

HIDDEN_PIT = HAND_AT + 1
"""South's pit in a simultaneous choice until North has chosen too, and otherwise 0."""
GAME_SIZE = HIDDEN_PIT + 1


def get_acting_seat(game: Array) -> int:
    chooser: int = game[CHOOSER]
    if chooser == BOTH:
        return NORTH if game[HIDDEN_PIT] else SOUTH
    return chooser


def copy_game(source: Array, target: Array) -> None:
    for index in range(GAME_SIZE):
        target[index] = source[index]


def find_illegal_action(games: Array, actions: Array) -> int:
    """Return the index of the first game whose action is illegal, or -1."""
    for index in range(len(games)):
        game, action = games[index], actions[index]
        if not 0 <= action < PITS or not game[get_acting_seat(game) * 8 + action]:
            return index
    return -1


def apply_actions(
    games: Array, switches: int, actions: Array, starts: Array, start_index: int, terminated: Array, stores: Array
) -> int:
    """Apply legal `actions`, and replace each finished game with the next of `starts`. Return the new `start_index`."""
    for index in range(len(games)):
        game, pit = games[index], actions[index] + 1
        if get_acting_seat(game) == NORTH:
            south_pit, north_pit = game[HIDDEN_PIT], pit
            game[HIDDEN_PIT] = 0
        elif game[CHOOSER] == BOTH:
            game[HIDDEN_PIT] = pit
            continue
        else:
            south_pit, north_pit = pit, 0
        apply_choice(game, switches, south_pit, north_pit, None)
        if game[CHOOSER] == NOBODY:
            terminated[index] = True
            stores[index, SOUTH], stores[index, NORTH] = game[SOUTH_STORE], game[NORTH_STORE]
            copy_game(starts[start_index], game)
            start_index = (start_index + 1) % len(starts)
    return start_index


def write_observations(games: Array, seats: Array, observations: Array, masks: Array) -> None:
    for index in range(len(games)):
        game = games[index]
        seat = get_acting_seat(game)
        seats[index] = seat
        write_observation(game, seat, observations[index])
        for action in range(PITS):
            masks[index, action] = game[seat * 8 + action] > 0


def write_afterstates(games: Array, switches: int, scratch: Array, afterstates: Array) -> None:
    for index in range(len(games)):
        game = games[index]
        seat = get_acting_seat(game)
        for action in range(PITS):
            if game[seat * 8 + action]:
                copy_game(game, scratch)
                scratch[CHOOSER] = seat  # As in `Position.play`, a simultaneous choice is sown alone.
                apply_choice(scratch, switches, (action + 1) * (1 - seat), (action + 1) * seat, None)
                write_observation(scratch, seat, afterstates[index, action])


def write_random_actions(games: Array, random_values: Array, actions: Array) -> None:
    """Map each of `random_values`, which are in [0, 1), to a legal action."""
    for index in range(len(games)):
        game = games[index]
        first_cup = get_acting_seat(game) * 8
        legal_count = 0
        for action in range(PITS):
            legal_count += game[first_cup + action] > 0
        rank = int(random_values[index] * legal_count)
        # Counting instead of searching avoids unpredictable branches.
        chosen_action = legal_count = 0
        for action in range(PITS):
            legal_count += game[first_cup + action] > 0
            chosen_action += legal_count <= rank
        actions[index] = chosen_action
