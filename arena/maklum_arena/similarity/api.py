"""API endpoints for copy detection, for course staff."""

from datetime import datetime
from functools import partial
from typing import Literal

from ninja import Field, Query, Router, Schema

from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.http import UserRequest
from maklum_arena.common.pagination import Page, paginate_queryset
from maklum_arena.common.schemas import Json, PageQuery, build_response_schemas, serialize_page
from maklum_arena.gradebook.selectors import get_staff_assignment
from maklum_arena.similarity import selectors
from maklum_arena.similarity.selectors import PairRow, PairSide

router = Router(auth=TOKEN, tags=["grades"])


class AuthorOut(Schema):
    member_id: int
    student_id: str
    name: str


class PairSideOut(Schema):
    """For a term that is purged or of which the caller is not staff, only `is_earlier_term` is set."""

    is_earlier_term: bool
    submission: int | None
    assignment: int | None
    language: str | None
    students: list[AuthorOut]


class SimilarPairOut(Schema):
    id: str
    rank: int
    submissions: list[PairSideOut]
    score: float | None = Field(description="Matching code, from 0 to 1. Null for two different languages.")
    shared_fingerprints: int
    agreement: float | None = Field(description="The share of equal choices in `positions`.")
    positions: int
    url: str


class SpanOut(Schema):
    file: str
    first_line: int
    last_line: int


class SimilarPairDetailOut(SimilarPairOut):
    regions: list[list[SpanOut | None]] = Field(description="In the order of `submissions`; null for a hidden side.")


class SimilarityOut(Schema):
    status: Literal["pending", "ready"] = Field(description="While pending, `items` is the previous result.")
    computed_at: datetime | None
    read_count: int
    submission_count: int
    earlier_count: int
    mostly_common_count: int
    skipped_submissions: list[int]
    truncated_submissions: list[int]
    pair_count: int
    items: list[SimilarPairOut]
    next: str | None


@router.get("assignments/{int:assignment_id}/similarity", response=build_response_schemas(SimilarityOut))
def list_similar_pairs(request: UserRequest, assignment_id: int, paging: Query[PageQuery]) -> Json:
    """Ranked pairs of counted submissions. A score is a reason to read the code, not a verdict."""
    assignment = get_staff_assignment(request.user, assignment_id)
    report, status = selectors.get_report(assignment)
    page = paginate_queryset(request, selectors.get_pairs(assignment), "rank", paging.limit)
    rows = Page(selectors.load_sides(request.user, page.items), page.next, page.first)
    return serialize_page(request, rows, partial(_serialize_pair, request)) | {
        "status": status,
        "computed_at": report.computed_at,
        "read_count": report.read_count,
        "submission_count": report.submission_count,
        "earlier_count": report.earlier_count,
        "mostly_common_count": report.mostly_common_count,
        "skipped_submissions": report.skipped_ids,
        "truncated_submissions": report.truncated_ids,
        "pair_count": report.pair_count,
    }


@router.get(
    "assignments/{int:assignment_id}/similarity/{int:first_id}-{int:second_id}",
    response=build_response_schemas(SimilarPairDetailOut),
)
def get_similar_pair(request: UserRequest, assignment_id: int, first_id: int, second_id: int) -> Json:
    """The last part of the path is the pair's `id`."""
    assignment = get_staff_assignment(request.user, assignment_id)
    row = selectors.get_pair_or_404(request.user, assignment, first_id, second_id)
    regions, codes = selectors.load_matching_code(row)
    serialized_regions = [
        [
            {"file": span.file_path, "first_line": span.first_line, "last_line": span.last_line} if code.files else None
            for span, code in zip(region.spans, codes, strict=True)
        ]
        for region in regions
    ]
    return _serialize_pair(request, row) | {"regions": serialized_regions}


def _serialize_pair(request: UserRequest, row: PairRow) -> Json:
    pair = row.pair
    return {
        "id": f"{pair.first_id}-{pair.second_id}",
        "rank": pair.rank,
        "submissions": list(map(_serialize_side, row.sides)),
        "score": pair.score and round(pair.score, 4),
        "shared_fingerprints": pair.shared_count,
        "agreement": pair.agreement and round(pair.agreement, 4),
        "positions": pair.position_count,
        "url": request.build_absolute_uri(pair.get_absolute_url()),
    }


def _serialize_side(side: PairSide) -> Json:
    return {
        "is_earlier_term": side.is_earlier_term,
        "submission": side.submission_id,
        "assignment": side.assignment_id,
        "language": side.language or None,
        "students": [{"member_id": item.pk, "student_id": item.student_id, "name": item.name} for item in side.members],
    }
