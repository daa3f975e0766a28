"""The house bots' strategies. Each receives only the state, so none can read the opponent's simultaneous choice."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from maklum_engine.search.evaluation import compute_lead
from maklum_engine.search.searcher import Searcher, compute_next_state, list_nonempty_pits
from maklum_engine.search.simultaneous import solve_matrix_game
from maklum_engine.sowing import BOTH, CHOOSER, SOUTH, State

type Strategy = Callable[[State, int, int, float], int]
"""Maps `(state, switches, seat, random_value)` to a pit. `random_value` is in [0, 1)."""

_SIMULTANEOUS_NODE_BUDGET = 2_000_000
_FICTITIOUS_PLAY_ROUNDS = 128


def choose_random_pit(state: State, switches: int, seat: int, random_value: float) -> int:
    pits = list_nonempty_pits(state, seat)
    return pits[int(random_value * len(pits))]


def choose_greedy_pit(state: State, switches: int, seat: int, random_value: float) -> int:
    """Return the pit that maximizes the immediate lead, summed over the opponent's pits in a simultaneous choice."""
    opponent_pits = list_nonempty_pits(state, 1 - seat) if state[CHOOSER] == BOTH else [0]

    def compute_gain(pit: int) -> int:
        if seat == SOUTH:
            return sum(
                compute_lead(compute_next_state(state, switches, pit, opponent_pit)) for opponent_pit in opponent_pits
            )
        return -sum(
            compute_lead(compute_next_state(state, switches, opponent_pit, pit)) for opponent_pit in opponent_pits
        )

    gains = {pit: compute_gain(pit) for pit in list_nonempty_pits(state, seat)}
    max_gain = max(gains.values())
    best_pits = [pit for pit in gains if gains[pit] == max_gain]
    return best_pits[int(random_value * len(best_pits))]


def choose_half_greedy_pit(state: State, switches: int, seat: int, random_value: float) -> int:
    is_greedy, random_value = divmod(2 * random_value, 1)
    return (choose_greedy_pit if is_greedy else choose_random_pit)(state, switches, seat, random_value)


def choose_equilibrium_pit(state: State, switches: int, seat: int, random_value: float) -> int:
    """Sample a pit from the approximate equilibrium. Valid only for a simultaneous choice."""
    searcher = Searcher(switches, _SIMULTANEOUS_NODE_BUDGET, compiled=True)
    strategy = solve_matrix_game(searcher, state, _SIMULTANEOUS_NODE_BUDGET, _FICTITIOUS_PLAY_ROUNDS)
    return _sample_pit(strategy.probabilities[seat], random_value)


@dataclass(frozen=True, kw_only=True)
class SearchStrategy:
    nodes: int
    """The mean node budget per choice."""
    simultaneous_strategy: Strategy
    compiled: bool = True

    def __call__(self, state: State, switches: int, seat: int, random_value: float) -> int:
        preferred_pit = choose_random_pit(state, switches, seat, random_value)
        if len(list_nonempty_pits(state, seat)) == 1:
            return preferred_pit
        if state[CHOOSER] == BOTH:
            return self.simultaneous_strategy(state, switches, seat, random_value)
        searcher = Searcher(switches, self.nodes, compiled=self.compiled)
        # Deep searches rarely tie, so with a constant budget a bot would play the same game every time.
        budget_factor = 0.5 + random_value * 1024 % 1
        return searcher.search_position(state, int(self.nodes * budget_factor), preferred_pit=preferred_pit).pit


def _sample_pit(probabilities: Mapping[int, float], random_value: float) -> int:
    *pits, last_pit = probabilities
    for pit in pits:
        random_value -= probabilities[pit]
        if random_value < 0:
            return pit
    return last_pit
