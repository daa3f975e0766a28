"""Validates and changes team names."""

from django.utils.translation import gettext as _

from maklum_arena.bots.services.ownership import STAFF_ALIAS, update_owner_aliases
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.validators import clean_name, get_name_keys
from maklum_arena.models import Course, Membership, Team
from maklum_arena.models.constants import DELETED_PREFIX, HOUSE


def clean_team_name(text: str) -> str:
    name = clean_name(text)
    if any(key in (HOUSE, STAFF_ALIAS) or key.startswith(DELETED_PREFIX) for key in get_name_keys(name)):
        raise ServiceError(_("The name %(name)s is reserved.") % {"name": name})
    return name


def clean_unused_name(course: Course, text: str, team: Team | None = None, member: Membership | None = None) -> str:
    """Reject a name that looks like that of another team or member, since results show both in one column."""
    name = clean_team_name(text)
    keys = get_name_keys(name)
    used_names = [
        *course.teams.exclude(pk__in=[team.pk] if team else []).values_list("name", flat=True),
        *course.memberships.exclude(pk__in=[member.pk] if member else []).values_list("nickname", flat=True),
    ]
    if any(not keys.isdisjoint(get_name_keys(used_name)) for used_name in used_names):
        raise ServiceError(_("A team or a nickname in this course already looks like %(name)s.") % {"name": name})
    return name


def set_team_name(team: Team, name: str) -> None:
    team.name = name
    team.save(update_fields=["name"])
    update_owner_aliases(team.course)
