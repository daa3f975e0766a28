"""API endpoints for grades, their exports, regrades, overrides and release."""

from dataclasses import asdict
from datetime import datetime
from typing import Literal

from django.http import HttpResponse, StreamingHttpResponse
from ninja import Field, Query, Router, Schema

from maklum_arena.assignments.grading import Grade, GradeStatus
from maklum_arena.assignments.selectors.access import can_see_scores, can_see_starts, get_assignment_or_404
from maklum_arena.assignments.selectors.grades import compute_course_grades, compute_grades
from maklum_arena.assignments.services import grades as services
from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.course_permissions import is_course_staff
from maklum_arena.common.http import UserRequest
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.schemas import (
    Id,
    Json,
    PageOut,
    PageQuery,
    build_response_schemas,
    describe_file_response,
    serialize_page,
)
from maklum_arena.gradebook import selectors
from maklum_arena.gradebook.exports import ExportFormat, build_grades_response, sum_points
from maklum_arena.gradebook.selectors import get_staff_assignment, get_staff_course, get_student_or_404, get_students
from maklum_arena.gradebook.source_archive import build_sources_response
from maklum_arena.models import Assignment, Membership
from maklum_arena.models.assignments import MAX_POINTS
from maklum_arena.models.audit import MAX_REASON_LENGTH

router = Router(auth=TOKEN, tags=["grades"])

_CSV: Json = {"response": build_response_schemas(None), "openapi_extra": describe_file_response("text/csv")}


class StudentQuery(PageQuery):
    search: str = Field("", max_length=254)
    section: str = Field("", max_length=254)


class GradeQuery(StudentQuery):
    show: Literal["pending", "unsubmitted"] | None = None


class ExportQuery(Schema):
    format: ExportFormat = "plain"
    missing_as_zero: bool = Field(False, description="For Canvas and Moodle: 0, not a blank, without a submission.")


class RegradeIn(Schema):
    member_id: Id | None = Field(None, description="Default: every student.")

    model_config = {"extra": "forbid"}  # A misspelled field would regrade the whole class.


class OverrideIn(Schema):
    points: float = Field(ge=0, le=MAX_POINTS)
    reason: str = Field(max_length=MAX_REASON_LENGTH)


class StudentOut(Schema):
    member_id: int
    student_id: str
    name: str
    section: str


class GradeOut(StudentOut):
    """Before release, a student gets null for `points` and every field after it."""

    status: GradeStatus
    submission: int | None = Field(description="The one that counts.")
    deadline: datetime
    late_days: int
    passed: list[bool | None]
    points: float | None = Field(None, description="Null while pending.")
    scores: list[float | None] | None = Field(None, description="For each check, the share of the pair points.")
    matches: list[int | None] | None = Field(None, description="For each check, the graded match.")
    penalty: float | None = None
    tournament_points: float | None = None
    computed_points: float | None = Field(None, description="Without the override.")
    overridden: bool | None = None
    override_reason: str | None = Field(None, description="For course staff only.")


class AssignmentGradeOut(Schema):
    assignment: int
    status: GradeStatus
    points: float | None


class CourseGradesOut(StudentOut):
    grades: list[AssignmentGradeOut]
    total: float | None


class RegradeOut(Schema):
    submission_count: int


class ReleaseOut(Schema):
    released_at: datetime | None
    student_count: int
    pending_count: int
    unsubmitted_count: int
    open_count: int = Field(description="The students who can still submit.")
    open_until: datetime | None = Field(description="Null once nobody can submit any more.")
    is_tournament_pending: bool


@router.get("assignments/{int:assignment_id}/grades", response=build_response_schemas(PageOut[GradeOut]))
def list_grades(request: UserRequest, assignment_id: int, query: Query[GradeQuery]) -> Json:
    """A student gets only their own item."""
    assignment = get_assignment_or_404(request.user, assignment_id)
    if is_course_staff(request.user, assignment.course_id):
        students = selectors.search_students(request.user, assignment.course, query.search, query.section)
    else:
        students = get_students(assignment.course).filter(user=request.user)
    if query.show:
        students = selectors.PROGRESS_FILTERS[query.show](students, assignment)
    page = paginate_queryset(request, students, "pk", query.limit)
    grades = compute_grades(assignment, page.items)
    return serialize_page(request, page, lambda item: _serialize_grade(request, assignment, item, grades[item.pk]))


@router.get("courses/{slug}/grades", response=build_response_schemas(PageOut[CourseGradesOut]))
def list_course_grades(request: UserRequest, slug: str, query: Query[StudentQuery]) -> Json:
    course = get_staff_course(request.user, slug)
    students = selectors.search_students(request.user, course, query.search, query.section)
    page = paginate_queryset(request, students, "pk", query.limit)
    table = compute_course_grades(course, page.items)

    def serialize_row(student: Membership) -> Json:
        grades = {assignment.pk: column[student.pk] for assignment, column in table.items()}
        return _serialize_student(student) | {
            "grades": [{"assignment": pk, "status": item.status, "points": item.points} for pk, item in grades.items()],
            "total": sum_points([grade.points for grade in grades.values()]),
        }

    return serialize_page(request, page, serialize_row)


