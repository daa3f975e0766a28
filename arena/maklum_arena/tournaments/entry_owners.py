"""Whom an entry belongs to, and which versions a tournament accepts."""

from typing import NamedTuple

from django.db.models import Q, QuerySet

from maklum_arena.models import Bot, Entry, Membership, Tournament, Version
from maklum_arena.models.constants import HOUSE


class EntryOwner(NamedTuple):
    """The unit that `entries_per_user` limits: the team if `team_id` is set, and otherwise the user."""

    tournament: Tournament
    user_id: int
    team_id: int | None

    def get_bots(self) -> QuerySet[Bot]:
        """The bots that this owner may enter."""
        bots = Bot.objects.filter(course=self.tournament.course_id, team=self.team_id)
        return bots if self.team_id else bots.filter(owner=self.user_id)

    def get_members(self) -> QuerySet[Membership]:
        members = Membership.objects.filter(course=self.tournament.course_id)
        return members.filter(team=self.team_id) if self.team_id else members.filter(user=self.user_id)

    def get_entries(self) -> QuerySet[Entry]:
        """Includes removed entries, and for a team those that its members made before they joined."""
        is_owned = Q(version__bot__team=None, version__bot__owner=self.user_id)
        if self.team_id:
            is_personal = Q(version__bot__team=None, version__bot__owner__in=self.get_members().values("user"))
            is_owned = is_personal | Q(version__bot__team=self.team_id)
        return Entry.all_objects.filter(is_owned, tournament=self.tournament)

    def get_active_entries(self) -> QuerySet[Entry]:
        return self.get_entries().filter(removed_at=None).select_related("version__bot")


def get_user_entry_owner(tournament: Tournament, user_id: int) -> EntryOwner:
    team_id = None
    if tournament.course_id:
        members = Membership.objects.filter(course=tournament.course_id, user=user_id)
        team_id = members.values_list("team", flat=True).first()
    return EntryOwner(tournament, user_id, team_id)


def get_bot_entry_owner(tournament: Tournament, bot: Bot) -> EntryOwner:
    if bot.team_id:
        return EntryOwner(tournament, bot.owner_id, bot.team_id)
    return get_user_entry_owner(tournament, bot.owner_id)


def get_accepted_versions(course_id: int | None) -> QuerySet[Version]:
    """The house bots, with the versions of the course or, if `course_id` is None, all public ones."""
    if course_id is None:
        return Version.objects.filter(bot__course=None)
    return Version.objects.filter(Q(bot__course=course_id) | Q(bot__owner__username=HOUSE))
