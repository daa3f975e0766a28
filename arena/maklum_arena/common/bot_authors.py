"""The roster rows behind course bots, which only course staff may read."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import Q

from maklum_arena.common.course_permissions import RequestUser, is_course_staff
from maklum_arena.models import Bot, Membership


def get_bot_authors(user: RequestUser, course_id: int | None, bots: Collection[Bot]) -> dict[int, list[Membership]]:
    """The owner or the team's current members for each of `bots`, by bot id. Empty unless `user` is course staff."""
    if not is_course_staff(user, course_id):
        return {}
    bots = [bot for bot in bots if bot.course_id == course_id]
    is_teammate = Q(team__in={bot.team_id for bot in bots if bot.team_id}, dropped_at=None)
    is_owner = Q(user__in={bot.owner_id for bot in bots if not bot.team_id})
    members_by_team, members_by_user = defaultdict(list), defaultdict(list)
    memberships = Membership.objects.filter(is_teammate | is_owner, course=course_id).select_related("user")
    for membership in memberships.order_by("pk"):
        members_by_user[membership.user_id].append(membership)
        if not membership.dropped_at:
            members_by_team[membership.team_id].append(membership)
    return {bot.pk: members_by_team[bot.team_id] if bot.team_id else members_by_user[bot.owner_id] for bot in bots}
