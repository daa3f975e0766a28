"""Grades as CSV: plain, or as Canvas and Moodle import them. The roster import reads all three."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.utils.text import slugify

from maklum_arena.assignments.grading import Grade, GradeStatus
from maklum_arena.assignments.selectors.grades import compute_course_grades, compute_grades
from maklum_arena.common.csv_files import Cell, build_csv_response
from maklum_arena.gradebook.selectors import get_students
from maklum_arena.models import Assignment, Course, Membership

type ExportFormat = Literal["plain", "canvas", "moodle"]
type GradeTable = Mapping[Assignment, Mapping[int, Grade]]
type Rows = Iterator[Sequence[Cell]]

_PLAIN_HEADERS = "student_id", "name", "email", "section", "team", "member_id"
_GRADE_HEADERS = "status", "points", "max_points", "late_days", "penalty", "tournament_points", "overridden"
_CANVAS_OPTIONAL_HEADERS = "Integration ID", "Root Account"
_CANVAS_RESERVED_PATTERN = re.compile(r"(current|final|override)\s+(score|grade|points|status)", re.IGNORECASE)
"""Canvas takes a column with such a title for one of its own totals, and drops it."""
_MOODLE_HEADERS = "First name", "Last name", "ID number", "Email address"


def build_grades_response(
    course: Course, assignment: Assignment | None, export_format: ExportFormat, *, missing_as_zero: bool = False
) -> HttpResponse:
    """Export `assignment`, or every assignment if it is None. It checks no permission."""
    all_students = get_students(course)
    students = list(select_moodle_students(all_students)[1] if export_format == "moodle" else all_students)
    table = (
        {assignment: compute_grades(assignment, students)} if assignment else compute_course_grades(course, students)
    )
    match export_format:
        case "canvas":
            rows = _build_canvas_rows(students, table, missing_as_zero)
        case "moodle":
            rows = _build_moodle_rows(students, table, missing_as_zero)
        case "plain":
            rows = _build_detail_rows(students, assignment, table) if assignment else _build_plain_rows(students, table)
    response = build_csv_response(rows, f"{build_file_stem(course, assignment)}-{export_format}.csv")
    response["Omitted-Students"] = all_students.count() - len(students)
    return response


def build_file_stem(course: Course, assignment: Assignment | None) -> str:
    return f"{course.slug}-{slugify(assignment.name) or assignment.pk}" if assignment else course.slug


def select_moodle_students(students: QuerySet[Membership]) -> tuple[str, QuerySet[Membership]]:
    """Return the column on which Moodle should match users, and the students that it can find by that column.

    One unknown user aborts Moodle's import. So if the roster came from Moodle, students added otherwise are omitted.
    """
    if students.filter(lms_fields__has_any_keys=_MOODLE_HEADERS).exists():
        conditions = {header: Q(lms_fields__has_key=header) for header in ("ID number", "Email address")}
    else:
        conditions = {"ID number": ~Q(student_id=""), "Email address": ~Q(email="")}
    column = max(conditions, key=lambda header: students.filter(conditions[header]).count())
    return column, students.filter(conditions[column])


def _build_detail_rows(students: Sequence[Membership], assignment: Assignment, table: GradeTable) -> Rows:
    score_headers = (f"score_{number}" for number in range(1, len(assignment.checks.all()) + 1))
    yield [*_PLAIN_HEADERS, *_GRADE_HEADERS, "submitted_at", "submission_id", *score_headers]
    max_points = assignment.max_points
    for student in students:
        grade = table[assignment][student.pk]
        submission, is_pending = grade.submission, grade.computed_points is None
        yield [
            *_get_plain_identity(student),
            grade.status,
            grade.points,
            max_points,
            *([None] * 3 if is_pending else [grade.late_days, grade.penalty, grade.tournament_points]),
            int(grade.override is not None),
            submission.submitted_at.astimezone(assignment.course.zone_info).isoformat() if submission else None,
            submission.pk if submission else None,
            *(None if is_pending else score for score in grade.scores),
        ]


def _build_plain_rows(students: Sequence[Membership], table: GradeTable) -> Rows:
    # The prefix keeps an assignment named "Team" from being imported as a roster column.
    titles = _make_unique((f"points: {assignment.name}" for assignment in table), ())
    yield [*_PLAIN_HEADERS, *titles, "total"]
    for student in students:
        points = [grades[student.pk].points for grades in table.values()]
        yield [*_get_plain_identity(student), *points, sum_points(points)]


def sum_points(points: Sequence[float | None]) -> float | None:
    """None if any grade is pending."""
    return None if None in points else round(sum(filter(None, points)), 2)


def _build_canvas_rows(students: Sequence[Membership], table: GradeTable, missing_as_zero: bool) -> Rows:
    optional_headers = [name for name in _CANVAS_OPTIONAL_HEADERS if any(name in item.lms_fields for item in students)]
    headers = ["Student", "ID", "SIS User ID", "SIS Login ID", *optional_headers, "Section"]
    titles = (_CANVAS_RESERVED_PATTERN.sub(r"\1-\2", assignment.name) for assignment in table)
    yield [*headers, *_make_unique(titles, headers)]
    yield ["Points Possible", *[None] * (len(headers) - 1), *(assignment.max_points for assignment in table)]
    for student in students:
        # `ID` has no default: Canvas matches on it first, so any value of ours could name another student.
        defaults = {"Student": student.name, "SIS User ID": student.student_id, "SIS Login ID": student.email}
        identity = defaults | student.lms_fields | {"Section": student.section}
        yield [*map(identity.get, headers), *_list_lms_points(student, table, missing_as_zero)]


def _build_moodle_rows(students: Sequence[Membership], table: GradeTable, missing_as_zero: bool) -> Rows:
    yield [*_MOODLE_HEADERS, *_make_unique((assignment.name for assignment in table), _MOODLE_HEADERS)]
    for student in students:
        yield [*_get_moodle_identity(student).values(), *_list_lms_points(student, table, missing_as_zero)]


def _get_plain_identity(student: Membership) -> list[Cell]:
    team_name = student.team.name if student.team else ""
    return [student.student_id, student.name, student.email, student.section, team_name, student.pk]


def _get_moodle_identity(student: Membership) -> dict[str, str]:
    if any(header in student.lms_fields for header in _MOODLE_HEADERS):
        return {header: student.lms_fields.get(header, "") for header in _MOODLE_HEADERS}
    first_name, _separator, last_name = student.name.partition(" ")
    return dict(zip(_MOODLE_HEADERS, (first_name, last_name, student.student_id, student.email), strict=True))


def _list_lms_points(student: Membership, table: GradeTable, missing_as_zero: bool) -> Iterator[float | None]:
    for grades in table.values():
        grade = grades[student.pk]
        has_no_grade = grade.status == GradeStatus.MISSING and not grade.points and not missing_as_zero
        yield None if has_no_grade else grade.points


def _make_unique(titles: Iterable[str], reserved_titles: Iterable[str]) -> Iterator[str]:
    used_titles = set(map(str.casefold, reserved_titles))
    for title in titles:
        yield claim_unique_name(title, used_titles)


def claim_unique_name(name: str, used_names: set[str]) -> str:
    """Return `name`, with a numeric suffix if it is in `used_names` ignoring case, and add the result to that set."""
    unique_name, number = name, 1
    while unique_name.casefold() in used_names:
        number += 1
        unique_name = f"{name}~{number}"
    used_names.add(unique_name.casefold())
    return unique_name
