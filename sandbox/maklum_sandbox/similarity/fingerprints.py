"""Hashes the token k-grams of one submission and winnows them. The result depends on no other submission."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from maklum_sandbox.similarity.code_files import Code
from maklum_sandbox.similarity.tokenizer import get_language_family, tokenize_texts

FINGERPRINT_VERSION = 1
"""Increment it when the hashes of any code change, so that stored fingerprints are computed again."""
KGRAM_LENGTH = 12
WINDOW_LENGTH = 4
"""A common sequence of KGRAM_LENGTH + WINDOW_LENGTH - 1 tokens always yields a common fingerprint."""
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

type Hashes = NDArray[np.uint64]
type Indexes = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """Contains no code. It can be stored, but is valid only for one FINGERPRINT_VERSION."""

    language: str
    file_paths: tuple[str, ...]
    hashes: Hashes
    """In source order, with duplicates."""
    locations: NDArray[np.int32]
    """A row for each hash: file index, token index, first line, last line, start offset and end offset."""


def compute_fingerprints(code: Code) -> Fingerprints:
    hashes, locations = [np.empty(0, np.uint64)], [np.empty((0, 6), np.int32)]
    texts = list(code.files.values())
    token_arrays = _create_token_arrays(texts, get_language_family(code.language))
    for file_index, (text, tokens) in enumerate(zip(texts, token_arrays, strict=True)):
        kgram_hashes = _hash_kgrams(tokens)
        token_indexes = _winnow_hashes(kgram_hashes)
        offsets = tokens[token_indexes, 2], tokens[token_indexes + KGRAM_LENGTH - 1, 3]
        newline_offsets = np.flatnonzero(np.frombuffer(text.encode("utf-32-le"), "<u4") == ord("\n"))
        lines = np.searchsorted(newline_offsets, offsets) + 1
        hashes.append(kgram_hashes[token_indexes])
        columns = np.full(len(token_indexes), file_index), token_indexes, *lines, *offsets
        locations.append(np.column_stack(columns).astype(np.int32))
    return Fingerprints(code.language, tuple(code.files), np.concatenate(hashes), np.concatenate(locations))


def hash_all_kgrams(texts: Sequence[str], language_family: str) -> Hashes:
    """For code to exclude. It is not winnowed, because an edit changes which of the adjacent k-grams are selected."""
    hashes = map(_hash_kgrams, _create_token_arrays(texts, language_family))
    return np.unique(np.concatenate([np.empty(0, np.uint64), *hashes]))


def _create_token_arrays(texts: Sequence[str], language_family: str) -> Iterator[NDArray[np.int64]]:
    return (np.array(tokens, np.int64).reshape(-1, 4) for tokens in tokenize_texts(texts, language_family))


def _hash_kgrams(tokens: NDArray[np.int64]) -> Hashes:
    values, distances = tokens[:, :2].T.astype(np.uint64)
    kgram_count = max(0, len(tokens) - KGRAM_LENGTH + 1)
    hashes = np.zeros(kgram_count, np.uint64)
    for index in range(KGRAM_LENGTH):
        window = slice(index, index + kgram_count)
        # Only reuse inside the k-gram counts, so that its hash does not depend on the surrounding code.
        local_distances = distances[window] * (distances[window] <= index)
        hashes = (hashes ^ values[window] ^ (local_distances << np.uint64(32))) * _HASH_MULTIPLIER
        hashes ^= hashes >> np.uint64(29)
    return hashes


def _winnow_hashes(hashes: Hashes) -> Indexes:
    """Return the index of the minimum of each window of `hashes`, without duplicates."""
    if not len(hashes):
        return np.empty(0, np.intp)
    windows = sliding_window_view(hashes, min(WINDOW_LENGTH, len(hashes)))
    return np.unique(windows.argmin(axis=1) + np.arange(len(windows)))
