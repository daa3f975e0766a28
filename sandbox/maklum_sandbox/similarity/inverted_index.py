"""Maps each fingerprint hash to the submissions that contain it."""

from collections.abc import Sequence

import numpy as np

from maklum_sandbox.similarity.fingerprints import Hashes, Indexes

_TERMS_PER_BATCH = 1024


class InvertedIndex:
    """A term is the index of a distinct hash. The posting list of a term contains submission indexes."""

    def __init__(self, hash_sets: Sequence[Hashes]) -> None:
        """`hash_sets` has the distinct hashes of each submission, and is not empty."""
        self.sizes = np.array([len(hashes) for hashes in hash_sets])
        _, terms, self.frequencies = np.unique(np.concatenate(hash_sets), return_inverse=True, return_counts=True)
        self.terms_by_submission = np.split(terms, np.cumsum(self.sizes)[:-1])
        self._postings = np.repeat(np.arange(len(hash_sets)), self.sizes)[np.argsort(terms, kind="stable")]
        self._posting_offsets = np.cumsum(self.frequencies) - self.frequencies

    def count_shared_hashes(self, submission_index: int) -> Indexes:
        """Return the number of hashes that each submission shares with the one at `submission_index`."""
        counts = np.zeros(len(self.sizes), np.intp)
        all_terms = self.terms_by_submission[submission_index]
        # Batches bound the memory when many submissions are equal.
        for start in range(0, len(all_terms), _TERMS_PER_BATCH):
            terms = all_terms[start : start + _TERMS_PER_BATCH]
            lengths = self.frequencies[terms]
            offsets = np.repeat(self._posting_offsets[terms] - (np.cumsum(lengths) - lengths), lengths)
            counts += np.bincount(self._postings[offsets + np.arange(len(offsets))], minlength=len(counts))
        return counts
