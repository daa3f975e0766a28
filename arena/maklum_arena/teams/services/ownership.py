"""Keeps `Bot.owner` of a team's bots on a current member, because bans, deletions and quotas apply to that account."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from maklum_arena.bots.services.entry_resolution import freeze_entry_names
from maklum_arena.bots.services.selection import refresh_playing_version
from maklum_arena.models import Bot, Membership, User


@transaction.atomic
def transfer_team_bots(user: User) -> None:
    """Call this before `user` is banned, deleted or unlinked from a roster row.

    Each team bot of `user` passes to a teammate or, if none has an active account, to an instructor or an admin.
    Only the bots of a team whose sole member is `user` stay with the account.
    """
    for bot in user.bots.exclude(team=None).order_by("pk"):
        if list(Membership.objects.filter(team=bot.team_id).values_list("user", flat=True)) == [user.pk]:
            continue
        members = _get_active_members().filter(course=bot.course_id).exclude(user=user)
        admins = User.objects.filter(is_staff=True, is_active=True).exclude(pk=user.pk)
        owner_id = (
            _get_first_user_id(members.filter(team=bot.team_id))
            or _get_first_user_id(members.filter(role=Membership.Role.INSTRUCTOR))
            or admins.order_by("pk").values_list("pk", flat=True).first()
        )
        _set_owner(bot, owner_id)


def transfer_bots_to_members(team_ids: Collection[int]) -> None:
    """Call this after the members of these teams changed. An emptied team's bots keep their owner."""
    is_owned_by_member = Exists(_get_active_members().filter(team=OuterRef("team"), user=OuterRef("owner")))
    for bot in Bot.objects.filter(~is_owned_by_member, team__in=team_ids).order_by("pk"):
        _set_owner(bot, _get_first_user_id(_get_active_members().filter(team=bot.team_id)))


def _get_active_members() -> QuerySet[Membership]:
    return Membership.objects.filter(dropped_at=None, user__is_active=True)


def _get_first_user_id(members: QuerySet[Membership]) -> int | None:
    return members.order_by("pk").values_list("user", flat=True).first()


def _set_owner(bot: Bot, owner_id: int | None) -> None:
    if owner_id:
        freeze_entry_names([bot.pk])
        Bot.objects.filter(pk=bot.pk).update(owner=owner_id)
        refresh_playing_version(bot.pk)
