"""Game analysis: the value of each position, and the best pit and the loss in seeds for each choice."""

from typing import Any

from maklum_engine import notation
from maklum_engine.games import Game
from maklum_engine.rules import Ruleset
from maklum_engine.search.searcher import Searcher, SearchResult, compute_next_state
from maklum_engine.search.simultaneous import solve_matrix_game
from maklum_engine.sowing import BOTH, CHOOSER, State

VERSION = 1
DEFAULT_NODE_BUDGET = 16_000_000
"""The total for one game, regardless of its length."""

_SIMULTANEOUS_BUDGET_WEIGHT = 4
_FICTITIOUS_PLAY_ROUNDS = 2000

type Json = dict[str, Any]


def analyse(game: Game, rules: Ruleset, nodes: int = DEFAULT_NODE_BUDGET) -> Json:
    """Return an entry for the position before each choice and for the final position, searching about `nodes` nodes."""
    states = list(notation.iterate_states(game.start, rules.switches, game.choices))
    played_pits = [*(notation.CHOICE_PITS[choice] for choice in game.choices), (0, 0)]
    budget_weights = [_SIMULTANEOUS_BUDGET_WEIGHT if state[CHOOSER] == BOTH else 1 for state in states]
    searcher = Searcher(rules.switches, nodes, compiled=True, full_width=True)

    # Iterate in reverse: the endgame is solved quickly, so the opening reuses its unspent budget and its exact table
    # entries.
    positions = []
    while states:
        budget = max(0, nodes - searcher.nodes_spent) * budget_weights[-1] // sum(budget_weights)
        budget_weights.pop()
        state, pits = states.pop(), played_pits.pop()
        analyse_position = _analyse_simultaneous_position if state[CHOOSER] == BOTH else _analyse_sequential_position
        positions.append(analyse_position(searcher, state, pits, budget))
    return {"version": VERSION, "positions": positions[::-1]}


def _analyse_sequential_position(searcher: Searcher, state: State, pits: tuple[int, int], nodes: int) -> Json:
    seat, pit = state[CHOOSER], sum(pits)
    best_result = searcher.search_position(state, nodes * 2 // 3, preferred_pit=pit)
    choices = []
    if pit:
        loss = 0.0
        if best_result.pit != pit:
            # Search to the same horizon as the best pit, or `loss` would measure the difference in depth.
            next_state = compute_next_state(state, searcher.switches, *pits)
            played_result = _search_child(searcher, next_state, best_result, nodes // 3)
            loss = (best_result.value - played_result.value) * (1 - 2 * seat)
        choices.append(_serialize_choice(seat, pit, best_result.pit, loss))
    return {
        "value": best_result.value,
        "depth": best_result.depth,
        "exact": best_result.exact,
        "secret": False,
        "choices": choices,
    }


def _search_child(searcher: Searcher, state: State, parent_result: SearchResult, nodes: int) -> SearchResult:
    if parent_result.exact:
        return searcher.search_position(state, nodes)
    return searcher.search_position(state, nodes, depth=parent_result.depth - 1)


def _analyse_simultaneous_position(searcher: Searcher, state: State, pits: tuple[int, int], nodes: int) -> Json:
    """Evaluate each of `pits` against the opponent's equilibrium strategy, not against the pit actually played."""
    strategy = solve_matrix_game(searcher, state, nodes, _FICTITIOUS_PLAY_ROUNDS)
    choices = []
    for seat, (pit, leads) in enumerate(zip(pits, strategy.leads, strict=True)):
        if pit:
            best_pit = max(leads, key=leads.__getitem__)
            choices.append(_serialize_choice(seat, pit, best_pit, leads[best_pit] - leads[pit]))
    return {
        "value": round(strategy.value, 1),
        "depth": strategy.depth,
        "exact": False,
        "secret": True,
        "choices": choices,
    }


def _serialize_choice(seat: int, pit: int, best_pit: int, loss: float) -> Json:
    loss = max(0.0, round(loss, 1))
    return {"seat": seat, "pit": pit, "best": best_pit if loss else pit, "loss": loss}
