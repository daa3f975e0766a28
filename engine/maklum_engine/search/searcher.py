"""`Searcher`, the search interface for the house bots and the analysis."""

from array import array
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from maklum_engine.search import alphabeta
from maklum_engine.search.evaluation import UNIT, estimate_value, get_weights
from maklum_engine.sowing import CHOOSER, NOBODY, NORTH, PITS, SEEDS, State, apply_choice

type SearchFunction = Callable[..., tuple[int, int, int, bool, int]]

_MAX_TABLE_BITS = 19  # 32 MB.


class SearchResult(NamedTuple):
    value: float
    """South's expected final lead in seeds."""
    pit: int
    """The best pit; 0 if the game is over or both must choose."""
    depth: int
    exact: bool


def load_compiled_search() -> SearchFunction:
    """Import the compiled search lazily, because the import loads numba and may trigger compilation."""
    search_function: SearchFunction = import_module("maklum_engine.search.compiled").run_iterative_deepening
    return search_function


def list_nonempty_pits(state: State, seat: int) -> list[int]:
    return [pit for pit in range(1, PITS + 1) if state[seat * 8 + pit - 1]]


def compute_next_state(state: State, switches: int, south_pit: int, north_pit: int) -> State:
    state = list(state)
    apply_choice(state, switches, south_pit, north_pit, None)
    return state


class Searcher:
    """Searches positions of one ruleset with a transposition table sized for about `nodes` nodes. Not thread-safe.

    A node is one applied choice. `compiled` does not affect the results. `full_width` disables futility pruning: play
    is weaker for the same node budget, but every variation is searched to the reported depth.
    """

    def __init__(self, switches: int, nodes: int, *, compiled: bool, full_width: bool = False) -> None:
        self.switches = switches
        self.nodes_spent = 0
        self._search_function = load_compiled_search() if compiled else alphabeta.run_iterative_deepening
        self._weights = get_weights(switches)
        if full_width:
            self._weights = self._weights._replace(futility_margin=2 * SEEDS * UNIT)
        self._state = _create_zero_array(alphabeta.STATE_SIZE)
        self._path = _create_zero_array(alphabeta.PATH_SIZE)
        self._table = _create_zero_array(alphabeta.ENTRY_SIZE << min((nodes // 8).bit_length(), _MAX_TABLE_BITS))

    def search_position(
        self, state: State, nodes: int, *, preferred_pit: int = 0, depth: int = alphabeta.MAX_DEPTH
    ) -> SearchResult:
        """Search `state` up to `depth` choices ahead within about `nodes` nodes. `preferred_pit` wins ties."""
        if state[CHOOSER] > NORTH:
            return SearchResult(estimate_value(state, self._weights) / UNIT, 0, 0, state[CHOOSER] == NOBODY)
        value, pit, completed_depth, exact, node_count = self._search_function(
            array("q", state),
            self._state,
            self._path,
            self._table,
            self.switches,
            self._weights,
            preferred_pit or list_nonempty_pits(state, state[CHOOSER])[0],
            min(depth, alphabeta.MAX_DEPTH),
            nodes,
        )
        self.nodes_spent += node_count
        return SearchResult(value / UNIT, pit, completed_depth, exact)


def _create_zero_array(length: int) -> array[int]:
    return array("q", [0]) * length
