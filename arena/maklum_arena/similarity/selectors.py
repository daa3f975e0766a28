"""Reads a stored report for course staff. Another term's names and code need a staff role in that term too."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from maklum_arena.common.course_permissions import RequestUser, is_course_staff
from maklum_arena.models import Assignment, Membership, SimilarityReport, SimilarPair, Submission, SubmissionDigest
from maklum_arena.similarity.digests import decode_hashes, load_code
from maklum_arena.similarity.revisions import load_revisions
from maklum_sandbox.similarity import Code, Region, find_regions


@dataclass(frozen=True)
class PairSide:
    """Everything but `is_earlier_term` is empty if the term is purged, or if the user is not its staff."""

    is_earlier_term: bool
    digest_id: int | None = None
    submission_id: int | None = None
    assignment_id: int | None = None
    course_name: str = ""
    assignment_name: str = ""
    language: str = ""
    members: Sequence[Membership] = ()


class PairRow(NamedTuple):
    pair: SimilarPair
    sides: tuple[PairSide, PairSide]


class MatchingCode(NamedTuple):
    regions: list[Region]
    codes: list[Code]
    """Of the two sides. One that the user may not read has no files, and its spans repeat those of the first."""


def get_report(assignment: Assignment) -> tuple[SimilarityReport, Literal["pending", "ready"]]:
    """The report, unsaved if there is none yet, and whether it covers all submissions and their graded games."""
    report = SimilarityReport.objects.filter(pk=assignment.pk).first() or SimilarityReport(assignment=assignment)
    revision = load_revisions(Assignment.objects.filter(pk=assignment.pk)).get(assignment.pk)
    if assignment.course.purged_at or revision is None or revision.last_submission_id is None:
        return report, "ready"
    is_current = report.revision == str(revision) and not report.started_at and not revision.is_grading
    return report, "ready" if is_current else "pending"


def get_pairs(assignment: Assignment) -> QuerySet[SimilarPair]:
    return assignment.similar_pairs.defer("shared_hashes")


def get_pair_or_404(user: RequestUser, assignment: Assignment, first_id: int, second_id: int) -> PairRow:
    return load_sides(user, [get_object_or_404(assignment.similar_pairs, first=first_id, second=second_id)])[0]


def load_sides(user: RequestUser, pairs: Sequence[SimilarPair]) -> list[PairRow]:
    digests = SubmissionDigest.objects.filter(pk__in=[pk for pair in pairs for pk in (pair.first_id, pair.second_id)])
    rows = digests.exclude(submission=None).values(
        "pk",
        "submission",
        "assignment",
        "language",
        "assignment__name",
        "assignment__course",
        "assignment__course__name",
    )
    visible_rows = {row["pk"]: row for row in rows if is_course_staff(user, row["assignment__course"])}
    members = defaultdict(list)
    submission_ids = [row["submission"] for row in visible_rows.values()]
    links = Submission.members.through.objects.filter(submission__in=submission_ids).select_related("membership")
    for link in links.only("submission", "membership__student_id", "membership__name", "membership__email"):
        members[link.submission_id].append(link.membership)

    def build_side(pair: SimilarPair, digest_id: int) -> PairSide:
        if (row := visible_rows.get(digest_id)) is None:
            return PairSide(is_earlier_term=True)
        return PairSide(
            is_earlier_term=row["assignment"] != pair.assignment_id,
            digest_id=digest_id,
            submission_id=row["submission"],
            assignment_id=row["assignment"],
            course_name=row["assignment__course__name"],
            assignment_name=row["assignment__name"],
            language=row["language"],
            members=sorted(members[row["submission"]], key=lambda member: member.pk),
        )

    return [PairRow(pair, (build_side(pair, pair.first_id), build_side(pair, pair.second_id))) for pair in pairs]


def load_matching_code(row: PairRow) -> MatchingCode:
    digests = SubmissionDigest.objects.filter(error="").exclude(submission__version__upload="").defer("choices")
    digests_by_id = digests.in_bulk([side.digest_id for side in row.sides if side.digest_id])
    first, second = (
        load_code(digests_by_id[side.digest_id]) if side.digest_id in digests_by_id else None for side in row.sides
    )
    if first is None:
        return MatchingCode([], [])
    second_code, second_fingerprints = second or (Code("", {}), first[1])
    regions = find_regions(first[1], second_fingerprints, decode_hashes(row.pair.shared_hashes))
    return MatchingCode(regions, [first[0], second_code])
