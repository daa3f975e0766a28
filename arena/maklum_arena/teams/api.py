"""API endpoints for a course's teams."""

from ninja import Field, Query, Router, Schema, Status

from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.course_permissions import get_course_or_404, is_course_staff
from maklum_arena.common.http import UserRequest
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.schemas import Json, PageOut, PageQuery, build_response_schemas, serialize_page
from maklum_arena.models import Membership, Team, User
from maklum_arena.teams import selectors
from maklum_arena.teams.services import formation, management

router = Router(auth=TOKEN, tags=["teams"])


class TeamQuery(PageQuery):
    search: str = Field("", max_length=200, pattern=r"^[^\x00]*$")


class TeamIn(Schema):
    name: str = Field(max_length=1000)


class TeamJoinIn(Schema):
    code: str = Field(max_length=100)


class TeamMemberOut(Schema):
    nickname: str
    id: int | None = Field(None, description="The roster row. This and the following fields are for course staff.")
    student_id: str | None = None
    name: str | None = None


class TeamOut(Schema):
    id: int
    name: str
    members: list[TeamMemberOut]
    is_own: bool
    code: str | None = Field(description="The join code, for the team's members and course staff.")
    bots: list[int] | None = Field(description="For the team's members and course staff.")


def _serialize_member(user: User, member: Membership) -> Json:
    identity = {"id": member.pk, "student_id": member.student_id, "name": member.name}
    return {"nickname": member.nickname, **(identity if is_course_staff(user, member.course_id) else {})}


def _serialize_team(user: User, team: Team) -> Json:
    """Load `team` with `selectors.get_teams`."""
    bot_ids = [bot.pk for bot in team.bots.all() if not bot.deleted_at]
    return {
        "id": team.pk,
        "name": team.name,
        "members": [_serialize_member(user, member) for member in team.current_members],  # type: ignore[attr-defined]
        "is_own": selectors.is_team_member(user, team),
        "code": selectors.get_visible_code(user, team),
        "bots": bot_ids if selectors.can_see_team_details(user, team) else None,
    }


def _load_team(request: UserRequest, slug: str, pk: int) -> Team:
    return selectors.get_team_or_404(get_course_or_404(request.user, slug), pk)


@router.get("courses/{slug}/teams", response=build_response_schemas(PageOut[TeamOut]))
def list_teams(request: UserRequest, slug: str, query: Query[TeamQuery]) -> Json:
    teams = selectors.search_teams(request.user, get_course_or_404(request.user, slug), query.search)
    page = paginate_queryset(request, teams.prefetch_related("bots"), "pk", query.limit)
    return serialize_page(request, page, lambda team: _serialize_team(request.user, team))


@router.post("courses/{slug}/teams", response=build_response_schemas(TeamOut, 201))
def create_team(request: UserRequest, slug: str, payload: TeamIn) -> Status[Json]:
    """A student becomes the first member. An instructor's team starts empty."""
    team = management.create_team(request.user, get_course_or_404(request.user, slug), payload.name)
    return Status(201, get_team(request, slug, team.pk))


@router.post("courses/{slug}/teams/join", response=build_response_schemas(TeamOut))
def join_team(request: UserRequest, slug: str, payload: TeamJoinIn) -> Json:
    team = formation.join_team(request.user, get_course_or_404(request.user, slug), payload.code)
    return get_team(request, slug, team.pk)


@router.post("courses/{slug}/teams/leave", response=build_response_schemas(None, 204))
def leave_team(request: UserRequest, slug: str) -> Status[None]:
    """The bots stay with the team."""
    formation.leave_team(request.user, get_course_or_404(request.user, slug))
    return Status(204, None)


@router.get("courses/{slug}/teams/{int:id}", response=build_response_schemas(TeamOut))
def get_team(request: UserRequest, slug: str, id: int) -> Json:
    return _serialize_team(request.user, _load_team(request, slug, id))


@router.patch("courses/{slug}/teams/{int:id}", response=build_response_schemas(TeamOut))
def rename_team(request: UserRequest, slug: str, id: int, payload: TeamIn) -> Json:
    management.rename_team(request.user, _load_team(request, slug, id), payload.name)
    return get_team(request, slug, id)


@router.delete("courses/{slug}/teams/{int:id}", response=build_response_schemas(None, 204))
def delete_team(request: UserRequest, slug: str, id: int) -> Status[None]:
    """Instructors only, for a team with no member and no bot."""
    management.delete_team(request.user, _load_team(request, slug, id))
    return Status(204, None)


@router.post("courses/{slug}/teams/{int:id}/code", response=build_response_schemas(TeamOut))
def replace_team_code(request: UserRequest, slug: str, id: int) -> Json:
    """The previous join code stops working."""
    management.replace_code(request.user, _load_team(request, slug, id))
    return get_team(request, slug, id)


@router.put("courses/{slug}/teams/{int:id}/members/{int:member}", response=build_response_schemas(TeamOut))
def add_team_member(request: UserRequest, slug: str, id: int, member: int) -> Json:
    """Instructors only. `member` is the id of a roster row, which leaves any other team."""
    management.add_member(request.user, _load_team(request, slug, id), member)
    return get_team(request, slug, id)


@router.delete("courses/{slug}/teams/{int:id}/members/{int:member}", response=build_response_schemas(TeamOut))
def remove_team_member(request: UserRequest, slug: str, id: int, member: int) -> Json:
    """Instructors only."""
    management.remove_member(request.user, _load_team(request, slug, id), member)
    return get_team(request, slug, id)
