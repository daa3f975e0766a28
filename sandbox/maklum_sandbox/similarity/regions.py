"""Merges the fingerprints that two submissions share into regions of matching code."""

from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from maklum_sandbox.similarity.fingerprints import KGRAM_LENGTH, Fingerprints, Hashes

MAX_REGIONS = 30
_MAX_GAP_TOKENS = 3 * KGRAM_LENGTH
"""Between consecutive fingerprints of a region, so that an inserted statement does not split it."""
_MAX_OCCURRENCES = 5000
"""Of shared hashes in one submission. It bounds the time for each pair."""


class Span(NamedTuple):
    file_path: str
    first_line: int
    last_line: int
    """From 1, inclusive."""
    start_offset: int
    end_offset: int
    """In characters of the file's text in `Code.files`, exclusive."""


class Region(NamedTuple):
    spans: tuple[Span, Span]
    shared_count: int


class _Location(NamedTuple):
    file_index: int
    token_index: int
    first_line: int
    last_line: int
    start_offset: int
    end_offset: int

    def is_followed_by(self, other: _Location) -> bool:
        return self.file_index == other.file_index and 0 < other.token_index - self.token_index <= _MAX_GAP_TOKENS


def find_regions(left: Fingerprints, right: Fingerprints, shared_hashes: Hashes) -> list[Region]:
    """Return the MAX_REGIONS largest regions, largest first. `shared_hashes` is from `Comparison.get_shared_hashes`."""
    right_locations = defaultdict(list)
    for hash_value, location in _list_occurrences(right, shared_hashes):
        right_locations[hash_value].append(location)

    chains: list[list[tuple[_Location, _Location]]] = []
    for hash_value, location in _list_occurrences(left, shared_hashes):
        if not (candidates := right_locations.get(hash_value)):
            continue
        # A repeated k-gram can start a false chain, so the chain before that one can be extended too.
        for chain in chains[:-3:-1]:
            last_left, last_right = chain[-1]
            candidate = candidates[bisect_right(candidates, last_right) % len(candidates)]
            if last_left.is_followed_by(location) and last_right.is_followed_by(candidate):
                chain.append((location, candidate))
                break
        else:
            chains.append([(location, candidates[0])])

    regions: list[Region] = []
    for chain in sorted(chains, key=len, reverse=True):
        spans = _create_span(left, chain[0][0], chain[-1][0]), _create_span(right, chain[0][1], chain[-1][1])
        if not any(_contains_midpoint(region.spans[side], spans[side]) for region in regions for side in (0, 1)):
            regions.append(Region(spans, len(chain)))
            if len(regions) == MAX_REGIONS:
                break
    return regions


def _list_occurrences(submission: Fingerprints, hashes: Hashes) -> list[tuple[int, _Location]]:
    rows = np.flatnonzero(np.isin(submission.hashes, hashes))[:_MAX_OCCURRENCES]
    locations = map(_Location._make, submission.locations[rows].tolist())
    return list(zip(submission.hashes[rows].tolist(), locations, strict=True))


def _create_span(submission: Fingerprints, first: _Location, last: _Location) -> Span:
    file_path = submission.file_paths[first.file_index]
    return Span(file_path, first.first_line, last.last_line, first.start_offset, last.end_offset)


def _contains_midpoint(span: Span, other: Span) -> bool:
    midpoint = (other.start_offset + other.end_offset) // 2
    return span.file_path == other.file_path and span.start_offset <= midpoint < span.end_offset
