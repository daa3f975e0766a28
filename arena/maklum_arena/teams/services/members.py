"""The only writer of `Membership.team`. Its callers check permissions, the team size and the closing date."""

import secrets
from collections.abc import Collection, Mapping

from django.db import transaction
from django.db.models import Exists, OuterRef

from maklum_arena.bots.services.entry_resolution import freeze_course_entries
from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.course_permissions import require_active_course
from maklum_arena.models import AuditEvent, Bot, Course, Membership, Team, TeamCode, User
from maklum_arena.models.constants import MAX_NAME_LENGTH
from maklum_arena.teams.services.names import clean_team_name, set_team_name
from maklum_arena.teams.services.ownership import transfer_bots_to_members


def lock_course(course: Course) -> Course:
    """Serialize the changes to the teams of `course` until the transaction ends, and return it reloaded."""
    return Course.objects.select_for_update(no_key=True).get(pk=course.pk)


def lock_active_course(course: Course) -> None:
    require_active_course(lock_course(course))


@transaction.atomic
def assign_named_teams(course: Course, team_names: Mapping[Membership, str]) -> None:
    """Put each member in the team with that name, ignoring case, and create the missing teams. "" means no team.

    An emptied team that has bots is renamed and not reused, so that a class list cannot hand its work to others.
    """
    lock_active_course(course)
    names = {member: text and clean_team_name(text) for member, text in team_names.items()}
    teams = {team.name.casefold(): team for team in course.teams.all()}
    emptied_teams = set(course.teams.filter(Exists(Bot.objects.filter(team=OuterRef("pk"))), members=None))
    new_teams = []
    for name in filter(None, names.values()):
        team = teams.get(name.casefold())
        if team and team in emptied_teams:
            suffix = f" (#{team.pk})"
            set_team_name(team, team.name[: MAX_NAME_LENGTH - len(suffix)] + suffix)
        elif team:
            continue
        teams[name.casefold()] = Team.objects.create(course=course, name=name)
        new_teams.append(teams[name.casefold()].pk)
    replace_codes(new_teams)
    move_members(course, {member: teams[name.casefold()] if name else None for member, name in names.items()})


def move_member(actor: User, member: Membership, team: Team | None) -> None:
    """`move_members` for one member, with an audit event."""
    old_team_id = member.team_id
    move_members(member.course, {member: team})
    if member.team_id != old_team_id:
        changes = {"team": (old_team_id, member.team_id)}
        record_audit_event(AuditEvent.Action.EDIT, actor, member, changes, course=member.course)


def move_members(course: Course, teams: Mapping[Membership, Team | None]) -> None:
    """Requires the lock of `course`. A team that loses a member gets a new code, so that the member cannot return."""
    old_team_ids = dict(course.memberships.filter(pk__in=[member.pk for member in teams]).values_list("pk", "team"))
    for member, team in teams.items():
        member.team = team
    moved_members = [member for member in teams if member.team_id != old_team_ids[member.pk]]
    if not moved_members:
        return
    freeze_course_entries(course.pk)
    Membership.objects.bulk_update(moved_members, ["team"])
    source_team_ids = {team_id for member in moved_members if (team_id := old_team_ids[member.pk])}
    replace_codes(source_team_ids)
    transfer_bots_to_members(source_team_ids | {member.team_id for member in moved_members if member.team_id})


def replace_codes(team_ids: Collection[int]) -> None:
    codes = [TeamCode(team_id=team_id, value=secrets.token_hex(8)) for team_id in team_ids]
    TeamCode.objects.bulk_create(codes, update_conflicts=True, update_fields=["value"], unique_fields=["team"])
