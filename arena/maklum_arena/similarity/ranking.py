"""Ranks the pairs of an assignment by their code and their choices. It makes no query."""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from maklum_arena.models import SimilarPair, SubmissionDigest
from maklum_arena.similarity.digests import decode_hashes, encode_hashes, load_hashes
from maklum_sandbox.similarity import Code, compare_submissions
from maklum_sandbox.similarity.choices import Agreement, ChoiceIndex, Choices
from maklum_sandbox.similarity.comparison import MIN_SHARED_COUNT, compute_score
from maklum_sandbox.similarity.tokenizer import get_language_family

MAX_STORED_PAIRS = 1000


class Ranking(NamedTuple):
    pairs: list[SimilarPair]
    """Unsaved, and at most MAX_STORED_PAIRS."""
    pair_count: int
    mostly_common_count: int


def rank_pairs(
    current: Sequence[SubmissionDigest],
    earlier: Sequence[SubmissionDigest],
    starters: Sequence[Code],
    member_ids: Mapping[int | None, Set[int]],
) -> Ranking:
    """`member_ids` has the authors of each current submission, by its id. Two with a common author are no pair."""
    digests = [*current, *earlier]
    comparison = compare_submissions(list(map(load_hashes, digests)), starters, len(current))
    compared_counts = list(map(len, comparison.compared_hashes))
    choices = []
    for index, digest in enumerate(current):
        is_starter = not digest.error and compared_counts[index] + comparison.common_counts[index] < MIN_SHARED_COUNT
        choices.append(Choices(decode_hashes(digest.choices), digest.is_trivial_strategy or is_starter))
    choice_index = ChoiceIndex(choices)

    def measure_agreement(first: int, second: int) -> Agreement:
        # Another term played from other starts.
        return choice_index.measure_agreement(first, second) if second < len(current) else Agreement(0, 0)

    def score_code(first: int, second: int) -> float | None:
        left, right = digests[first], digests[second]
        if left.error or right.error or get_language_family(left.language) != get_language_family(right.language):
            return None
        shared_count = len(comparison.get_shared_hashes(first, second))
        return float(compute_score(shared_count, compared_counts[first], compared_counts[second]))

    def has_common_author(first: int, second: int) -> bool:
        first_ids, second_ids = (member_ids.get(digests[index].submission_id, set()) for index in (first, second))
        return not first_ids.isdisjoint(second_ids)

    high_agreements = {pair: measure_agreement(*pair).score for pair in choice_index.find_agreeing_pairs()}
    scores: dict[tuple[int, int], float | None] = {pair.indexes: pair.score for pair in comparison.pairs}
    scores |= {pair: score_code(*pair) for pair in high_agreements if pair not in scores}
    ranked_indexes = sorted(
        (pair for pair in scores if not has_common_author(*pair)),
        key=lambda pair: -(scores[pair] or 0) - (high_agreements.get(pair) or 0),
    )
    pairs = []
    for rank, (first, second) in enumerate(ranked_indexes[:MAX_STORED_PAIRS], 1):
        score, agreement = scores[first, second], measure_agreement(first, second)
        shared_hashes = comparison.get_shared_hashes(first, second)[: None if score else 0]
        pairs.append(
            SimilarPair(
                assignment_id=digests[first].assignment_id,
                rank=rank,
                first=digests[first],
                second=digests[second],
                score=score,
                shared_count=len(shared_hashes),
                shared_hashes=encode_hashes(shared_hashes),
                equal_choice_count=agreement.equal_count,
                position_count=agreement.position_count,
            )
        )
    mostly_common_count = sum(comparison.common_counts[index] > compared_counts[index] for index in range(len(current)))
    return Ranking(pairs, len(ranked_indexes), mostly_common_count)
