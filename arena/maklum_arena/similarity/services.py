"""Keeps the stored reports up to date. The scheduler calls this, so that no request reads an untrusted source."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.utils import timezone

from maklum_arena.assignments.selectors.grades import compute_grades
from maklum_arena.models import (
    Assignment,
    Course,
    Match,
    Membership,
    Result,
    SimilarityReport,
    StarterCode,
    Submission,
    SubmissionDigest,
    Version,
)
from maklum_arena.similarity.digests import LARGE_FIELDS, decode_hashes, encode_hashes, fill_choices, fill_code
from maklum_arena.similarity.ranking import rank_pairs
from maklum_arena.similarity.revisions import Revision, list_earlier_terms, list_later_terms, load_revisions
from maklum_sandbox.similarity import read_code
from maklum_sandbox.similarity.fingerprints import FINGERPRINT_VERSION

REFRESH_DELAY = timedelta(minutes=1)
"""Between refreshes while grading needs the CPU, and after a refresh that failed."""

logger = logging.getLogger(__name__)


class _CoursePurgedError(Exception):
    pass


def refresh_reports() -> None:
    """Refresh every report that is out of date. Earlier terms come first, because later ones compare with them."""
    reports = SimilarityReport.objects.only("revision", "started_at", "computed_at").in_bulk()
    for assignment_id, revision in load_revisions(Assignment.objects.filter(course__purged_at=None)).items():
        if (report := reports.get(assignment_id)) and not _is_due(report, revision):
            continue
        try:
            if assignment := Assignment.objects.select_related("course").filter(pk=assignment_id).first():
                _refresh_report(assignment, revision)
        except _CoursePurgedError:
            continue
        except Exception:  # One assignment must not block the others.
            logger.exception("Copy detection failed for assignment %d, and will be retried.", assignment_id)


@transaction.atomic
def purge_similarity_data(course: Course) -> None:
    """Retain only the sorted hashes of each counted submission, linked to nobody, for later terms to compare with.

    Call this in the purge's transaction, which must lock the course's row, before any submission is deleted.
    """
    digests = SubmissionDigest.objects.filter(assignment__course=course)
    rows = digests.filter(fingerprint_version=FINGERPRINT_VERSION).values_list("assignment", "language", "hashes")
    # New rows in the order of their hashes, since the order of the old ids follows that of the submissions.
    retained = sorted((encode_hashes(np.unique(decode_hashes(blob))), pk, name) for pk, name, blob in rows if blob)
    digests.only("pk").delete()
    SimilarityReport.objects.filter(assignment__course=course).delete()
    SubmissionDigest.objects.bulk_create(
        SubmissionDigest(assignment_id=pk, language=name, hashes=hashes, fingerprint_version=FINGERPRINT_VERSION)
        for hashes, pk, name in retained
    )
    _invalidate_later_terms(course)


def _is_due(report: SimilarityReport, revision: Revision) -> bool:
    threshold = timezone.now() - REFRESH_DELAY
    if report.started_at:
        return report.started_at < threshold
    if revision.is_grading and report.computed_at:
        return report.computed_at < threshold
    return report.revision != str(revision)


def _invalidate_later_terms(course: Course) -> None:
    SimilarityReport.objects.filter(assignment__course__in=list_later_terms(course)).update(revision="")


@contextmanager
def _lock_course(course_id: int) -> Iterator[None]:
    """A transaction that cannot store personal data after a concurrent purge."""
    with transaction.atomic():
        if not Course.objects.select_for_update(no_key=True).filter(pk=course_id, purged_at=None).exists():
            raise _CoursePurgedError
        yield


def _refresh_report(assignment: Assignment, revision: Revision) -> None:
    with _lock_course(assignment.course_id):
        # The revision is stored first, so that an invalidation during this refresh causes another one.
        values = {"started_at": timezone.now(), "revision": str(revision), "read_count": 0}
        report = SimilarityReport.objects.update_or_create(assignment=assignment, defaults=values)[0]
    _refresh_digests(assignment)

    current = assignment.digests.order_by("submission")
    earlier = SubmissionDigest.objects.filter(
        assignment__course__in=list_earlier_terms(assignment.course), fingerprint_version=FINGERPRINT_VERSION, error=""
    ).order_by("pk")
    # Students carry the starter code of one assignment over to the next.
    starters = StarterCode.objects.filter(
        assignment__course=assignment.course_id, assignment__deadline__lte=assignment.deadline
    ).order_by("pk")
    inputs = (
        FINGERPRINT_VERSION,
        list(current.values_list("pk", "error", "match_ids")),
        list(earlier.values_list("pk", flat=True)),
        list(starters.values_list("manifest", flat=True)),
    )
    inputs_hash = hashlib.sha256(repr(inputs).encode()).hexdigest()
    reports = SimilarityReport.objects.filter(pk=assignment.pk)
    if inputs_hash != report.inputs_hash:
        current_digests = list(current.defer("locations", "files"))
        earlier_digests = list(earlier.defer("locations", "files", "choices")) if current_digests else []
        codes = [read_code(starter.load_source()) for starter in starters]
        ranking = rank_pairs(current_digests, earlier_digests, codes, _load_member_ids(assignment))
        with _lock_course(assignment.course_id):
            assignment.similar_pairs.all().delete()
            assignment.similar_pairs.bulk_create(ranking.pairs)
            reports.update(
                inputs_hash=inputs_hash,
                earlier_count=len(earlier_digests),
                pair_count=ranking.pair_count,
                mostly_common_count=ranking.mostly_common_count,
                skipped_ids=[digest.submission_id for digest in current_digests if digest.error],
                truncated_ids=[digest.submission_id for digest in current_digests if digest.is_truncated],
            )
            _invalidate_later_terms(assignment.course)
    reports.update(started_at=None, computed_at=timezone.now())


def _refresh_digests(assignment: Assignment) -> None:
    """Give each counted submission a current digest. Those of dropped students count: their code can be copied too."""
    grades = compute_grades(assignment, assignment.course.memberships.filter(role=Membership.Role.STUDENT)).values()
    version_ids = {grade.submission.pk: grade.submission.version_id for grade in grades if grade.submission}
    assignment.digests.exclude(submission__in=version_ids).only("pk").delete()
    digests = {digest.submission_id: digest for digest in assignment.digests.defer(*LARGE_FIELDS)}
    erased_ids = set(assignment.submissions.filter(version__upload="").values_list("pk", flat=True))
    match_ids = defaultdict(list)
    results = Result.objects.filter(submission__assignment=assignment, match__status=Match.Status.FINISHED)
    for submission_id, match_id in results.order_by("match").values_list("submission", "match"):
        match_ids[submission_id].append(match_id)

    reports = SimilarityReport.objects.filter(pk=assignment.pk)
    reports.update(submission_count=len(version_ids))
    for index, (submission_id, version_id) in enumerate(sorted(version_ids.items()), 1):
        digest = digests.get(submission_id) or SubmissionDigest(assignment=assignment, submission_id=submission_id)
        # A lost file can be restored, and the copy of an erased one must not remain.
        needs_code = digest.fingerprint_version != FINGERPRINT_VERSION or (submission_id in erased_ids) != (
            digest.error == SubmissionDigest.Error.NO_SOURCE
        )
        needs_choices = digest.match_ids != match_ids[submission_id]
        if needs_code:
            fill_code(digest, Version.objects.get(pk=version_id))
        if needs_choices:
            fill_choices(digest, match_ids[submission_id])
        if needs_code or needs_choices:
            with _lock_course(assignment.course_id):
                # A second scheduler may have created the row.
                digest.pk = assignment.digests.filter(submission=submission_id).values_list("pk", flat=True).first()
                digest.save()
                reports.update(read_count=index, started_at=timezone.now())
        digests.pop(submission_id, None)
    reports.update(read_count=len(version_ids))


def _load_member_ids(assignment: Assignment) -> dict[int | None, set[int]]:
    member_ids: dict[int | None, set[int]] = defaultdict(set)
    links = Submission.members.through.objects.filter(submission__assignment=assignment)
    for submission_id, membership_id in links.values_list("submission", "membership"):
        member_ids[submission_id].add(membership_id)
    return member_ids
