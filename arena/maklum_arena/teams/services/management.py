"""What an instructor does to teams at any time. A team's members also rename it and replace its code."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from maklum_arena.bots.services.entry_resolution import replace_frozen_team_name
from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.course_permissions import Role, get_role, require_instructor, require_member
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import AuditEvent, Course, Membership, Team, User
from maklum_arena.teams.selectors import get_students, is_team_member
from maklum_arena.teams.services.formation import (
    add_team,
    form_team,
    is_team_used,
    lock_student,
    lock_team,
    remove_team,
)
from maklum_arena.teams.services.members import lock_active_course, move_member, replace_codes
from maklum_arena.teams.services.names import clean_unused_name, set_team_name


@transaction.atomic
def create_team(user: User, course: Course, name: str) -> Team:
    """An instructor's team starts empty. A student becomes the first member."""
    if not _is_instructor(user, course):
        return form_team(user, course, name)
    lock_active_course(course)
    return add_team(user, course, name)


@transaction.atomic
def rename_team(user: User, team: Team, name: str) -> None:
    """A name given by an instructor also replaces the frozen one in tournaments, so that an unsuitable one is gone."""
    old_name = _lock_editable_team(user, team).name
    set_team_name(team, clean_unused_name(team.course, name, team))
    record_audit_event(AuditEvent.Action.EDIT, user, team, {"name": (old_name, team.name)}, course=team.course)
    if _is_instructor(user, team.course):
        replace_frozen_team_name(user, team)


@transaction.atomic
def replace_code(user: User, team: Team) -> None:
    _lock_editable_team(user, team)
    replace_codes([team.pk])
    record_audit_event(AuditEvent.Action.EDIT, user, team, {"code_replaced": (False, True)}, course=team.course)


@transaction.atomic
def add_member(user: User, team: Team, member_id: int) -> None:
    """Move a student into `team`, from another one if need be. The course's team size does not apply."""
    _lock_managed_team(user, team)
    move_member(user, get_object_or_404(get_students(team.course), pk=member_id), team)


@transaction.atomic
def remove_member(user: User, team: Team, member_id: int) -> None:
    _lock_managed_team(user, team)
    move_member(user, get_object_or_404(Membership, team=team, pk=member_id), None)


@transaction.atomic
def delete_team(user: User, team: Team) -> None:
    _lock_managed_team(user, team)
    lock_team(team)
    for dropped_member in team.members.exclude(dropped_at=None):
        move_member(user, dropped_member, None)
    if is_team_used(team):
        raise ServiceError(_("%(name)s has members or bots, so it cannot be deleted.") % {"name": team})
    remove_team(user, team)


def _is_instructor(user: User, course: Course) -> bool:
    return get_role(user, course.pk) == Role.INSTRUCTOR


def _lock_managed_team(user: User, team: Team) -> Team:
    """Lock the course, and return `team` reloaded."""
    require_instructor(user, team.course)
    lock_active_course(team.course)
    return get_object_or_404(Team, pk=team.pk)


def _lock_editable_team(user: User, team: Team) -> Team:
    require_member(user, team.course)
    if _is_instructor(user, team.course):
        return _lock_managed_team(user, team)
    if not is_team_member(user, team) or lock_student(user, team.course).team_id != team.pk:
        raise PermissionDenied(_("Only the team's members and the course's instructors may do that."))
    return Team.objects.get(pk=team.pk)
