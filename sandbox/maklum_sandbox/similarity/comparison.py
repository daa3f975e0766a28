"""Ranks the pairs of a class by the fingerprints that they share, apart from starter code and common code."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maklum_sandbox.similarity.code_files import Code
from maklum_sandbox.similarity.common_code import remove_common_hashes
from maklum_sandbox.similarity.fingerprints import Fingerprints, Hashes, Indexes
from maklum_sandbox.similarity.inverted_index import InvertedIndex
from maklum_sandbox.similarity.starter_code import hash_kits, hash_starter_code
from maklum_sandbox.similarity.tokenizer import get_language_family

MIN_DIVISOR = 100
"""About 30 lines of code. Independent authors often write the same few lines, so those cannot score 1."""
MIN_SCORE = 0.1
MIN_SHARED_COUNT = round(MIN_SCORE * MIN_DIVISOR)
MAX_PAIRS_PER_SUBMISSION = 20
_MIN_IDENTICAL_COUNT = 30
"""Identical submissions with this many fingerprints outside the kits score 1, regardless of MIN_DIVISOR."""


class Pair(NamedTuple):
    indexes: tuple[int, int]
    """Of the two submissions, ascending."""
    score: float
    """`shared_count` divided by the smaller number of compared hashes, so that added code does not reduce it."""
    shared_count: int


class Comparison(NamedTuple):
    pairs: list[Pair]
    """By descending score."""
    compared_hashes: list[Hashes]
    """The distinct hashes of each submission that are in neither starter code nor common code."""
    common_counts: list[int]
    """The number of distinct hashes of each submission that were excluded as common code."""

    def get_shared_hashes(self, first_index: int, second_index: int) -> Hashes:
        return np.intersect1d(self.compared_hashes[first_index], self.compared_hashes[second_index], assume_unique=True)


def compare_submissions(
    submissions: Sequence[Fingerprints], starters: Sequence[Code] = (), current_count: int | None = None
) -> Comparison:
    """Compare the `submissions` of each language family. The starter kits are excluded in addition to `starters`.

    A pair is returned if it scores at least MIN_SCORE and is among the best MAX_PAIRS_PER_SUBMISSION of either side.
    With `current_count`, the submissions from that index on are earlier ones, which are not paired with each other.
    """
    indexes_by_family = defaultdict(list)
    for index, submission in enumerate(submissions):
        if len(submission.hashes):
            indexes_by_family[get_language_family(submission.language)].append(index)
    pairs: set[Pair] = set()
    compared_hashes = [np.empty(0, np.uint64)] * len(submissions)
    common_counts = [0] * len(submissions)
    for family, indexes in indexes_by_family.items():
        starter_hashes = hash_starter_code(family, starters)
        own_hash_sets = [_subtract_hashes(submissions[index].hashes, starter_hashes) for index in indexes]
        hash_sets = remove_common_hashes(own_hash_sets)
        identities = np.array([_compute_identity(submissions[index], index, family) for index in indexes])
        row_count = len(indexes) if current_count is None else bisect_left(indexes, current_count)
        pairs.update(_find_pairs(hash_sets, identities, indexes, row_count))
        for index, own_hashes, hashes in zip(indexes, own_hash_sets, hash_sets, strict=True):
            compared_hashes[index], common_counts[index] = hashes, len(own_hashes) - len(hashes)
    ranked_pairs = sorted(pairs, key=lambda pair: (-pair.score, -pair.shared_count, pair.indexes))
    return Comparison(ranked_pairs, compared_hashes, common_counts)


def compute_score(shared_count: ArrayLike, first_count: ArrayLike, second_count: ArrayLike) -> NDArray[np.float64]:
    """See `Pair.score`. The last two arguments are the numbers of compared hashes."""
    return np.asarray(np.divide(shared_count, np.minimum(first_count, second_count).clip(min=MIN_DIVISOR)))


def _subtract_hashes(hashes: Hashes, sorted_hashes: Hashes) -> Hashes:
    """Unlike `np.setdiff1d`, this does not sort `sorted_hashes` again for each submission."""
    hashes = np.unique(hashes)
    if not len(sorted_hashes):
        return hashes
    nearest_hashes = sorted_hashes.take(np.searchsorted(sorted_hashes, hashes), mode="clip")
    return hashes[np.not_equal(nearest_hashes, hashes)]


def _compute_identity(submission: Fingerprints, index: int, family: str) -> int:
    """Return a key that is equal for identical work. Starter code has no effect on it."""
    if len(_subtract_hashes(submission.hashes, hash_kits(family))) < _MIN_IDENTICAL_COUNT:
        return index
    return hash(np.unique(submission.hashes).tobytes())


def _find_pairs(
    hash_sets: Sequence[Hashes], identities: Indexes, submission_indexes: Sequence[int], row_count: int
) -> Iterator[Pair]:
    index = InvertedIndex(hash_sets)
    for row, size in enumerate(index.sizes[:row_count]):
        shared_counts = index.count_shared_hashes(row)
        shared_counts[row] = 0
        columns = np.flatnonzero(shared_counts >= MIN_SHARED_COUNT)
        scores = compute_score(shared_counts[columns], size, index.sizes[columns])
        scores[identities[columns] == identities[row]] = 1
        for rank in np.argsort(-scores, kind="stable")[:MAX_PAIRS_PER_SUBMISSION]:
            if scores[rank] >= MIN_SCORE:
                first, second = sorted((submission_indexes[row], submission_indexes[columns[rank]]))
                yield Pair((first, second), float(scores[rank]), int(shared_counts[columns[rank]]))
