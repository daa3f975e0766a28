"""What a student does: form, join and leave a team, within the course's size and closing date."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.translation import gettext as _

from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.course_permissions import require_active_course, require_member
from maklum_arena.common.database import get_database_time
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import AuditEvent, Course, Membership, Team, User
from maklum_arena.teams.selectors import get_students, get_teams
from maklum_arena.teams.services.members import lock_course, move_member, replace_codes
from maklum_arena.teams.services.names import clean_unused_name


def get_closed_reason(course: Course) -> str | None:
    """Why students cannot change teams now, or None if they can."""
    if course.max_team_size < 2:
        return _("In this course, only instructors arrange teams.")
    if course.teams_close_at and course.teams_close_at < get_database_time():
        return _("The date for changing teams has passed. Ask an instructor.")
    return None


def lock_student(user: User, course: Course) -> Membership:
    """Lock `course`, require that students may change its teams, and return the current row of `user`."""
    require_member(user, course)
    member = get_students(lock_course(course)).filter(user=user).first()
    if member is None:
        raise PermissionDenied(_("Only the course's students may do that."))
    require_active_course(member.course)
    if reason := get_closed_reason(member.course):
        raise ServiceError(reason)
    user.clear_membership_cache()
    return member


@transaction.atomic
def form_team(user: User, course: Course, name: str) -> Team:
    """Create a team whose first member is `user`."""
    member = lock_student(user, course)
    _require_no_team(member)
    team = add_team(user, course, name)
    move_member(user, member, team)
    return team


def add_team(actor: User, course: Course, name: str) -> Team:
    """Requires the lock of `course`."""
    team = Team.objects.create(course=course, name=clean_unused_name(course, name))
    replace_codes([team.pk])
    record_audit_event(AuditEvent.Action.CREATE, actor, team, {"name": (None, team.name)}, course=course)
    return team


def find_team_by_code(course: Course, code: str) -> Team:
    """An emptied team accepts no code, since nobody is left to consent to sharing its work."""
    code = code.strip().lower()
    team = get_teams(course).filter(code__value=code).first() if code.isalnum() else None
    is_emptied = team and not team.members.filter(dropped_at=None).exists() and is_team_used(team)
    if team is None or is_emptied:
        raise ServiceError(_("No team has that join code. Ask a member for the current one."))
    return team


@transaction.atomic
def join_team(user: User, course: Course, code: str) -> Team:
    member = lock_student(user, course)
    team = find_team_by_code(course, code)
    if member.team_id != team.pk:
        _require_no_team(member)
        if team.members.filter(dropped_at=None).count() >= member.course.max_team_size:
            message = _("%(name)s is full: a team has at most %(max_size)d members.")
            raise ServiceError(message % {"name": team, "max_size": member.course.max_team_size})
        move_member(user, member, team)
    return team


@transaction.atomic
def leave_team(user: User, course: Course) -> None:
    """The bots stay with the team. A team that is left with no member and no bot is deleted."""
    member = lock_student(user, course)
    if (team := member.team) is None:
        raise ServiceError(_("You are not in a team."))
    lock_team(team)
    move_member(user, member, None)
    if not is_team_used(team):
        remove_team(user, team)


def lock_team(team: Team) -> None:
    """Call this before `is_team_used` decides a deletion. An upload holds the same lock while it creates a bot."""
    Team.objects.select_for_update().filter(pk=team.pk).exists()


def remove_team(actor: User, team: Team) -> None:
    """Requires the lock of the course."""
    record_audit_event(AuditEvent.Action.DELETE, actor, team, {"name": (team.name, None)}, course=team.course)
    team.delete()


def is_team_used(team: Team) -> bool:
    """Whether `team` has a bot or a member, deleted and dropped ones included."""
    return team.members.exists() or team.bots.exists()


def _require_no_team(member: Membership) -> None:
    if member.team:
        raise ServiceError(_("You are in the team %(name)s. Leave it first.") % {"name": member.team})
