"""Reads for the gradebook's pages and API."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from maklum_arena.assignments.selectors.access import get_assignment_or_404
from maklum_arena.assignments.selectors.grades import load_candidates
from maklum_arena.common.course_permissions import RequestUser, get_course_or_404, require_course_staff
from maklum_arena.common.submission_windows import compute_closing_time
from maklum_arena.models import Assignment, Course, Match, Membership, Result, Submission
from maklum_arena.rosters.selectors import get_members
from maklum_arena.tournaments.final_ranks import get_final_ranks


@dataclass(frozen=True)
class ReleasePreview:
    student_count: int
    pending_count: int
    unsubmitted_count: int
    open_count: int
    """The students who can still submit."""
    open_until: datetime | None
    """The latest time at which someone may still submit, or None if it has passed."""
    is_tournament_pending: bool


def get_staff_course(user: RequestUser, slug: str) -> Course:
    course = get_course_or_404(user, slug)
    require_course_staff(user, course)
    return course


def get_staff_assignment(user: RequestUser, assignment_id: int) -> Assignment:
    assignment = get_assignment_or_404(user, assignment_id)
    require_course_staff(user, assignment.course)
    return assignment


def get_students(course: Course) -> QuerySet[Membership]:
    """Claimed or not, but not dropped."""
    students = course.memberships.filter(role=Membership.Role.STUDENT, dropped_at=None)
    return students.select_related("team").order_by("pk")


def get_student_or_404(course: Course, membership_id: int) -> Membership:
    """A dropped student's grade stays readable."""
    return get_object_or_404(course.memberships, role=Membership.Role.STUDENT, pk=membership_id)


def search_students(user: RequestUser, course: Course, search: str, section: str) -> QuerySet[Membership]:
    """For course staff."""
    students = get_members(user, course, search, section).filter(role=Membership.Role.STUDENT)
    return students.select_related(None).select_related("team").defer("lms_fields")


def filter_pending(students: QuerySet[Membership], assignment: Assignment) -> QuerySet[Membership]:
    """Those without an override who have a submission, counted or not, whose grading is unfinished."""
    unfinished_statuses = Match.Status.QUEUED, Match.Status.RUNNING, Match.Status.VOID
    results = Result.objects.filter(match__in=Match.objects.filter(status__in=unfinished_statuses))
    submissions = assignment.submissions.filter(
        Q(state__in=[Submission.State.PENDING, Submission.State.BLOCKED]) | Q(pk__in=results.values("submission"))
    )
    return _exclude_overridden(students, assignment).filter(pk__in=submissions.values("members"))


def filter_unsubmitted(students: QuerySet[Membership], assignment: Assignment) -> QuerySet[Membership]:
    """Those with neither an override nor a submission that may count."""
    course, closes_at = assignment.course, compute_closing_time(assignment)
    links = Submission.members.through.objects.filter(submission__assignment=assignment)
    # Only these few students' grades depend on an extension.
    late_students = students.filter(pk__in=links.filter(submission__submitted_at__gt=closes_at).values("membership"))
    candidates = load_candidates(course, [assignment], list(late_students))
    too_late_ids = [member_id for (_assignment_id, member_id), entry in candidates.items() if entry.is_too_late]
    is_unsubmitted = Q(pk__in=too_late_ids) | ~Q(pk__in=links.values("membership"))
    return _exclude_overridden(students, assignment).filter(is_unsubmitted)


PROGRESS_FILTERS = {"pending": filter_pending, "unsubmitted": filter_unsubmitted}


def build_release_preview(assignment: Assignment) -> ReleasePreview:
    students = get_students(assignment.course)
    now, extensions = timezone.now(), assignment.extensions.all()
    closes_at = compute_closing_time(assignment, max((item.deadline for item in extensions), default=None))
    open_extensions = [item for item in extensions if compute_closing_time(assignment, item.deadline) > now]
    is_extended = Q(pk__in=[item.membership_id for item in open_extensions if item.membership_id])
    is_extended |= Q(section__in=[item.section for item in open_extensions if item.section])
    return ReleasePreview(
        student_count=students.count(),
        pending_count=filter_pending(students, assignment).count(),
        unsubmitted_count=filter_unsubmitted(students, assignment).count(),
        open_count=(students if compute_closing_time(assignment) > now else students.filter(is_extended)).count(),
        open_until=closes_at if closes_at > now else None,
        is_tournament_pending=is_tournament_pending(assignment),
    )


def is_tournament_pending(assignment: Assignment) -> bool:
    return assignment.tournament is not None and get_final_ranks(assignment.tournament) is None


def get_student_submissions(assignment: Assignment, membership: Membership) -> QuerySet[Submission]:
    submissions = membership.submissions.filter(assignment=assignment).select_related("version__bot", "submitter")
    return submissions.defer("version__manifest", "version__build_log")


def _exclude_overridden(students: QuerySet[Membership], assignment: Assignment) -> QuerySet[Membership]:
    return students.exclude(pk__in=assignment.overrides.values("membership"))
