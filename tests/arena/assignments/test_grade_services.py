"""Regrades, overrides and releases."""

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from maklum_arena.assignments.selectors.grades import compute_grades
from maklum_arena.assignments.services.grades import (
    override_grade,
    regrade_assignment,
    release_grades,
    withdraw_release,
)
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.matches.selectors import get_visible_matches
from maklum_arena.models import AuditEvent, Match
from maklum_arena.tournaments.services.entries import enter_tournament
from maklum_arena.tournaments.services.timing import start_tournament
from tests.arena.assignments.factories import (
    create_assignment,
    create_submission,
    finish_grading,
    get_grade,
    read_source_file,
)
from tests.arena.bots.course_helpers import upload_ready_version
from tests.arena.tournaments.factories import create_test_tournament, finish_tournament


def count_visible_graded_matches(membership):
    return get_visible_matches(membership.user).filter(kind="graded").exclude(status="void").count()


def test_grade_goes_from_missing_to_pending_to_graded(course, student):
    assignment = create_assignment(course)
    assert (get_grade(assignment, student).status, get_grade(assignment, student).points) == ("missing", 0)

    submission = create_submission(assignment, student)
    assert (get_grade(assignment, student).status, get_grade(assignment, student).points) == ("pending", None)

    finish_grading(submission, [0.5, 0.5])
    grade = get_grade(assignment, student)
    assert (grade.status, grade.points, grade.scores, grade.submission) == ("graded", 4, [0.5, 0.5], submission)


def test_regrade_of_one_student_includes_equal_content_and_nothing_else(course, instructor, student, add_student):
    assignment = create_assignment(course)
    members = [student, add_student("copy"), add_student("other")]
    first = finish_grading(create_submission(assignment, student))
    finish_grading(create_submission(assignment, members[1], file=read_source_file(first.version)))
    finish_grading(create_submission(assignment, members[2]))
    old_match_id = get_grade(assignment, student).checks[0].match_id

    assert regrade_assignment(instructor, assignment, student) == 2

    assert [grade.status for grade in compute_grades(assignment, members).values()] == ["pending", "pending", "graded"]
    assert Match.objects.get(pk=old_match_id).status == "void"
    assert Match.objects.get(pk=get_grade(assignment, student).checks[0].match_id).seed == assignment.seed
    assert AuditEvent.objects.get(action="regrade").course == course


def test_regrade_repeats_a_failed_trial(course, instructor, student):
    assignment = create_assignment(course)
    submission = finish_grading(create_submission(assignment, student), fails_trial=True)
    assert (get_grade(assignment, student).points, get_grade(assignment, student).scores) == (0, [0, 0])

    regrade_assignment(instructor, assignment)

    assert get_grade(assignment, student).status == "pending"
    finish_grading(submission, [1, 1])
    assert get_grade(assignment, student).points == 10


def test_override_needs_a_reason_and_can_be_removed(course, instructor, student):
    assignment = create_assignment(course)
    for points, reason in (7, " "), (-1, "x"), (float("nan"), "x"), (7, "a\0b"):
        with pytest.raises(ServiceError):
            override_grade(instructor, assignment, student, points, reason)
    with pytest.raises(PermissionDenied):
        override_grade(student.user, assignment, student, 7, "Mine")

    override_grade(instructor, assignment, student, 7, "Oral exam")
    assert (get_grade(assignment, student).status, get_grade(assignment, student).points) == ("graded", 7)

    override_grade(instructor, assignment, student, None)
    assert get_grade(assignment, student).status == "missing"
    assert AuditEvent.objects.filter(action="override").count() == 2


def test_release_also_covers_later_submissions_and_regrades(course, instructor, student, add_student):
    assignment, classmate = create_assignment(course), add_student("bob")
    finish_grading(create_submission(assignment, student))
    assert count_visible_graded_matches(student) == 0

    release_grades(instructor, assignment)
    assert (count_visible_graded_matches(student), count_visible_graded_matches(classmate)) == (2, 0)

    finish_grading(create_submission(assignment, classmate))
    regrade_assignment(instructor, assignment, student)
    assert (count_visible_graded_matches(student), count_visible_graded_matches(classmate)) == (2, 2)

    withdraw_release(instructor, assignment)
    assert not get_visible_matches(student.user).filter(kind="graded").exists()


def test_tournament_points_follow_the_final_rank_and_take_no_late_penalty(course, instructor, student, add_student):
    members = [student, add_student("bob"), add_student("cat")]
    tournament = create_test_tournament(instructor, course=course)
    for member in members[:2]:
        enter_tournament(member.user, tournament, upload_ready_version(member.user, "entry", course).bot)
    policy = {"deadline": timezone.now(), "max_late_days": 1, "late_penalty_percent": 50}
    assignment = create_assignment(course, tournament=tournament, rank_points=[5], **policy)
    for member in members:
        finish_grading(create_submission(assignment, member), [1, 1])
    assert [get_grade(assignment, member).points for member in members] == [5, 5, 5]

    start_tournament(instructor, tournament)
    finish_tournament(tournament)

    grades = [get_grade(assignment, member) for member in members]
    assert {(grade.tournament_rank, grade.points) for grade in grades} == {(1, 10), (2, 5), (None, 5)}
    assert assignment.max_points == 15
