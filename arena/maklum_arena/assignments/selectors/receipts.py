"""Submissions and grades as one user may see them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import QuerySet, prefetch_related_objects

from maklum_arena.assignments.grading import CheckResult, GradeStatus, count_late_days
from maklum_arena.assignments.selectors.access import can_see_scores, can_see_starts, list_assignments
from maklum_arena.assignments.selectors.grades import compute_course_grades, compute_grades, evaluate_submissions
from maklum_arena.assignments.selectors.problems import list_grading_problems
from maklum_arena.common.course_permissions import RequestUser, get_memberships, is_course_staff
from maklum_arena.models import Assignment, Course, Membership, Submission


@dataclass(frozen=True, kw_only=True)
class Receipt:
    submission: Submission
    member: Membership
    """Whose deadline and grade the fields below refer to: the user if a member, or else the submitter."""
    deadline: datetime
    late_days: int
    is_too_late: bool
    is_counted: bool
    status: GradeStatus
    checks: tuple[CheckResult, ...]
    """Without scores and graded matches, if the user may not see them."""

    @property
    def passed_count(self) -> int:
        return sum(bool(result.passed) for result in self.checks)


def get_own_submissions(user: RequestUser, assignment: Assignment) -> QuerySet[Submission]:
    return assignment.submissions.filter(members__user=user.pk)


def build_receipts(user: RequestUser, assignment: Assignment, submissions: Sequence[Submission]) -> list[Receipt]:
    """`user` must be allowed to read `submissions`. Load `assignment` with `get_assignment_or_404`."""
    prefetch_related_objects(submissions, "members", "version__bot")

    def get_member(submission: Submission) -> Membership:
        members = submission.members.all()
        return min(members, key=lambda member: (member.user_id != user.pk, member.pk != submission.submitter_id))

    grades = compute_grades(assignment, set(map(get_member, submissions)))
    evaluations = evaluate_submissions([assignment], submissions)
    filter_results = build_result_filter(user, assignment)
    receipts = []
    for submission in submissions:
        member, evaluation = get_member(submission), evaluations[submission.pk]
        grade = grades[member.pk]
        late_days = count_late_days(submission.submitted_at, grade.deadline, assignment.course.zone_info)
        receipts.append(
            Receipt(
                submission=submission,
                member=member,
                deadline=grade.deadline,
                late_days=late_days,
                is_too_late=late_days > assignment.max_late_days,
                is_counted=grade.submission == submission,
                status=GradeStatus.PENDING if evaluation.points is None else GradeStatus.GRADED,
                checks=filter_results(evaluation.checks),
            )
        )
    return receipts


def build_result_filter(
    user: RequestUser, assignment: Assignment
) -> Callable[[Sequence[CheckResult]], tuple[CheckResult, ...]]:
    """Return a function that removes the scores and graded matches that `user` may not see."""
    shows_scores, shows_starts = can_see_scores(user, assignment), can_see_starts(user, assignment)
    return lambda results: tuple(
        result._replace(
            score=result.score if shows_scores else None, match_id=result.match_id if shows_starts else None
        )
        for result in results
    )


def build_assignment_list_context(user: RequestUser, course: Course) -> dict[str, Any]:
    """The context of `assignments/list.html`, which also needs that of `open_course_page`."""
    if is_course_staff(user, course.pk):
        assignments = list(list_assignments(course))
        problem_ids = {problem.assignment_id for problem in list_grading_problems(*assignments)}
        return {"assignment_rows": [(assignment, None) for assignment in assignments], "problem_ids": problem_ids}
    membership = get_memberships(user)[course.pk]
    rows = [(item, grades[membership.pk]) for item, grades in compute_course_grades(course, [membership]).items()]
    used_late_days = sum(grade.free_late_days for _assignment, grade in rows)
    return {"assignment_rows": rows, "free_late_days_left": course.free_late_days - used_late_days}
