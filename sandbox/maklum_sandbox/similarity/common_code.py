"""Removes the fingerprints that are common to a class: idioms, textbook algorithms and undeclared starter code.

A frequency limit alone would also remove a solution that many students copied. So near-duplicate submissions form a
cluster, and the frequency of a fingerprint is the number of clusters that contain it.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from maklum_sandbox.similarity.fingerprints import Hashes
from maklum_sandbox.similarity.inverted_index import InvertedIndex

_MIN_FREQUENCY_LIMIT, _MAX_FREQUENCY_LIMIT = 4, 30
_FREQUENCY_LIMIT_FRACTION = 0.2
_CLUSTER_OVERLAP = 0.3
"""The fraction of the larger submission that two near-duplicates share, apart from class-wide fingerprints."""
_CLASS_WIDE_FRACTION = 0.8
"""A fingerprint in this fraction of the submissions is class-wide, as is a submission with this fraction of those."""
_CLASS_WIDE_CLUSTER = _NO_SUBMISSION = -1


def remove_common_hashes(hash_sets: Sequence[Hashes]) -> list[Hashes]:
    """Return each of `hash_sets` without the hashes that are in more clusters than the frequency limit."""
    index = InvertedIndex(hash_sets)
    terms_by_cluster = defaultdict(list)
    for cluster, terms in zip(_assign_clusters(index), index.terms_by_submission, strict=True):
        terms_by_cluster[cluster].append(terms)
    frequencies = np.zeros_like(index.frequencies)
    for term_arrays in terms_by_cluster.values():
        frequencies[np.unique(np.concatenate(term_arrays))] += 1
    limit = np.clip(_FREQUENCY_LIMIT_FRACTION * len(terms_by_cluster), _MIN_FREQUENCY_LIMIT, _MAX_FREQUENCY_LIMIT)
    return [
        hashes[frequencies[terms] <= limit] for hashes, terms in zip(hash_sets, index.terms_by_submission, strict=True)
    ]


def _assign_clusters(index: InvertedIndex) -> list[int]:
    """Return a cluster id for each submission. Each is compared with two earlier ones, so the time is linear."""
    is_class_wide = index.frequencies >= _CLASS_WIDE_FRACTION * np.count_nonzero(index.sizes)
    term_sets = [terms[~is_class_wide[terms]] for terms in index.terms_by_submission]
    clusters = list(range(len(term_sets)))
    # The first and the latest submission with each term. The first alone can be too large to be a near-duplicate.
    term_owners = np.full((2, len(index.frequencies)), _NO_SUBMISSION)
    for submission_index, terms in enumerate(term_sets):
        if len(terms) <= (1 - _CLASS_WIDE_FRACTION) * index.sizes[submission_index]:
            clusters[submission_index] = _CLASS_WIDE_CLUSTER
            continue
        is_new = term_owners[0, terms] == _NO_SUBMISSION
        for owners in term_owners[:, terms[~is_new]]:
            candidate = np.bincount(owners, minlength=1).argmax()
            shared_count = len(np.intersect1d(terms, term_sets[candidate], assume_unique=True))
            if shared_count >= _CLUSTER_OVERLAP * max(len(terms), len(term_sets[candidate])):
                clusters[submission_index] = clusters[candidate]
                break
        term_owners[0, terms[is_new]] = term_owners[1, terms] = submission_index
    return clusters
