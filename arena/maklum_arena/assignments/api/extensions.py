"""API endpoints for extensions, for course staff."""

from datetime import datetime

from django.db.models import Q
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Field, Query, Router, Schema, Status

from maklum_arena.assignments.selectors.access import get_assignment_or_404
from maklum_arena.assignments.services import extensions
from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.course_permissions import require_course_staff
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.http import UserRequest
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.schemas import Id, Json, PageOut, PageQuery, build_response_schemas, serialize_page
from maklum_arena.models import Assignment, Extension

router = Router(auth=TOKEN, tags=["assignments"])


class ExtensionIn(Schema):
    """Give one of `student_id`, `member` and `section`."""

    deadline: datetime = Field(description="Without an offset, in the course's time zone.")
    student_id: str = Field("", pattern=r"^[^\x00]*$")
    member: Id | None = None
    section: str = ""
    include_teammates: bool = True
    reason: str = Field("", description="Only course staff see it.")


class ExtensionOut(Schema):
    id: int
    member: int | None
    student_id: str | None
    section: str | None
    deadline: datetime
    reason: str


def _serialize_extension(extension: Extension) -> Json:
    return {
        "id": extension.pk,
        "member": extension.membership_id,
        "student_id": extension.membership.student_id if extension.membership else None,
        "section": extension.section or None,
        "deadline": extension.deadline,
        "reason": extension.reason,
    }


def _get_assignment_as_staff(request: UserRequest, assignment_id: int) -> Assignment:
    assignment = get_assignment_or_404(request.user, assignment_id)
    require_course_staff(request.user, assignment.course)
    return assignment


@router.get("assignments/{int:id}/extensions", response=build_response_schemas(PageOut[ExtensionOut]))
def list_extensions(request: UserRequest, id: int, query: Query[PageQuery]) -> Json:
    rows = _get_assignment_as_staff(request, id).extensions.select_related("membership")
    return serialize_page(request, paginate_queryset(request, rows, size=query.limit), _serialize_extension)


@router.post("assignments/{int:id}/extensions", response=build_response_schemas(ExtensionOut, 201))
def grant_extension(request: UserRequest, id: int, payload: ExtensionIn) -> Status[Json]:
    """Replaces an earlier extension of the same student or section."""
    assignment, membership = _get_assignment_as_staff(request, id), None
    if payload.student_id or payload.member:
        lookup = Q(pk=payload.member) if payload.member else Q(student_id=payload.student_id)
        if not (membership := assignment.course.memberships.filter(lookup).first()):
            raise ServiceError(_("That member is not a student of this course."))
    options = payload.model_dump(exclude={"student_id", "member"})
    granted = extensions.grant_extension(request.user, assignment, membership=membership, **options)
    return Status(201, _serialize_extension(granted[0]))


@router.delete("assignments/{int:id}/extensions/{int:extension_id}", response=build_response_schemas(None, 204))
def revoke_extension(request: UserRequest, id: int, extension_id: int) -> Status[None]:
    extension = get_object_or_404(_get_assignment_as_staff(request, id).extensions, pk=extension_id)
    extensions.revoke_extension(request.user, extension)
    return Status(204, None)
