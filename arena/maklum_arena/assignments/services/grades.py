"""Regrades, overrides and releases grades."""

from django.db import transaction
from django.utils.translation import gettext as _

from maklum_arena.assignments.services.scheduling import (
    discard_results,
    get_graded_audience,
    request_trial,
    schedule_pending_submissions,
)
from maklum_arena.assignments.services.validation import (
    clean_points,
    clean_reason,
    lock_active_assignment,
    require_student,
)
from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.course_permissions import require_course_staff, require_instructor
from maklum_arena.common.database import get_database_time
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import (
    Assignment,
    AuditEvent,
    GradeOverride,
    Match,
    Membership,
    Result,
    Submission,
    User,
    Version,
)


def regrade_assignment(user: User, assignment: Assignment, membership: Membership | None = None) -> int:
    """Play the submissions of `membership`, or everyone's, again on the same starts. Return their number.

    Submissions with equal content are included, since they must keep equal scores. Failed trials are repeated.
    """
    require_course_staff(user, assignment.course)
    with transaction.atomic():
        assignment = lock_active_assignment(assignment)
        submissions = assignment.submissions.all()
        if membership:
            require_student(assignment, membership)
            submissions = submissions.filter(
                version__sha256__in=submissions.filter(members=membership).values("version__sha256")
            )
        discard_results(Result.objects.filter(submission__in=submissions), "Regraded.")
        failed_submissions = submissions.filter(state__in=[Submission.State.FAILED, Submission.State.BLOCKED])
        for version in Version.objects.filter(pk__in=failed_submissions.values("version")).order_by("bot"):
            request_trial(assignment, version)
        submission_count = submissions.update(state=Submission.State.PENDING, failure=None)
        changes = {"assignment": (None, assignment.pk), "submissions": (None, submission_count)}
        record_audit_event(AuditEvent.Action.REGRADE, user, membership or assignment, changes, course=assignment.course)
    schedule_pending_submissions()
    return submission_count


@transaction.atomic
def override_grade(
    user: User, assignment: Assignment, membership: Membership, points: float | None, reason: str = ""
) -> None:
    """Replace the student's points, which needs a reason. With `points=None`, the computed points count again."""
    require_course_staff(user, assignment.course)
    assignment = lock_active_assignment(assignment)
    require_student(assignment, membership)
    reason = clean_reason(reason)
    overrides = assignment.overrides.filter(membership=membership)
    old_points = overrides.values_list("points", flat=True).first()
    if points is None and old_points is None:
        return
    overrides.delete()
    if points is not None:
        if not reason:
            raise ServiceError(_("Give a reason for the override."))
        points = clean_points(points)
        GradeOverride.objects.create(assignment=assignment, membership=membership, points=points, reason=reason)
    changes = {"assignment": (None, assignment.pk), "points": (old_points, points)}
    record_audit_event(AuditEvent.Action.OVERRIDE, user, membership, changes, reason, course=assignment.course)


def release_grades(user: User, assignment: Assignment) -> None:
    """Show students their scores, points and graded matches, and the seed. Idempotent."""
    _set_release(user, assignment, is_released=True)


def withdraw_release(user: User, assignment: Assignment) -> None:
    """Hide them again. Idempotent."""
    _set_release(user, assignment, is_released=False)


@transaction.atomic
def _set_release(user: User, assignment: Assignment, *, is_released: bool) -> None:
    require_instructor(user, assignment.course)
    assignment.released_at = lock_active_assignment(assignment).released_at
    if is_released == (assignment.released_at is not None):
        return
    assignment.released_at = get_database_time() if is_released else None
    assignment.save(update_fields=["released_at"])
    matches = Match.objects.filter(submission__assignment=assignment, kind=Match.Kind.GRADED)
    matches.update(audience=get_graded_audience(assignment), publication_index=None)
    changes = {"released": (not is_released, is_released)}
    record_audit_event(AuditEvent.Action.RELEASE, user, assignment, changes, course=assignment.course)
