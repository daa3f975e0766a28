"""Perfect matchings for Swiss rounds, with a lookahead that keeps the remaining rounds free of rematches.

The best matching of one round can leave a graph with no perfect matching: 6 entrants can end up as two
triangles after 3 rounds. Records are checked against these functions, so their results must never change.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import rustworkx

type Edge = tuple[int, int]
"""The lower node first."""
type WeightedEdge = tuple[int, int, int]
type Matching = frozenset[Edge]

_GREEDY_ATTEMPT_COUNT = 4
_WEIGHT_RANGE = 1 << 48


def find_perfect_matching(node_count: int, edges: Sequence[WeightedEdge]) -> Matching | None:
    """The perfect matching of greatest weight, or None if there is none."""
    graph: rustworkx.PyGraph[None, int] = rustworkx.PyGraph()
    graph.add_nodes_from([None] * node_count)
    graph.extend_from_weighted_edge_list(edges)
    matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return _sort_edges(matching) if 2 * len(matching) == node_count else None


def choose_completable_matching(
    node_ids: Sequence[int], edges: Sequence[WeightedEdge], best: Matching, later_round_count: int
) -> Matching:
    """`best` if `later_round_count` rounds are known to fit after it, else the heaviest round of a schedule that fits.

    `edges` and the matchings index `node_ids`. Schedules are built on the ids, whose order is the same in every
    round, so the rest of a schedule that was found once is found again in the next round.
    """
    nodes = sorted(range(len(node_ids)), key=node_ids.__getitem__)
    weights = {(first, second): weight for first, second, weight in edges}
    if _find_schedule(nodes, weights.keys() - best, later_round_count) is not None:
        return best
    schedule = _find_schedule(nodes, set(weights), later_round_count + 1)
    return max(schedule or [best], key=lambda matching: sum(map(weights.__getitem__, matching)))


def _find_schedule(nodes: list[int], edges: set[Edge], round_count: int) -> list[Matching] | None:
    """`round_count` disjoint perfect matchings within `edges`, or None if no strategy finds that many."""
    strategies = [
        (matching for matching in _generate_circle_rounds(nodes) if matching <= edges),
        *(_generate_greedy_rounds(nodes, edges, seed) for seed in range(_GREEDY_ATTEMPT_COUNT)),
    ]
    schedules = (list(islice(rounds, round_count)) for rounds in strategies)
    return next((schedule for schedule in schedules if len(schedule) == round_count), None)


def _generate_circle_rounds(nodes: list[int]) -> Iterator[Matching]:
    """A round robin of `nodes`, so that any round count below `len(nodes)` has a schedule at the start."""
    pivot, *ring = nodes
    for index, node in enumerate(ring):
        chords = ((ring[index - step], ring[(index + step) % len(ring)]) for step in range(1, len(nodes) // 2))
        yield _sort_edges([(pivot, node), *chords])


def _generate_greedy_rounds(nodes: list[int], edges: set[Edge], seed: int) -> Iterator[Matching]:
    """Repeatedly remove the heaviest perfect matching under random weights that depend only on `seed`."""
    rng = random.Random(seed)
    weights = {
        (first, second): int(rng.random() * _WEIGHT_RANGE)
        for index, node in enumerate(nodes)
        for first, second in (sorted((node, other)) for other in nodes[:index])
    }
    while matching := find_perfect_matching(len(nodes), [(*edge, weights[edge]) for edge in edges]):
        yield matching
        edges = edges - matching


def _sort_edges(edges: Iterable[Edge]) -> Matching:
    return frozenset((min(edge), max(edge)) for edge in edges)
