"""API endpoints that create, edit, archive, copy and purge courses."""

from datetime import datetime

from ninja import Field, Query, Router, Schema, Status
from pydantic import AwareDatetime

from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.course_permissions import get_course_or_404, get_role, require_instructor
from maklum_arena.common.http import UserRequest
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.schemas import Json, PageOut, PageQuery, build_response_schemas, serialize_page
from maklum_arena.courses.forms import MAX_SHIFT_DAYS
from maklum_arena.courses.selectors import get_course_events, get_visible_courses
from maklum_arena.courses.services import management, purge
from maklum_arena.models import AuditEvent, Course

router = Router(auth=TOKEN, tags=["courses"])


class CourseChangesIn(Schema):
    name: str = ""
    time_zone: str = Field("UTC", description="Such as Asia/Bangkok. Late days are calendar days there.")
    max_team_size: int = Field(1, description="With 1, students cannot form teams.")
    teams_close_at: AwareDatetime | None = None
    free_late_days: int = 0


class CourseIn(CourseChangesIn):
    name: str


class CourseOut(Schema):
    slug: str
    name: str
    url: str
    role: str = Field(description="The caller's. Site staff have an instructor's rights in every course.")
    time_zone: str
    max_team_size: int
    teams_close_at: datetime | None
    free_late_days: int
    archived_at: datetime | None
    purged_at: datetime | None


class CourseCopyIn(Schema):
    name: str
    shift_days: int = Field(364, ge=0, le=MAX_SHIFT_DAYS, description="Added to each deadline.")


class PurgeIn(Schema):
    dry_run: bool = Field(False, description="Return the counts and delete nothing.")

    model_config = {"extra": "forbid"}  # A misspelled `dry_run` would delete the data.


class PurgeOut(Schema):
    dry_run: bool
    students: int
    submissions: int
    bots: int
    matches: int
    tournaments: int


class CourseEventOut(Schema):
    at: datetime
    action: str
    by: str | None
    target: str
    changes: Json
    reason: str


def _serialize_course(request: UserRequest, course: Course) -> Json:
    url = request.build_absolute_uri(course.get_absolute_url())
    return vars(course) | {"url": url, "role": get_role(request.user, course.pk)}


def _serialize_event(event: AuditEvent) -> Json:
    return vars(event) | {"by": event.actor and event.actor.username}


@router.get("courses", response=build_response_schemas(PageOut[CourseOut]))
def list_courses(request: UserRequest, query: Query[PageQuery]) -> Json:
    page = paginate_queryset(request, get_visible_courses(request.user), size=query.limit)
    return serialize_page(request, page, lambda course: _serialize_course(request, course))


@router.post("courses", response=build_response_schemas(CourseOut, 201))
def create_course(request: UserRequest, body: CourseIn) -> Status[Json]:
    return Status(201, _serialize_course(request, management.create_course(request.user, Course(**body.dict()))))


@router.get("courses/{slug}", response=build_response_schemas(CourseOut))
def get_course(request: UserRequest, slug: str) -> Json:
    return _serialize_course(request, get_course_or_404(request.user, slug))


@router.patch("courses/{slug}", response=build_response_schemas(CourseOut))
def update_course(request: UserRequest, slug: str, body: CourseChangesIn) -> Json:
    course = get_course_or_404(request.user, slug)
    return _serialize_course(request, management.update_course(request.user, course, **body.dict(exclude_unset=True)))


@router.post("courses/{slug}/archive", response=build_response_schemas(CourseOut))
def archive_course(request: UserRequest, slug: str) -> Json:
    return _serialize_course(request, management.archive_course(request.user, get_course_or_404(request.user, slug)))


@router.post("courses/{slug}/unarchive", response=build_response_schemas(CourseOut))
def unarchive_course(request: UserRequest, slug: str) -> Json:
    return _serialize_course(request, management.unarchive_course(request.user, get_course_or_404(request.user, slug)))


@router.post("courses/{slug}/copy", response=build_response_schemas(CourseOut, 201))
def copy_course(request: UserRequest, slug: str, body: CourseCopyIn) -> Status[Json]:
    course = management.copy_course(request.user, get_course_or_404(request.user, slug), body.name, body.shift_days)
    return Status(201, _serialize_course(request, course))


@router.post("courses/{slug}/purge", response=build_response_schemas(PurgeOut))
def purge_course(request: UserRequest, slug: str, body: PurgeIn, dry_run: bool = False) -> Json:
    """`dry_run` may also be a query parameter."""
    dry_run |= body.dry_run
    course = get_course_or_404(request.user, slug)
    require_instructor(request.user, course)
    effect = purge.count_purged_rows(course)
    if not dry_run:
        purge.purge_course(request.user, course)
    return effect._asdict() | {"dry_run": dry_run}


@router.get("courses/{slug}/audit", response=build_response_schemas(PageOut[CourseEventOut]))
def list_course_events(request: UserRequest, slug: str, query: Query[PageQuery]) -> Json:
    events = get_course_events(request.user, get_course_or_404(request.user, slug))
    return serialize_page(request, paginate_queryset(request, events, size=query.limit), _serialize_event)
