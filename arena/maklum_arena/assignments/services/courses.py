"""Copies and purges the assignments of a whole course. The caller checks permissions and records the audit event."""

from datetime import timedelta

from django.db import transaction

from maklum_arena.assignments.services.management import delete_student_data
from maklum_arena.assignments.services.validation import clean_deadline
from maklum_arena.models import Assignment, Check, Course, StarterCode


@transaction.atomic
def copy_assignments(source_course: Course, target_course: Course, shift_days: int = 0) -> list[Assignment]:
    """Copy each assignment with its checks and starter code, with new seeds and without its tournament.

    A deadline moves by `shift_days` calendar days, and keeps its local time in the target's time zone.
    """
    copies = []
    for assignment in source_course.assignments.order_by("pk"):
        related_rows: list[Check | StarterCode] = [
            *assignment.checks.all(),
            *StarterCode.objects.filter(assignment=assignment),
        ]
        local_deadline = assignment.deadline.astimezone(source_course.zone_info) + timedelta(days=shift_days)
        assignment.deadline = clean_deadline(local_deadline.replace(tzinfo=None), target_course)
        assignment.pk, assignment.course, assignment.tournament, assignment.released_at = (
            None,
            target_course,
            None,
            None,
        )
        assignment.draw_seeds()
        assignment.save(force_insert=True)
        for row in related_rows:
            row.pk = None
            row.assignment = assignment
            row.save(force_insert=True)
        copies.append(assignment)
    return copies


@transaction.atomic
def purge_submissions(course: Course) -> None:
    """Delete the submissions, results, extensions, overrides and matches. The assignments remain, for copying."""
    for assignment in course.assignments.select_for_update(no_key=True).order_by("pk"):
        delete_student_data(assignment)
