"""Looks up assignments and submissions for a user."""

from collections.abc import Callable

from django.core.exceptions import PermissionDenied
from django.db.models import Prefetch, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from maklum_arena.common.course_permissions import RequestUser, get_memberships, is_course_staff, require_member
from maklum_arena.common.submission_windows import list_withheld_assignment_ids
from maklum_arena.models import Assignment, Check, Course, StarterCode, Submission
from maklum_sandbox.intake import Source


def build_checks_prefetch() -> Prefetch[str]:
    checks = Check.objects.select_related("opponent__bot")
    return Prefetch("checks", checks.defer("opponent__manifest", "opponent__build_log", "opponent__failure"))


def list_assignments(course: Course) -> QuerySet[Assignment]:
    """In the order of their deadlines, with their checks."""
    return course.assignments.order_by("deadline", "pk").prefetch_related(build_checks_prefetch())


def list_open_assignments(user: RequestUser) -> QuerySet[Assignment]:
    """The assignments that accept a submission from `user`, which may be late."""
    assignments = Assignment.objects.filter(course__in=get_memberships(user), course__archived_at=None)
    return assignments.select_related("course").order_by("deadline", "pk")


def get_assignment_or_404(user: RequestUser, assignment_id: int) -> Assignment:
    assignments = Assignment.objects.select_related("course").prefetch_related(build_checks_prefetch())
    assignment = get_object_or_404(assignments, pk=assignment_id)
    require_member(user, assignment.course)
    return assignment


def get_submission_or_404(user: RequestUser, submission_id: int) -> Submission:
    """For its members and course staff."""
    submission = get_object_or_404(Submission.objects.select_related("version__bot", "submitter"), pk=submission_id)
    submission.assignment = get_assignment_or_404(user, submission.assignment_id)
    if not is_course_staff(user, submission.assignment.course_id) and not submission.members.filter(user=user.pk):
        raise PermissionDenied(_("Only this submission's authors and course staff may see it."))
    return submission


def can_see_scores(user: RequestUser, assignment: Assignment) -> bool:
    """Whether `user` may see the scores and points of the grades that they can read."""
    return assignment.released_at is not None or is_course_staff(user, assignment.course_id)


def build_starts_predicate(user: RequestUser) -> Callable[[Assignment], bool]:
    """Return a predicate: whether `user` may see an assignment's seed and graded matches. It makes no query."""
    withheld_ids = () if user.is_staff else list_withheld_assignment_ids(user)
    return lambda assignment: can_see_scores(user, assignment) and assignment.pk not in withheld_ids


def can_see_starts(user: RequestUser, assignment: Assignment) -> bool:
    return is_course_staff(user, assignment.course_id) or build_starts_predicate(user)(assignment)


def load_starter_source(assignment: Assignment) -> Source | None:
    starter_code = StarterCode.objects.filter(assignment=assignment).first()
    return starter_code.load_source() if starter_code else None
