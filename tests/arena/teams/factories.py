"""Forms teams through the site's own services."""

from maklum_arena.models import TeamCode
from maklum_arena.teams.services.formation import form_team, join_team


def get_code(team):
    return TeamCode.objects.get(team=team).value


def form_test_team(course, name, founder, *others):
    team = form_team(founder, course, name)
    for user in others:
        join_team(user, course, get_code(team))
    return team


def get_member_users(team):
    return {member.user for member in team.members.all()}
