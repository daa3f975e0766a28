"""API endpoints for assignments and their starter code."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.http import HttpResponse
from django.utils.translation import gettext as _
from ninja import Field, File, Query, Router, Schema, Status, UploadedFile

from maklum_arena.assignments.downloads import build_starter_response
from maklum_arena.assignments.selectors.access import build_starts_predicate, get_assignment_or_404, list_assignments
from maklum_arena.assignments.selectors.grades import load_deadlines
from maklum_arena.assignments.selectors.problems import list_grading_problems
from maklum_arena.assignments.services import management
from maklum_arena.assignments.services.checks import CheckInput
from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.course_permissions import (
    get_course_or_404,
    get_memberships,
    require_course_staff,
    require_instructor,
)
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.http import UserRequest
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.schemas import (
    Json,
    PageOut,
    PageQuery,
    build_response_schemas,
    describe_file_response,
    serialize_page,
)
from maklum_arena.models import Assignment, Check, Course, StarterCode, Tournament

router = Router(auth=TOKEN, tags=["assignments"])


class CheckIn(Schema):
    opponent: int | str = Field(description="`house:NAME`, or the id of an instructor's version.")
    min_score: float = Field(description="A share of the pair points, from 0 to 1.")
    points: float


class CheckOut(CheckIn):
    opponent_name: str


class AssignmentPatch(Schema):
    """An omitted or null field keeps its value."""

    name: str | None = None
    deadline: datetime | None = Field(None, description="Without an offset, in the course's time zone.")
    checks: list[CheckIn] | None = None
    description: str | None = Field(None, description="Markdown.")
    rules: str | None = None
    clock: str | None = None
    pairs: int | None = None
    max_late_days: int | None = None
    late_penalty_percent: int | None = None
    tournament: str | None = Field(None, pattern=r"^[\w-]*$", description="A course tournament's slug; empty for none.")
    rank_points: list[float] | None = Field(None, description="The points for each place in `tournament`, best first.")


class AssignmentIn(AssignmentPatch):
    """An omitted or null field gets its default."""

    name: str
    deadline: datetime = Field(description="Without an offset, in the course's time zone.")
    checks: list[CheckIn]


class AssignmentOut(Schema):
    id: int
    course: str
    name: str
    description: str
    deadline: datetime
    own_deadline: datetime = Field(description="With the caller's extension.")
    rules: str
    clock: str
    pairs: int
    checks: list[CheckOut]
    max_points: float
    max_late_days: int
    late_penalty_percent: int
    tournament: str | None
    rank_points: list[float]
    starter: str | None = Field(description="The file name of the starter code.")
    released: bool
    seed: int | None = Field(description="Null for a student until the graded games are visible.")
    url: str


class ProblemOut(Schema):
    message: str
    cause: str
    submission_count: int
    url: str


def serialize_check(check: Check) -> Json:
    return {
        "opponent": check.opponent_key if check.opponent.is_house else check.opponent_id,
        "opponent_name": check.opponent_name,
        "min_score": check.min_score,
        "points": check.points,
    }


def _create_serializer(
    request: UserRequest, course: Course, assignments: list[Assignment]
) -> Callable[[Assignment], Json]:
    membership = get_memberships(request.user).get(course.pk)
    deadlines = load_deadlines(assignments, [membership]) if membership else {}
    filenames = dict(StarterCode.objects.filter(assignment__in=assignments).values_list("assignment", "filename"))
    slugs = dict(
        Tournament.objects.filter(pk__in=[item.tournament_id or 0 for item in assignments]).values_list("pk", "slug")
    )
    can_see_starts = build_starts_predicate(request.user)

    def serialize_assignment(assignment: Assignment) -> Json:
        return {
            "id": assignment.pk,
            "course": course.slug,
            "name": assignment.name,
            "description": assignment.description,
            "deadline": assignment.deadline,
            "own_deadline": deadlines[assignment.pk, membership.pk] if membership else assignment.deadline,
            "rules": assignment.rules,
            "clock": assignment.clock,
            "pairs": assignment.pairs,
            "checks": list(map(serialize_check, assignment.checks.all())),
            "max_points": assignment.max_points,
            "max_late_days": assignment.max_late_days,
            "late_penalty_percent": assignment.late_penalty_percent,
            "tournament": slugs.get(assignment.tournament_id or 0),
            "rank_points": assignment.rank_points,
            "starter": filenames.get(assignment.pk),
            "released": assignment.released_at is not None,
            "seed": assignment.seed if can_see_starts(assignment) else None,
            "url": request.build_absolute_uri(assignment.get_absolute_url()),
        }

    return serialize_assignment


def _parse_fields(course: Course, payload: AssignmentPatch) -> dict[str, Any]:
    fields = payload.model_dump(exclude={"checks"}, exclude_none=True)
    if payload.tournament is not None:
        fields["tournament"] = Tournament.objects.filter(course=course, slug=payload.tournament).first()
        if payload.tournament and not fields["tournament"]:
            raise ServiceError(_("This course has no such tournament."))
    return fields


def _parse_checks(checks: list[CheckIn]) -> list[CheckInput]:
    return [CheckInput(str(check.opponent), check.min_score, check.points) for check in checks]


@router.get("courses/{slug}/assignments", response=build_response_schemas(PageOut[AssignmentOut]))
def list_course_assignments(request: UserRequest, slug: str, query: Query[PageQuery]) -> Json:
    course = get_course_or_404(request.user, slug)
    page = paginate_queryset(request, list_assignments(course), "pk", query.limit)
    return serialize_page(request, page, _create_serializer(request, course, page.items))


@router.post("courses/{slug}/assignments", response=build_response_schemas(AssignmentOut, 201))
def create_assignment(request: UserRequest, slug: str, payload: AssignmentIn) -> Status[Json]:
    """Instructors only."""
    course = get_course_or_404(request.user, slug)
    fields, checks = _parse_fields(course, payload), _parse_checks(payload.checks)
    return Status(201, get_assignment(request, management.create_assignment(request.user, course, fields, checks).pk))


@router.get("assignments/{int:id}", response=build_response_schemas(AssignmentOut))
def get_assignment(request: UserRequest, id: int) -> Json:
    assignment = get_assignment_or_404(request.user, id)
    return _create_serializer(request, assignment.course, [assignment])(assignment)


@router.patch("assignments/{int:id}", response=build_response_schemas(AssignmentOut))
def update_assignment(request: UserRequest, id: int, payload: AssignmentPatch) -> Json:
    """Instructors only. A change of `rules`, `clock`, `pairs` or an opponent plays the affected matches again."""
    assignment = get_assignment_or_404(request.user, id)
    checks = None if payload.checks is None else _parse_checks(payload.checks)
    management.update_assignment(request.user, assignment, _parse_fields(assignment.course, payload), checks)
    return get_assignment(request, id)


@router.delete("assignments/{int:id}", response=build_response_schemas(None, 204))
def delete_assignment(request: UserRequest, id: int) -> Status[None]:
    """Instructors only. Also deletes its submissions, matches, extensions and overrides."""
    management.delete_assignment(request.user, get_assignment_or_404(request.user, id))
    return Status(204, None)


@router.get(
    "assignments/{int:id}/starter",
    response=build_response_schemas(None),
    openapi_extra=describe_file_response("application/octet-stream"),
)
def download_starter_code(request: UserRequest, id: int) -> HttpResponse:
    return build_starter_response(get_assignment_or_404(request.user, id))


@router.post("assignments/{int:id}/starter", response=build_response_schemas(AssignmentOut))
def upload_starter_code(request: UserRequest, id: int, file: File[UploadedFile]) -> Json:
    """Instructors only. `file` is a bot's source file or archive."""
    assignment = get_assignment_or_404(request.user, id)
    require_instructor(request.user, assignment.course)
    management.set_starter_code(request.user, assignment, management.read_starter_code(file))
    return get_assignment(request, id)


@router.delete("assignments/{int:id}/starter", response=build_response_schemas(None, 204))
def delete_starter_code(request: UserRequest, id: int) -> Status[None]:
    """Instructors only."""
    management.set_starter_code(request.user, get_assignment_or_404(request.user, id), None)
    return Status(204, None)


@router.get("assignments/{int:id}/problems", response=build_response_schemas(PageOut[ProblemOut]))
def list_problems(request: UserRequest, id: int) -> Json:
    """Course staff only. Why grades are stalled, and which opponents forfeited."""
    assignment = get_assignment_or_404(request.user, id)
    require_course_staff(request.user, assignment.course)
    problems = list_grading_problems(assignment)
    items = [problem._asdict() | {"url": request.build_absolute_uri(problem.url)} for problem in problems]
    return {"items": items, "next": None}
