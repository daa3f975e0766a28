"""Swiss: each round is a maximum-weight matching of entrants with similar points that have not played each other."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, groupby

from maklum_engine.tournament.matchings import (
    Edge,
    Matching,
    WeightedEdge,
    choose_completable_matching,
    find_perfect_matching,
)
from maklum_engine.tournament.state import Pairing, Round, Tournament

WINDOW_SIZE = 24
"""In tables. Its 48 entrants have a matching without rematches in each of 24 rounds (Dirac's theorem)."""

_EXTRA_ROUNDS = 2
_BYE = 0
_RANDOM_RANGE = 1 << 32
_MAX_WEIGHT = 1 << 100


def get_safe_round_count(initial_entrant_count: int) -> int:
    """Up to half the entrants, a round without rematches exists for any earlier rounds (Dirac's theorem)."""
    return (initial_entrant_count + 1) // 2


def count_rounds(initial_entrant_count: int, requested: int | None) -> int:
    default = (initial_entrant_count - 1).bit_length() + _EXTRA_ROUNDS
    return requested or min(default, get_safe_round_count(initial_entrant_count))


def create_next_round(tournament: Tournament) -> Round | None:
    """None after the last round, or sooner if disqualifications leave no way to avoid a rematch."""
    round_number = len(tournament.rounds) + 1
    active_entrants = [entrant.number for entrant in tournament.entrants if entrant.is_paired_in(round_number)]
    total_round_count = count_rounds(tournament.initial_entrant_count, tournament.swiss_rounds)
    if round_number > total_round_count or len(active_entrants) < 2:
        return None

    half_points: Counter[int] = Counter()
    played_matchups = set()
    for played_round, pairing in tournament.iterate_pairings():
        played_matchups.add((pairing.first, pairing.second or _BYE))
        played_matchups.add((pairing.second or _BYE, pairing.first))
        if outcome := tournament.get_outcome(played_round, pairing):
            half_points.update({side: int(2 * outcome.get_points(side)) for side in pairing.sides})
    order = sorted(active_entrants, key=lambda side: -half_points[side])
    if len(order) % 2:
        order.append(_BYE)

    cost_model = _CostModel(order, half_points, played_matchups)
    needs_lookahead = total_round_count > get_safe_round_count(tournament.initial_entrant_count)
    matching = None
    if tournament.swiss_window and len(order) > 2 * tournament.swiss_window and not needs_lookahead:
        matching = _match_in_windows(cost_model, tournament.swiss_window)
    if matching is None:
        edges = cost_model.build_weighted_edges(range(len(order)))
        matching = find_perfect_matching(len(order), edges)
        if matching is None:
            return None
        if needs_lookahead:
            matching = choose_completable_matching(order, edges, matching, total_round_count - round_number)
    ordered_edges = sorted((sorted(edge) for edge in matching), key=lambda edge: (not order[edge[1]], edge))
    return tuple(Pairing(table, order[a], order[b] or None) for table, (a, b) in enumerate(ordered_edges, 1))


def _match_in_windows(cost_model: _CostModel, window_size: int) -> Matching | None:
    """Pair from the top down in linear time, or return None if a window has no matching without a rematch.

    The ideal pairs, which ignore rematches, enter a window in order. The window is matched exactly, its upper half is
    final, and its lower half is matched again with the next pairs.
    """
    order = cost_model.order
    nodes = list(range(len(order)))
    final_edges: list[Edge] = []
    if order[-1] == _BYE:
        bye_node = nodes.pop()
        receiver = next((node for node in reversed(nodes) if cost_model.can_pair(node, bye_node)), None)
        if receiver is None:
            return None
        nodes.remove(receiver)
        final_edges.append((receiver, bye_node))
    pending_edges = _list_ideal_edges(nodes, cost_model.points)
    while pending_edges:
        is_last = len(pending_edges) < window_size + window_size // 2
        window_edges = pending_edges if is_last else pending_edges[:window_size]
        window = sorted(node for edge in window_edges for node in edge)
        matching = find_perfect_matching(len(window), cost_model.build_weighted_edges(window))
        if matching is None:
            return None
        edges = sorted((window[a], window[b]) for a, b in matching)
        final_count = len(edges) if is_last else window_size // 2
        final_edges += edges[:final_count]
        pending_edges = edges[final_count:] + pending_edges[len(edges) :]
    return frozenset(final_edges)


def _list_ideal_edges(nodes: list[int], points: list[int]) -> list[Edge]:
    """The top half of each score group against its bottom half. An odd one out plays the top of the next group."""
    edges: list[Edge] = []
    floater = None
    for _, grouped_nodes in groupby(nodes, points.__getitem__):
        group = list(grouped_nodes)
        if floater is not None:
            edges.append((floater, group.pop(0)))
        floater = group.pop() if len(group) % 2 else None
        edges += zip(group[: len(group) // 2], group[len(group) // 2 :], strict=True)
    return edges


class _CostModel:
    """The cost of pairing two nodes, which are indexes of `order`. Each criterion outweighs all later ones.

    1. The bye goes to the lowest ranked entrant that has not had one.
    2. Opponents are close in points.
    3. In a score group the top half plays the bottom half. Between groups, the nearest ranks are paired.
    4. A seeded random term, so that the optimum is unique and a record verifies under any release of the solver.
    """

    def __init__(self, order: list[int], half_points: Counter[int], played_matchups: set[tuple[int, int]]) -> None:
        self.order = order
        self.points = [half_points[side] for side in order]
        self._played_matchups = played_matchups
        group_sizes = [len(list(group)) for _, group in groupby(self.points[: len(order) - (_BYE in order)])]
        self._half_group_sizes = [count // 2 for count in group_sizes for _ in range(count)]
        self._rng = random.Random(len(order))

    def can_pair(self, a: int, b: int) -> bool:
        return (self.order[a], self.order[b]) not in self._played_matchups

    def build_weighted_edges(self, nodes: Sequence[int]) -> list[WeightedEdge]:
        """An edge for every two of the ascending `nodes` that can be paired, as indexes of `nodes`."""
        order, points, node_count = self.order, self.points, len(self.order)
        rank_unit = _RANDOM_RANGE * node_count
        point_unit = rank_unit * node_count**3
        bye_unit = point_unit * node_count * (points[0] + 1) ** 2

        edges = []
        for (first_index, a), (second_index, b) in combinations(enumerate(nodes), 2):
            if not self.can_pair(a, b):
                continue
            if order[b] == _BYE:
                cost = (b - a) * bye_unit
            elif point_difference := points[a] - points[b]:
                cost = point_difference * point_difference * point_unit + (b - a) ** 2 * rank_unit
            else:
                cost = (b - a - self._half_group_sizes[a]) ** 2 * rank_unit
            edges.append((first_index, second_index, _MAX_WEIGHT - cost - int(self._rng.random() * _RANDOM_RANGE)))
        return edges
