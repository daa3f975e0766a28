"""Chooses the most informative ladder matches, and none once every rating has converged."""

import heapq
import math
import random
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from maklum_engine.rating.elo import ELO_PER_LOGIT, Z_95, compute_expected_score

MATCH_PAIRS = 8
CONVERGED_MARGIN = 35
MAX_PAIRS = 800
"""A version needs no more matches after this many pairs, but can still be chosen as an opponent."""
PROVISIONAL_MARGIN = 100
PROVISIONAL_PAIRS = 32
MAX_EXTRA_ELO_DISTANCE = 400
"""In Elo, how much more distant than the nearest eligible opponent a chosen opponent can be."""

_MAX_SAMPLED_OPPONENTS = 100
"""Bounds the cost of choosing a match on a large ladder."""
_NEIGHBOR_ELO_DISTANCE = 100
_EVEN_PAIR_MARGIN = 2 * Z_95 * ELO_PER_LOGIT


class Contender(NamedTuple):
    version: int
    owner: int | None
    """None for a house bot."""
    elo: float
    margin: float
    pairs: int
    queued_pairs: int = 0
    """In its ladder matches that are queued or running."""


class _QueueEntry(NamedTuple):
    """An owner's entry in the priority queue. The lowest is served first."""

    is_rated: bool
    queued_pairs: int
    random_key: float
    version: int


def is_converged(margin: float, pairs: int) -> bool:
    return pairs >= MAX_PAIRS or (margin <= CONVERGED_MARGIN and pairs >= PROVISIONAL_PAIRS)


def is_provisional(margin: float, pairs: int) -> bool:
    return not is_converged(margin, pairs) and (margin > PROVISIONAL_MARGIN or pairs < PROVISIONAL_PAIRS)


def choose_matches(
    contenders: Sequence[Contender],
    load_pair_counts: Callable[[int], Mapping[int, int]],
    max_count: int,
    rng: random.Random,
) -> list[tuple[int, int]]:
    """Up to `max_count` matches, each as the version that needs it and then its opponent.

    `load_pair_counts` returns a version's pairs against each opponent. It is called only for versions that get a match.
    """
    contenders_by_version = {contender.version: contender for contender in contenders}
    by_elo = sorted(contenders, key=lambda contender: contender.elo)
    elos = [contender.elo for contender in by_elo]
    versions_by_owner: defaultdict[int | None, list[int]] = defaultdict(list)
    for contender in contenders:
        versions_by_owner[contender.owner].append(contender.version)
    owner_queue: list[_QueueEntry] = []

    def push_owner(owner: int | None) -> None:
        bots = [contenders_by_version[version] for version in versions_by_owner[owner]]
        if candidates := list(filter(_needs_match, bots)):
            priority, version = max((_compute_priority(candidate, elos), candidate.version) for candidate in candidates)
            queued_pairs = sum(bot.queued_pairs for bot in bots)
            is_rated = owner is None or queued_pairs + contenders_by_version[version].pairs > 0
            # Priority falls with the cube of pairs played, so this equalizes pairs between owners, not bots.
            random_key = rng.expovariate() * len(candidates) ** 3 / priority
            heapq.heappush(owner_queue, _QueueEntry(is_rated, queued_pairs, random_key, version))

    for owner in versions_by_owner:
        push_owner(owner)
    histories: dict[int, Mapping[int, int]] = {}
    scheduled_pairs: defaultdict[int, Counter[int]] = defaultdict(Counter)
    matches: list[tuple[int, int]] = []
    while owner_queue and len(matches) < max_count:
        candidate = contenders_by_version[heapq.heappop(owner_queue).version]
        opponents = [
            contenders_by_version[other.version] for other in _sample_close_opponents(candidate, by_elo, elos, rng)
        ]
        if not opponents:
            continue
        # It may have been scheduled as an opponent since it was pushed.
        if _needs_match(candidate):
            if candidate.version not in histories:
                histories[candidate.version] = load_pair_counts(candidate.version)
            history = Counter(histories[candidate.version]) + scheduled_pairs[candidate.version]
            opponent = _choose_opponent(candidate, opponents, history, rng)
            matches.append((candidate.version, opponent.version))
            for side, other in (candidate, opponent), (opponent, candidate):
                contenders_by_version[side.version] = side._replace(queued_pairs=side.queued_pairs + MATCH_PAIRS)
                scheduled_pairs[side.version][other.version] += MATCH_PAIRS
        push_owner(candidate.owner)
    return matches


def _can_pair(first: Contender, second: Contender) -> bool:
    return first.version != second.version and (first.owner is None or first.owner != second.owner)


def _sample_close_opponents(
    candidate: Contender, by_elo: Sequence[Contender], elos: Sequence[float], rng: random.Random
) -> list[Contender]:
    """The eligible opponents within `MAX_EXTRA_ELO_DISTANCE` of the nearest, or a uniform sample if there are many."""
    index = bisect_left(elos, candidate.elo)
    nearest = [
        opponent
        for indexes in (range(index - 1, -1, -1), range(index, len(by_elo)))
        if (opponent := next((by_elo[other] for other in indexes if _can_pair(candidate, by_elo[other])), None))
    ]
    if not nearest:
        return []
    closest = min(nearest, key=lambda opponent: abs(opponent.elo - candidate.elo))
    max_distance = abs(closest.elo - candidate.elo) + MAX_EXTRA_ELO_DISTANCE
    close = by_elo[bisect_left(elos, candidate.elo - max_distance) : bisect_right(elos, candidate.elo + max_distance)]
    if len(close) > _MAX_SAMPLED_OPPONENTS:
        close = rng.sample(close, _MAX_SAMPLED_OPPONENTS)
    return [opponent for opponent in close if _can_pair(candidate, opponent)] or [closest]


def _compute_projected_margin(contender: Contender) -> float:
    """The margin after the queued pairs, assuming an expected score of 0.5."""
    if not contender.queued_pairs:
        return contender.margin
    return 1 / math.sqrt(max(contender.margin, 1) ** -2 + contender.queued_pairs / _EVEN_PAIR_MARGIN**2)


def _needs_match(contender: Contender) -> bool:
    # Opponents are chosen by rating, so a version's queued pairs are limited by the pairs that it has played.
    if contender.queued_pairs > max(contender.pairs, MATCH_PAIRS):
        return False
    return not is_converged(_compute_projected_margin(contender), contender.pairs + contender.queued_pairs)


def _compute_priority(contender: Contender, elos: Sequence[float]) -> float:
    """Estimate how much one more match improves the ranking: most with a wide margin and many close `elos`."""
    low, high = contender.elo - _NEIGHBOR_ELO_DISTANCE, contender.elo + _NEIGHBOR_ELO_DISTANCE
    neighbor_count = bisect_right(elos, high) - bisect_left(elos, low)
    return (neighbor_count * max(_compute_projected_margin(contender), 1) ** 3) ** 2


def _choose_opponent(
    candidate: Contender, opponents: Sequence[Contender], history: Counter[int], rng: random.Random
) -> Contender:
    """Close opponents are the most informative, but some distant ones are needed to calibrate the whole scale."""

    def compute_weight(opponent: Contender) -> float:
        expected_score = compute_expected_score(opponent.elo - candidate.elo)
        score_variance = expected_score * (1 - expected_score) + 1e-9
        return score_variance**3 / (MATCH_PAIRS + history[opponent.version]) / (MATCH_PAIRS + opponent.queued_pairs)

    return rng.choices(opponents, [compute_weight(opponent) for opponent in opponents])[0]
