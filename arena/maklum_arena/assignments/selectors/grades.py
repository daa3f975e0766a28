"""Loads grades. The number of queries does not depend on the number of students or submissions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q, prefetch_related_objects

from maklum_arena.assignments.grading import (
    Evaluation,
    Grade,
    MatchResult,
    compute_grade,
    evaluate_submission,
    select_candidates,
)
from maklum_arena.assignments.selectors.access import build_checks_prefetch, list_assignments
from maklum_arena.models import Assignment, Course, Extension, GradeOverride, Match, Membership, Result, Submission
from maklum_arena.tournaments.final_ranks import get_final_ranks

type GradeKey = tuple[int, int]
"""An assignment id and a membership id."""


class Candidates(NamedTuple):
    deadline: datetime
    submissions: dict[int, Submission]
    """See `select_candidates`."""
    is_too_late: bool
    """There are submissions, but none is a candidate."""


def compute_grades(assignment: Assignment, memberships: Iterable[Membership]) -> dict[int, Grade]:
    """By membership id. It checks no permission: see `can_see_scores`."""
    course, assignments = assignment.course, [assignment]
    if course.free_late_days and assignment.max_late_days:
        is_earlier = Q(deadline__lt=assignment.deadline) | Q(deadline=assignment.deadline, pk__lt=assignment.pk)
        assignments = [*list_assignments(course).filter(is_earlier, max_late_days__gt=0), assignment]
    prefetch_related_objects([assignment], build_checks_prefetch())
    return _compute_grade_table(course, assignments, list(memberships))[assignment.pk]


def compute_course_grades(course: Course, memberships: Iterable[Membership]) -> dict[Assignment, dict[int, Grade]]:
    """The grades of each assignment, in the order of their deadlines, by membership id."""
    assignments = list(list_assignments(course))
    grades = _compute_grade_table(course, assignments, list(memberships))
    return {assignment: grades[assignment.pk] for assignment in assignments}


def load_candidates(
    course: Course, assignments: Collection[Assignment], memberships: Collection[Membership]
) -> dict[GradeKey, Candidates]:
    # Filtered by assignment in Python, or SQLite would scan all submissions of a large class.
    links = Submission.members.through.objects.filter(membership__in=memberships)
    assignment_ids = {assignment.pk for assignment in assignments}
    rows = links.values_list("submission__assignment", "membership", "submission")
    submissions = Submission.objects.in_bulk({row[2] for row in rows if row[0] in assignment_ids})
    member_submissions = defaultdict(list)
    for assignment_id, membership_id, submission_id in rows:
        if submission := submissions.get(submission_id):
            member_submissions[assignment_id, membership_id].append(submission)
    deadlines, zone, candidates = load_deadlines(assignments, memberships), course.zone_info, {}
    for assignment in assignments:
        for membership in memberships:
            key = assignment.pk, membership.pk
            selected = select_candidates(member_submissions[key], deadlines[key], assignment.max_late_days, zone)
            candidates[key] = Candidates(deadlines[key], selected, bool(member_submissions[key]) and not selected)
    return candidates


def load_deadlines(
    assignments: Collection[Assignment], memberships: Collection[Membership]
) -> dict[GradeKey, datetime]:
    """The latest of the assignment's deadline, the section's extension and the student's."""
    extensions = Extension.objects.filter(
        Q(membership__in=memberships) | Q(membership=None), assignment__in=assignments
    )
    rows = extensions.values_list("assignment", "membership", "section", "deadline")
    extended = {(assignment_id, member_id or section): deadline for assignment_id, member_id, section, deadline in rows}
    return {
        (assignment.pk, membership.pk): max(
            assignment.deadline,
            extended.get((assignment.pk, membership.pk), assignment.deadline),
            extended.get((assignment.pk, membership.section), assignment.deadline),
        )
        for assignment in assignments
        for membership in memberships
    }


def evaluate_submissions(assignments: Iterable[Assignment], submissions: Iterable[Submission]) -> dict[int, Evaluation]:
    """By submission id. The checks of `assignments` must be prefetched."""
    checks = {assignment.pk: list(assignment.checks.all()) for assignment in assignments}
    submissions_by_id = {submission.pk: submission for submission in submissions}
    results: dict[int, dict[int, MatchResult]] = defaultdict(dict)
    rows = Result.objects.filter(submission__in=submissions_by_id).values_list(
        "submission", "opponent", "match", "practice_match", "score", "match__status"
    )
    for submission_id, opponent_id, match_id, practice_match_id, score, status in rows:
        score = score if status == Match.Status.FINISHED else None
        results[submission_id][opponent_id] = MatchResult(match_id, practice_match_id, score)
    return {
        pk: evaluate_submission(submission, checks[submission.assignment_id], results[pk])
        for pk, submission in submissions_by_id.items()
    }


def _compute_grade_table(
    course: Course, assignments: Sequence[Assignment], memberships: Sequence[Membership]
) -> dict[int, dict[int, Grade]]:
    """Free late days are spent in the order of `assignments`."""
    candidates = load_candidates(course, assignments, memberships)
    evaluations = evaluate_submissions(
        assignments, (submission for entry in candidates.values() for submission in entry.submissions.values())
    )
    overrides = {
        (override.assignment_id, override.membership_id): override
        for override in GradeOverride.objects.filter(assignment__in=assignments, membership__in=memberships)
    }
    free_late_days_left = {membership.pk: course.free_late_days for membership in memberships}
    grades: dict[int, dict[int, Grade]] = {}
    for assignment in assignments:
        checks = list(assignment.checks.all())
        final_ranks = get_final_ranks(assignment.tournament) if assignment.tournament else None
        ranks = final_ranks.ranks if final_ranks else {}
        grades[assignment.pk] = {}
        for membership in memberships:
            deadline, submissions, is_too_late = candidates[assignment.pk, membership.pk]
            grade = grades[assignment.pk][membership.pk] = compute_grade(
                assignment,
                checks,
                deadline,
                {late_days: evaluations[submission.pk] for late_days, submission in submissions.items()},
                is_too_late=is_too_late,
                free_late_days_left=free_late_days_left[membership.pk],
                tournament_rank=ranks.get(membership.pk),
                override=overrides.get((assignment.pk, membership.pk)),
            )
            free_late_days_left[membership.pk] -= grade.free_late_days
    return grades
