"""Teams as one user may see them. A student sees only team names and nicknames, and the own team's code."""

from django.db.models import Prefetch, Q, QuerySet
from django.shortcuts import get_object_or_404

from maklum_arena.common.course_permissions import get_memberships, is_course_staff
from maklum_arena.models import Course, Membership, Team, TeamCode, User


def get_teams(course: Course) -> QuerySet[Team]:
    """Loads the members who are not dropped as `current_members`."""
    members = Prefetch("members", Membership.objects.filter(dropped_at=None).order_by("pk"), to_attr="current_members")
    return course.teams.select_related("code").prefetch_related(members)


def get_team_or_404(course: Course, pk: int) -> Team:
    return get_object_or_404(get_teams(course), pk=pk)


def search_teams(user: User, course: Course, text: str) -> QuerySet[Team]:
    if not text:
        return get_teams(course)
    team_ids = search_students(user, course, text).values("team")
    return get_teams(course).filter(Q(name__icontains=text) | Q(pk__in=team_ids))


def get_students(course: Course) -> QuerySet[Membership]:
    return course.memberships.filter(role=Membership.Role.STUDENT, dropped_at=None)


def search_students(user: User, course: Course, text: str) -> QuerySet[Membership]:
    """Only course staff search by name and student id, since a hit would link them to a nickname."""
    condition = Q(nickname__icontains=text)
    if is_course_staff(user, course.pk):
        condition |= Q(name__icontains=text) | Q(student_id__icontains=text)
    return get_students(course).filter(condition)


def is_team_member(user: User, team: Team) -> bool:
    membership = get_memberships(user).get(team.course_id)
    return membership is not None and membership.team_id == team.pk


def can_see_team_details(user: User, team: Team) -> bool:
    """Whether `user` sees the join code, the bots and the submissions of `team`."""
    return is_team_member(user, team) or is_course_staff(user, team.course_id)


def get_visible_code(user: User, team: Team) -> str | None:
    try:
        return team.code.value if can_see_team_details(user, team) else None
    except TeamCode.DoesNotExist:
        return None
