"""Test positions, and a plain minimax as the reference for the search."""

import random
from functools import cache

from maklum_engine import notation
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.match import play_match
from maklum_engine.search.evaluation import UNIT, estimate_value, get_weights
from maklum_engine.search.searcher import compute_next_state, list_nonempty_pits
from maklum_engine.sowing import CHOOSER, NOBODY, NORTH, SEEDS, SOUTH
from maklum_engine.terms import Terms


def play_random_games(rules, pairs, seed=1):
    bot = HOUSE_BOTS["random"]
    return play_match(bot.entrant, bot.entrant, Terms(rules, pairs=pairs, seed=seed)).games


def list_choice_states(games, rules):
    """Return every non-terminal state of `games`."""
    states = (state for game in games for state in notation.iterate_states(game.start, rules.switches, game.choices))
    return [state for state in states if state[CHOOSER] != NOBODY]


def create_endgame(seed_count, seed):
    rng = random.Random(seed)
    seat = rng.choice((SOUTH, NORTH))
    state = [0] * 16 + [seat, 0, 0]
    state[seat * 8 + rng.randrange(7)] = 1
    for _ in range(seed_count - 1):
        state[rng.choice((0, 8)) + rng.randrange(7)] += 1
    state[7] = rng.randrange(30, 60)
    state[15] = SEEDS - seed_count - state[7]
    return state


def play_pit(state, switches, pit):
    return compute_next_state(state, switches, *((0, pit) if state[CHOOSER] else (pit, 0)))


def compute_minimax(state, switches, depth=None):
    """Return South's lead by exhaustive search, to the end of the game or to the estimates at `depth`."""
    return _compute_cached_minimax(tuple(state), switches, depth)


@cache
def _compute_cached_minimax(state, switches, depth):
    if state[CHOOSER] == NOBODY:
        return state[7] - state[15]
    if depth == 0 or state[CHOOSER] > NORTH:
        return estimate_value(state, get_weights(switches)) / UNIT
    child_values = (
        compute_minimax(play_pit(state, switches, pit), switches, depth and depth - 1)
        for pit in list_nonempty_pits(state, state[CHOOSER])
    )
    return max(child_values) if state[CHOOSER] == SOUTH else min(child_values)
