"""Simultaneous choices in the race: search each combination of pits and solve the resulting matrix game."""

from typing import NamedTuple

from maklum_engine.search.searcher import Searcher, SearchResult, compute_next_state, list_nonempty_pits
from maklum_engine.sowing import BOTH, CHOOSER, NORTH, SOUTH, State

_MIN_NESTED_GAME_NODES = 10_000


class MixedStrategy(NamedTuple):
    """`shares` and `leads` are indexed by seat, then by pit."""

    probabilities: tuple[dict[int, float], dict[int, float]]
    """The probability of choosing each pit."""
    leads: tuple[dict[int, float], dict[int, float]]
    """The seat's expected final lead with each pit, against the opponent's mixed strategy."""
    depth: int

    @property
    def value(self) -> float:
        """South's expected final lead in seeds."""
        return sum(share * self.leads[SOUTH][pit] for pit, share in self.probabilities[SOUTH].items())


def solve_matrix_game(searcher: Searcher, state: State, nodes: int, rounds: int) -> MixedStrategy:
    """Approximate the equilibrium by `rounds` rounds of fictitious play, with a search budget of `nodes` nodes.

    In each round, each seat plays its best response to all of the opponent's earlier pits.
    """
    south_pits, north_pits = list_nonempty_pits(state, SOUTH), list_nonempty_pits(state, NORTH)
    nodes_per_cell = nodes // (len(south_pits) * len(north_pits))
    results = {
        (south, north): _evaluate_cell(
            searcher, compute_next_state(state, searcher.switches, south, north), nodes_per_cell, rounds
        )
        for south in south_pits
        for north in north_pits
    }

    counts = dict.fromkeys(south_pits, 0.0), dict.fromkeys(north_pits, 0.0)
    totals = dict.fromkeys(south_pits, 0.0), dict.fromkeys(north_pits, 0.0)
    for _ in range(rounds):
        south, north = (max(total, key=total.__getitem__) for total in totals)
        counts[SOUTH][south] += 1
        counts[NORTH][north] += 1
        for pit in south_pits:
            totals[SOUTH][pit] += results[pit, north].value
        for pit in north_pits:
            totals[NORTH][pit] -= results[south, pit].value

    south_shares, north_shares, south_leads, north_leads = (
        {pit: amount / rounds for pit, amount in sums.items()} for sums in (*counts, *totals)
    )
    depths = [result.depth for result in results.values() if result.pit and not result.exact]
    return MixedStrategy((south_shares, north_shares), (south_leads, north_leads), 1 + min(depths, default=0))


def _evaluate_cell(searcher: Searcher, state: State, nodes: int, rounds: int) -> SearchResult:
    if state[CHOOSER] == BOTH and nodes >= _MIN_NESTED_GAME_NODES:
        strategy = solve_matrix_game(searcher, state, nodes, rounds)
        return SearchResult(strategy.value, 0, strategy.depth, exact=False)
    return searcher.search_position(state, nodes)