@router.get("assignments/{int:assignment_id}/grades.csv", **_CSV)
def export_grades(request: UserRequest, assignment_id: int, query: Query[ExportQuery]) -> HttpResponse:
    assignment = get_staff_assignment(request.user, assignment_id)
    return build_grades_response(assignment.course, assignment, query.format, missing_as_zero=query.missing_as_zero)


@router.get("courses/{slug}/grades.csv", **_CSV)
def export_course_grades(request: UserRequest, slug: str, query: Query[ExportQuery]) -> HttpResponse:
    course = get_staff_course(request.user, slug)
    return build_grades_response(course, None, query.format, missing_as_zero=query.missing_as_zero)


@router.get(
    "assignments/{int:assignment_id}/submissions.zip",
    response=build_response_schemas(None),
    openapi_extra=describe_file_response("application/zip"),
)
def download_sources(request: UserRequest, assignment_id: int) -> StreamingHttpResponse:
    return build_sources_response(get_staff_assignment(request.user, assignment_id))


@router.post("assignments/{int:assignment_id}/regrade", response=build_response_schemas(RegradeOut))
def regrade_submissions(request: UserRequest, assignment_id: int, payload: RegradeIn) -> Json:
    assignment = get_staff_assignment(request.user, assignment_id)
    student = get_student_or_404(assignment.course, payload.member_id) if payload.member_id else None
    return {"submission_count": services.regrade_assignment(request.user, assignment, student)}


@router.put("assignments/{int:assignment_id}/overrides/{int:member_id}", response=build_response_schemas(GradeOut))
def override_grade(request: UserRequest, assignment_id: int, member_id: int, payload: OverrideIn) -> Json:
    return _set_override(request, assignment_id, member_id, payload.points, payload.reason)


@router.delete("assignments/{int:assignment_id}/overrides/{int:member_id}", response=build_response_schemas(GradeOut))
def remove_override(request: UserRequest, assignment_id: int, member_id: int) -> Json:
    return _set_override(request, assignment_id, member_id, None, "")


@router.get("assignments/{int:assignment_id}/release", response=build_response_schemas(ReleaseOut))
def get_release(request: UserRequest, assignment_id: int) -> Json:
    """Whether the grades are released, and what is still pending."""
    assignment = get_staff_assignment(request.user, assignment_id)
    return {"released_at": assignment.released_at, **asdict(selectors.build_release_preview(assignment))}


@router.post("assignments/{int:assignment_id}/release", response=build_response_schemas(ReleaseOut))
def release_grades(request: UserRequest, assignment_id: int) -> Json:
    services.release_grades(request.user, get_assignment_or_404(request.user, assignment_id))
    return get_release(request, assignment_id)


@router.delete("assignments/{int:assignment_id}/release", response=build_response_schemas(ReleaseOut))
def withdraw_release(request: UserRequest, assignment_id: int) -> Json:
    services.withdraw_release(request.user, get_assignment_or_404(request.user, assignment_id))
    return get_release(request, assignment_id)


def _set_override(request: UserRequest, assignment_id: int, member_id: int, points: float | None, reason: str) -> Json:
    assignment = get_staff_assignment(request.user, assignment_id)
    student = get_student_or_404(assignment.course, member_id)
    services.override_grade(request.user, assignment, student, points, reason)
    return _serialize_grade(request, assignment, student, compute_grades(assignment, [student])[student.pk])


def _serialize_student(student: Membership) -> Json:
    return {"member_id": student.pk, "student_id": student.student_id, "name": student.name, "section": student.section}


def _serialize_grade(request: UserRequest, assignment: Assignment, student: Membership, grade: Grade) -> Json:
    data = _serialize_student(student) | {
        "status": grade.status,
        "submission": grade.submission and grade.submission.pk,
        "deadline": grade.deadline,
        "late_days": grade.late_days,
        "passed": [result.passed for result in grade.checks],
    }
    if can_see_scores(request.user, assignment):
        shows_starts = can_see_starts(request.user, assignment)  # No query for staff, who get many items.
        data |= {
            "points": grade.points,
            "scores": grade.scores,
            "matches": [result.match_id if shows_starts else None for result in grade.checks],
            "penalty": grade.penalty,
            "tournament_points": grade.tournament_points,
            "computed_points": grade.computed_points,
            "overridden": grade.override is not None,
        }
    if grade.override and is_course_staff(request.user, assignment.course_id):
        data["override_reason"] = grade.override.reason
    return data
