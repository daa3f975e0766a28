"""The preconditions for adding or changing an entry. Each function raises `ServiceError` with the cause."""

import secrets

from django.db.models import Q
from django.utils.translation import gettext as _

from maklum_arena.bots.services.entry_resolution import is_past_deadline
from maklum_arena.bots.services.management import require_playable
from maklum_arena.bots.services.selection_log import resolve_selections, resolve_trial_statuses
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.permissions import can_see_bot
from maklum_arena.models import Bot, Entry, Tournament, User, Version
from maklum_arena.models.constants import HOUSE, TrialStatus
from maklum_arena.tournaments.entry_owners import EntryOwner


def require_open(tournament: Tournament) -> None:
    if is_past_deadline(tournament):
        raise ServiceError(_("Entries have closed."))


def require_accepted_bot(tournament: Tournament, bot: Bot) -> None:
    if bot.course_id != tournament.course_id and bot.owner.username != HOUSE:
        if bot.course_id:
            raise ServiceError(_("A course's bot can enter only that course's tournaments."))
        raise ServiceError(_("Only bots that were uploaded in this course, and house bots, can enter."))


def require_team_bot(owner: EntryOwner, bot: Bot) -> None:
    if owner.team_id != bot.team_id:
        raise ServiceError(_("A member of a team enters with the team's bots. Upload %(name)s again.") % {"name": bot})


def require_not_removed(owner: EntryOwner, bot: Bot) -> None:
    """A removal applies to the owner, and to the members of a team, because they could upload the code again."""
    removed_entries = Entry.all_objects.filter(
        Q(pk__in=owner.get_entries()) | Q(members__in=owner.get_members()),
        tournament=owner.tournament,
        removed_at__isnull=False,
    )
    if removed_entries.exists() and not owner.get_active_entries().filter(version__bot=bot).exists():
        raise ServiceError(_("Staff removed your entry. You cannot enter again until they reinstate it."))


def require_join_code(tournament: Tournament, code: str) -> None:
    if not secrets.compare_digest(code.strip().lower().encode(), tournament.join_code.encode()):
        raise ServiceError(_("That is not the join code. Ask the organiser for it."))


def require_capacity(tournament: Tournament, added_count: int) -> None:
    if tournament.entries.count() + added_count > tournament.pairing_system.max_entrants:
        raise ServiceError(
            _("This format takes at most %(limit)s entrants.") % {"limit": tournament.pairing_system.max_entrants}
        )


def require_not_failed(tournament: Tournament, versions: list[Version]) -> None:
    """Reject a version that failed its trial on the tournament's ruleset, although it may have passed on another."""
    statuses = resolve_trial_statuses(versions, None, tournament.ruleset)
    for version in versions:
        if statuses[version.pk] == TrialStatus.FAILED:
            message = _("%(version)s failed its trial on this tournament's ruleset, %(rules)s.")
            raise ServiceError(message % {"version": version, "rules": tournament.rules})


def load_enterable_version(tournament: Tournament, bot: Bot, version: Version | None) -> Version:
    if version:
        version_id: int | None = version.pk
    else:
        selection = resolve_selections([bot.pk], None, tournament.ruleset)[bot.pk]
        version_id = selection.version_id or selection.pending_version_id
    if version_id is None:
        raise ServiceError(_("%(name)s has no version that can play.") % {"name": bot})
    version = Version.objects.select_related("bot__owner").get(pk=version_id)
    if version.bot_id != bot.pk:
        raise ServiceError(
            _("Version %(version_id)d does not belong to the bot %(bot)s.") % {"version_id": version.pk, "bot": bot}
        )
    if version.status != Version.Status.PENDING or version.bot.deleted_at or version.bot.owner.banned_at:
        require_playable(version)
    require_not_failed(tournament, [version])
    return version


def load_visible_versions(user: User, version_ids: list[int]) -> list[Version]:
    """A version that `user` may not see gets the same error as one that does not exist."""
    versions = Version.objects.select_related("bot__owner").in_bulk(version_ids)
    for pk in sorted(version_ids):
        if pk not in versions or not can_see_bot(user, versions[pk].bot):
            raise ServiceError(_("There is no version %(id)d.") % {"id": pk})
    return [versions[pk] for pk in version_ids]


def require_unpublished_seed(tournament: Tournament) -> None:
    if not (tournament.is_upcoming or tournament.is_in_progress):
        raise ServiceError(_("This tournament has ended."))
    if tournament.finished_at:
        raise ServiceError(
            _("No entry can be added: the random seed was published when this tournament first finished.")
        )
