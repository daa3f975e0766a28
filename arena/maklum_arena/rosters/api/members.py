"""API endpoints for a course's members, their personal links and their invitations."""

from datetime import datetime
from typing import Literal

from django.http import HttpResponse
from ninja import Field, Query, Router, Schema, Status

from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.course_permissions import get_course_or_404, require_course_staff
from maklum_arena.common.http import UserRequest
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.public_urls import build_public_url
from maklum_arena.common.schemas import (
    Id,
    Json,
    PageOut,
    PageQuery,
    build_response_schemas,
    describe_file_response,
    serialize_page,
)
from maklum_arena.models import Membership
from maklum_arena.rosters.exports import export_roster
from maklum_arena.rosters.selectors import get_member_or_404, get_members, get_pending_invitations
from maklum_arena.rosters.services import claims, members
from maklum_arena.rosters.services.passwords import issue_student_password_path

router = Router(auth=TOKEN, tags=["rosters"])


class MemberIn(Schema):
    """An omitted field is unchanged."""

    student_id: str = ""
    name: str = ""
    email: str = ""
    section: str = ""
    role: Membership.Role = Membership.Role.STUDENT
    nickname: str = ""
    username: str = Field("", description="Site staff link this account at once; an instructor invites it.")


class MemberOut(Schema):
    id: int
    student_id: str
    name: str
    email: str
    section: str
    role: Membership.Role
    nickname: str
    team: str | None
    username: str | None
    invited_username: str | None
    is_invitation_declined: bool
    dropped_at: datetime | None


class SectionQuery(PageQuery):
    section: str = ""


class MemberQuery(SectionQuery):
    search: str = ""
    state: Literal["current", "unclaimed", "dropped"] = "current"


class MemberIdsIn(Schema):
    members: list[Id] = Field(max_length=10_000)


class NicknameIn(Schema):
    nickname: str


class AcceptanceIn(Schema):
    nickname: str = ""


class ClaimIn(AcceptanceIn):
    code: str


class ReissueIn(Schema):
    section: str = Field("", pattern="^[^\\x00]*$")
    member: Id | None = None


class ChangeCountOut(Schema):
    count: int


class PasswordLinkOut(Schema):
    url: str


class ClaimLinkOut(PasswordLinkOut):
    member: int
    student_id: str
    name: str
    email: str
    section: str
    code: str


class CourseInvitationOut(Schema):
    id: int
    course: str
    course_name: str
    role: Membership.Role


def _serialize_member(member: Membership) -> Json:
    return vars(member) | {
        "team": member.team and member.team.name,
        "username": member.user and member.user.username,
        "invited_username": member.invited_user and member.invited_user.username,
    }


def _serialize_invitation(member: Membership) -> Json:
    return {"id": member.pk, "course": member.course.slug, "course_name": member.course.name, "role": member.role}


@router.get("courses/{slug}/members", response=build_response_schemas(PageOut[MemberOut]))
def list_members(request: UserRequest, slug: str, query: Query[MemberQuery]) -> Json:
    """For instructors and assistants."""
    rows = get_members(request.user, get_course_or_404(request.user, slug), query.search, query.section, query.state)
    return serialize_page(request, paginate_queryset(request, rows, "pk", query.limit), _serialize_member)


@router.post("courses/{slug}/members", response=build_response_schemas(MemberOut, 201))
def add_member(request: UserRequest, slug: str, payload: MemberIn) -> Status[Json]:
    member = members.save_member(request.user, get_course_or_404(request.user, slug), None, payload.dict())
    return Status(201, _serialize_member(member))


@router.get(
    "courses/{slug}/roster.csv", response=build_response_schemas(None), openapi_extra=describe_file_response("text/csv")
)
def download_roster(request: UserRequest, slug: str) -> HttpResponse:
    return export_roster(request.user, get_course_or_404(request.user, slug))


@router.get("courses/{slug}/members/me", response=build_response_schemas(MemberOut))
def get_own_member(request: UserRequest, slug: str) -> Json:
    return _serialize_member(members.get_own_member_or_404(request.user, get_course_or_404(request.user, slug)))


@router.patch("courses/{slug}/members/me", response=build_response_schemas(MemberOut))
def change_nickname(request: UserRequest, slug: str, payload: NicknameIn) -> Json:
    course = get_course_or_404(request.user, slug)
    return _serialize_member(members.change_nickname(request.user, course, payload.nickname))


