"""Compares bots by their choices in equal positions, which a rewrite in another language preserves."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from maklum_engine.games import Match
from maklum_engine.notation import CHOICE_PITS, iterate_states
from maklum_engine.position import Position
from maklum_sandbox.similarity.fingerprints import Hashes
from maklum_sandbox.similarity.inverted_index import InvertedIndex

MIN_AGREEMENT = 0.95
MIN_POSITIONS = 30
_MIN_FREQUENCY_LIMIT, _MAX_FREQUENCY_LIMIT = 3, 10
_FREQUENCY_LIMIT_FRACTION = 0.1
_TRIVIAL_FRACTION = 0.95
_TRIVIAL_SAMPLE_SIZE = 100
_PIT_BITS = 3


class Choices(NamedTuple):
    hashes: Hashes
    """Sorted, one for each turn with several legal pits: the position's hash, then the chosen pit's bits."""
    is_baseline: bool
    """Whether any student could arrive at this behaviour alone. Its choices then count for nobody."""


class Agreement(NamedTuple):
    equal_count: int
    position_count: int

    @property
    def score(self) -> float | None:
        return self.equal_count / self.position_count if self.position_count else None

    @property
    def is_high(self) -> bool:
        return self.position_count >= MIN_POSITIONS and self.equal_count >= MIN_AGREEMENT * self.position_count


def collect_choices(matches: Iterable[tuple[Match, int]]) -> Choices:
    """Each of `matches` comes with the bot's index in it. In a repeated position, the first choice is used."""
    pits: dict[Position, int] = {}
    for match, bot_index in matches:
        for position, pit in _iterate_choices(match, bot_index):
            pits.setdefault(position, pit)
    hashes = np.array([_hash_position(position) << _PIT_BITS | pit for position, pit in pits.items()], np.uint64)
    return Choices(np.sort(hashes), _is_trivial_strategy(pits))


class ChoiceIndex:
    """The choices of a class. An equal choice counts only if the rest of the class did not make it."""

    def __init__(self, submissions: Sequence[Choices]) -> None:
        self._hash_sets = [choices.hashes for choices in submissions]
        class_size = sum(len(hashes) > 0 for hashes in self._hash_sets)
        limit = np.clip(_FREQUENCY_LIMIT_FRACTION * class_size, _MIN_FREQUENCY_LIMIT, _MAX_FREQUENCY_LIMIT)
        self._rare_hash_sets = []
        if submissions:
            index = InvertedIndex(self._hash_sets)
            is_rare = (index.frequencies <= limit) & (index.frequencies < class_size)
            for choices, terms in zip(submissions, index.terms_by_submission, strict=True):
                is_rare[terms] &= not choices.is_baseline
            self._rare_hash_sets = [
                hashes[is_rare[terms]] for hashes, terms in zip(self._hash_sets, index.terms_by_submission, strict=True)
            ]

    def measure_agreement(self, first_index: int, second_index: int) -> Agreement:
        first, second = self._hash_sets[first_index], self._hash_sets[second_index]
        shift = np.uint64(_PIT_BITS)
        different_count = _count_shared(first >> shift, second >> shift) - _count_shared(first, second)
        equal_count = _count_shared(self._rare_hash_sets[first_index], self._rare_hash_sets[second_index])
        return Agreement(equal_count, equal_count + different_count)

    def find_agreeing_pairs(self) -> Iterator[tuple[int, int]]:
        """Yield the ascending indexes of each pair whose agreement is high."""
        if not self._rare_hash_sets:
            return
        index = InvertedIndex(self._rare_hash_sets)
        for row in range(len(self._rare_hash_sets)):
            for column in np.flatnonzero(index.count_shared_hashes(row) >= MIN_AGREEMENT * MIN_POSITIONS).tolist():
                if row < column and self.measure_agreement(row, column).is_high:
                    yield row, column


def _count_shared(first: Hashes, second: Hashes) -> int:
    return len(np.intersect1d(first, second, assume_unique=True))


def _iterate_choices(match: Match, bot_index: int) -> Iterator[tuple[Position, int]]:
    rules = match.terms.rules
    for game in match.games:
        seat = game.get_seat(bot_index)
        for choice, state in zip(game.choices, iterate_states(game.start, rules.switches, game.choices), strict=False):
            if pit := CHOICE_PITS[choice][seat]:
                position = Position(tuple(state), rules, seat)
                # Each language's kit models the opponent's hand in the race differently, so a rewrite differs there.
                if position.phase == "turn" and len(position.legal_pits()) > 1:
                    yield position, pit


def _hash_position(position: Position) -> int:
    return int.from_bytes(hashlib.blake2b(repr((position.state, position.seat)).encode(), digest_size=7).digest())


def _is_trivial_strategy(pits: dict[Position, int]) -> bool:
    sample = list(pits.items())[:_TRIVIAL_SAMPLE_SIZE]
    match_counts = Counter(
        strategy_index
        for position, pit in sample
        for strategy_index, strategy_pits in enumerate(_list_trivial_choices(position))
        if pit in strategy_pits
    )
    return any(count >= _TRIVIAL_FRACTION * len(sample) for count in match_counts.values())


def _list_trivial_choices(position: Position) -> list[Collection[int]]:
    """The pits that each trivial strategy may choose: the first, the last, a fullest, an emptiest, and a greedy one."""
    seat, legal_pits = position.seat, position.legal_pits()
    seeds = {pit: position.pits(seat)[pit - 1] for pit in legal_pits}
    successors = {pit: position.play(pit) for pit in legal_pits}
    leads = {pit: successor.lead(seat) for pit, successor in successors.items()}
    extra_choice_leads = {pit: leads[pit] for pit, item in successors.items() if not item.over and item.seat == seat}
    return [
        legal_pits[:1],
        legal_pits[-1:],
        _find_maxima(seeds),
        _find_maxima({pit: -count for pit, count in seeds.items()}),
        # The union covers every tie-break, and every bonus for an extra choice.
        _find_maxima(leads) | _find_maxima(extra_choice_leads),
    ]


def _find_maxima(values: dict[int, int]) -> set[int]:
    max_value = max(values.values(), default=None)
    return {pit for pit, value in values.items() if value == max_value}
