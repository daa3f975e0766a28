"""Detects, with a few indexed queries, that an assignment's report is out of date."""

from typing import NamedTuple

from django.db.models import OuterRef, QuerySet, Subquery

from maklum_arena.models import Assignment, AuditEvent, Course, Job, Submission
from maklum_sandbox.similarity.fingerprints import FINGERPRINT_VERSION


class Revision(NamedTuple):
    fingerprint_version: int
    last_submission_id: int | None
    last_audit_event_id: int | None
    """Every staff action is audited: extensions, regrades, and changes of the roster and the starter code."""
    is_grading: bool

    def __str__(self) -> str:
        return ":".join(map(str, self))


def load_revisions(assignments: QuerySet[Assignment]) -> dict[int, Revision]:
    """By assignment id, in ascending order."""
    submissions = Submission.objects.filter(assignment=OuterRef("pk")).order_by("-pk").values("pk")
    events = AuditEvent.objects.filter(course=OuterRef("course")).order_by("-pk").values("pk")
    rows = list(assignments.order_by("pk").values_list("pk", Subquery(submissions[:1]), Subquery(events[:1])))
    if not rows:
        return {}
    # In this order, a submission that moves from its trial to its matches is seen in at least one state.
    pending_submissions = Submission.objects.filter(state=Submission.State.PENDING)
    grading_ids: set[int | None] = set(pending_submissions.values_list("assignment", flat=True).distinct())
    grading_ids.update(Job.objects.values_list("match__submission__assignment", flat=True).distinct())
    return {
        pk: Revision(FINGERPRINT_VERSION, submission_id, event_id, pk in grading_ids)
        for pk, submission_id, event_id in rows
    }


def list_earlier_terms(course: Course) -> list[int]:
    """The ids of the courses from which `course` was copied, directly or not."""
    course_ids: list[int] = []
    while course.previous_term and course.previous_term.pk not in course_ids:
        course = course.previous_term
        course_ids.append(course.pk)
    return course_ids


def list_later_terms(course: Course) -> set[int]:
    course_ids: set[int] = set()
    next_ids = {course.pk}
    while next_ids := set(Course.objects.filter(previous_term__in=next_ids).values_list("pk", flat=True)) - course_ids:
        course_ids |= next_ids
    return course_ids