@router.post("courses/{slug}/members/drop", response=build_response_schemas(ChangeCountOut))
def drop_members(request: UserRequest, slug: str, payload: MemberIdsIn) -> Json:
    """A dropped member loses access and keeps all submissions."""
    course = get_course_or_404(request.user, slug)
    return {"count": members.set_dropped(request.user, course, payload.members, is_dropped=True)}


@router.post("courses/{slug}/members/restore", response=build_response_schemas(ChangeCountOut))
def restore_members(request: UserRequest, slug: str, payload: MemberIdsIn) -> Json:
    course = get_course_or_404(request.user, slug)
    return {"count": members.set_dropped(request.user, course, payload.members, is_dropped=False)}


@router.get("courses/{slug}/members/{int:id}", response=build_response_schemas(MemberOut))
def get_member(request: UserRequest, slug: str, id: int) -> Json:
    course = get_course_or_404(request.user, slug)
    require_course_staff(request.user, course)
    return _serialize_member(get_member_or_404(course, id))


@router.patch("courses/{slug}/members/{int:id}", response=build_response_schemas(MemberOut))
def edit_member(request: UserRequest, slug: str, id: int, payload: MemberIn) -> Json:
    course = get_course_or_404(request.user, slug)
    return _serialize_member(members.save_member(request.user, course, id, payload.dict(exclude_unset=True)))


@router.post("courses/{slug}/members/{int:id}/unlink", response=build_response_schemas(MemberOut))
def unlink_member(request: UserRequest, slug: str, id: int) -> Json:
    return _serialize_member(members.unlink_member(request.user, get_course_or_404(request.user, slug), id))


@router.post("courses/{slug}/members/{int:id}/password-link", response=build_response_schemas(PasswordLinkOut, 201))
def issue_password_link(request: UserRequest, slug: str, id: int) -> Status[Json]:
    """Only for a student whose account has no rights or data outside the course."""
    path = issue_student_password_path(request.user, get_course_or_404(request.user, slug), id)
    return Status(201, {"url": build_public_url(request, path)})


@router.get("courses/{slug}/claim-links", response=build_response_schemas(PageOut[ClaimLinkOut]))
def list_claim_links(request: UserRequest, slug: str, query: Query[SectionQuery]) -> Json:
    """The personal link of each unclaimed row. For instructors."""

    def serialize_link(member: Membership) -> Json:
        url = build_public_url(request, claims.get_claim_path(member))
        return vars(member) | {"member": member.pk, "code": claims.format_claim_code(member), "url": url}

    rows = claims.get_unclaimed_rows(request.user, get_course_or_404(request.user, slug), query.section)
    return serialize_page(request, paginate_queryset(request, rows, "pk", query.limit), serialize_link)


@router.post("courses/{slug}/claim-links/reissue", response=build_response_schemas(ChangeCountOut))
def reissue_claim_links(request: UserRequest, slug: str, payload: ReissueIn) -> Json:
    """Replace the unused links of one `member`, one `section` or the whole course."""
    course = get_course_or_404(request.user, slug)
    return {"count": claims.reissue_links(request.user, course, payload.section, payload.member)}


@router.post("claims", response=build_response_schemas(CourseInvitationOut))
def claim_row(request: UserRequest, payload: ClaimIn) -> Json:
    """Link the caller's account to the row whose personal code is `code`."""
    return _serialize_invitation(claims.claim_row(request.user, payload.code, payload.nickname))


@router.get("invitations", response=build_response_schemas(PageOut[CourseInvitationOut]))
def list_invitations(request: UserRequest, query: Query[PageQuery]) -> Json:
    page = paginate_queryset(request, get_pending_invitations(request.user), "pk", query.limit)
    return serialize_page(request, page, _serialize_invitation)


@router.post("invitations/{int:id}/accept", response=build_response_schemas(CourseInvitationOut))
def accept_invitation(request: UserRequest, id: int, payload: AcceptanceIn) -> Json:
    return _serialize_invitation(claims.accept_invitation(request.user, id, payload.nickname))


@router.post("invitations/{int:id}/decline", response=build_response_schemas(None, 204))
def decline_invitation(request: UserRequest, id: int) -> Status[None]:
    claims.decline_invitation(request.user, id)
    return Status(204, None)
