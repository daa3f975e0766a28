"""Which submission counts: deadlines, late days, penalties, extensions and teams."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from maklum_arena.assignments.grading import count_late_days
from maklum_arena.assignments.selectors.grades import compute_course_grades, compute_grades
from maklum_arena.assignments.services.extensions import grant_extension, revoke_extension
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Assignment, Course, Membership
from tests.arena.assignments.factories import create_assignment, create_submission, finish_grading, get_grade

NEW_YORK = ZoneInfo("America/New_York")
DEADLINE = datetime(2026, 5, 1, 17, tzinfo=UTC)


def submit_at(assignment, membership, hours_late, scores):
    submitted_at = assignment.deadline + timedelta(hours=hours_late)
    return finish_grading(create_submission(assignment, membership, submitted_at=submitted_at), scores)


@pytest.mark.parametrize(
    ("deadline", "elapsed", "expected_days"),
    [
        ((2026, 6, 1, 23), timedelta(0), 0),
        ((2026, 6, 1, 23), timedelta(microseconds=1), 1),
        ((2026, 6, 1, 23), timedelta(hours=24), 1),
        ((2026, 6, 1, 23), timedelta(days=400, seconds=1), 401),
        # 8 March has 23 hours, and 1 November has 25.
        ((2026, 3, 7, 23), timedelta(hours=23), 1),
        ((2026, 3, 7, 23), timedelta(hours=23, seconds=1), 2),
        ((2026, 10, 31, 23), timedelta(hours=25), 1),
        ((2026, 10, 31, 23), timedelta(hours=25, seconds=1), 2),
        ((2026, 10, 31, 23), timedelta(hours=49), 2),
    ],
)
def test_late_days_are_calendar_days_in_the_course_zone(deadline, elapsed, expected_days):
    deadline = datetime(*deadline, tzinfo=NEW_YORK).astimezone(UTC)
    assert count_late_days(deadline + elapsed, deadline, NEW_YORK) == expected_days


def test_last_submission_on_time_counts_until_an_extension_covers_a_later_one(course, instructor, student):
    assignment = create_assignment(course, deadline=DEADLINE)
    submit_at(assignment, student, -2, [1, 1])
    last_on_time, late = submit_at(assignment, student, 0, [1, 0]), submit_at(assignment, student, 1, [0, 1])
    assert (get_grade(assignment, student).submission, get_grade(assignment, student).points) == (last_on_time, 4)

    (extension,) = grant_extension(instructor, assignment, DEADLINE + timedelta(hours=1), membership=student)
    assert (get_grade(assignment, student).submission, get_grade(assignment, student).points) == (late, 6)

    revoke_extension(instructor, extension)
    assert get_grade(assignment, student).submission == last_on_time


def test_late_submission_replaces_an_earlier_one_only_with_more_points(course, student):
    assignment = create_assignment(course, deadline=DEADLINE, max_late_days=3, late_penalty_percent=20)
    on_time = submit_at(assignment, student, -1, [0, 1])
    submit_at(assignment, student, 30, [1, 1])  # 10 points less 40% equal the 6 points on time.
    submit_at(assignment, student, 73, [1, 1])
    assert get_grade(assignment, student).submission == on_time

    late = submit_at(assignment, student, 1, [1, 1])
    grade = get_grade(assignment, student)
    assert (grade.submission, grade.late_days, grade.penalty, grade.points) == (late, 1, 2, 8)


def test_free_late_days_are_spent_in_the_order_of_the_deadlines(course, student):
    Course.objects.update(free_late_days=3)
    course.refresh_from_db()
    policy = {"max_late_days": 5, "late_penalty_percent": 60}
    third, second, first = (
        create_assignment(course, deadline=DEADLINE + timedelta(weeks=week), **policy) for week in (2, 1, 0)
    )
    for assignment in (third, second, first):
        submit_at(assignment, student, 30, [1, 1])

    grades = [get_grade(assignment, student) for assignment in (first, second, third)]
    assert [(grade.free_late_days, grade.points) for grade in grades] == [(2, 10), (1, 4), (0, 0)]
    assert [row[student.pk] for row in compute_course_grades(course, [student]).values()] == grades


def test_latest_of_the_student_and_section_extensions_applies(course, instructor, add_student):
    assignment = create_assignment(course, deadline=DEADLINE)
    members = [add_student(name, section=name[-1]) for name in ("ann1", "bob1", "cat2")]
    for days, target in (2, {"section": "1"}), (1, {"membership": members[0]}), (3, {"membership": members[1]}):
        grant_extension(instructor, assignment, DEADLINE + timedelta(days=days), **target)

    assert [(grade.deadline - DEADLINE).days for grade in compute_grades(assignment, members).values()] == [2, 3, 0]
    for days, target in (1, {"section": "9"}), (1, {}), (0, {"section": "1"}):
        with pytest.raises(ServiceError):
            grant_extension(instructor, assignment, DEADLINE + timedelta(days=days), **target)


def test_extension_covers_teammates_unless_excluded_and_never_shortens_theirs(course, instructor, add_student):
    assignment = create_assignment(course, deadline=DEADLINE)
    ann, bob = add_student("ann", team="Owls"), add_student("bob", team="Owls")
    submit_at(assignment, ann, 5, [1, 1])

    grant_extension(instructor, assignment, DEADLINE + timedelta(days=3), membership=ann, include_teammates=False)
    assert [grade.status for grade in compute_grades(assignment, [ann, bob]).values()] == ["graded", "missing"]

    grant_extension(instructor, assignment, DEADLINE + timedelta(days=1), membership=bob)
    assert [(grade.deadline - DEADLINE).days for grade in compute_grades(assignment, [ann, bob]).values()] == [3, 1]
    grant_extension(instructor, assignment, DEADLINE + timedelta(days=4), membership=bob)
    assert get_grade(assignment, ann).deadline == DEADLINE + timedelta(days=4)


def test_query_count_does_not_depend_on_the_number_of_students(course, add_student, django_assert_num_queries):
    Course.objects.update(free_late_days=3)
    assignments = [create_assignment(course, max_late_days=1) for _ in range(2)]
    for name in ("ann", "bob", "cat"):
        member = add_student(name)
        for assignment in assignments:
            submit_at(assignment, member, -1, [1, 1])
        loaded = Assignment.objects.select_related("course").get(pk=assignments[-1].pk)
        members = list(Membership.objects.all())
        with django_assert_num_queries(8):
            assert compute_grades(loaded, members)[member.pk].points == 10
