"""Changes to a tournament's entries: by their owners until the deadline, and by staff."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from maklum_arena.bots.services.entry_resolution import (
    UPCOMING_STATUSES,
    is_past_deadline,
    refresh_bot_entries,
    store_entry_members,
    store_frozen_identities,
)
from maklum_arena.bots.services.entry_retention import delete_entry
from maklum_arena.bots.services.management import require_playable
from maklum_arena.bots.services.selection_log import lock_bots
from maklum_arena.bots.services.trial_queue import request_tournament_trials
from maklum_arena.common.database import get_database_time
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.permissions import is_bot_author
from maklum_arena.models import AuditEvent, Bot, Entry, Tournament, User, Version
from maklum_arena.tournaments.entry_owners import get_bot_entry_owner
from maklum_arena.tournaments.permissions import require_entry_editor, require_manager
from maklum_arena.tournaments.services.audit import (
    clean_reason,
    record_tournament_event,
    require_status,
    update_tournament,
)
from maklum_arena.tournaments.services.entry_checks import (
    load_enterable_version,
    require_accepted_bot,
    require_capacity,
    require_join_code,
    require_not_failed,
    require_not_removed,
    require_open,
    require_team_bot,
    require_unpublished_seed,
)
from maklum_arena.tournaments.services.plans import build_state, load_numbered_entries
from maklum_arena.tournaments.services.rounds import advance_rounds
from maklum_engine.tournament.schedule import get_late_entry_round

Action = AuditEvent.Action


def enter_tournament(
    user: User,
    tournament: Tournament,
    bot: Bot,
    version: Version | None = None,
    code: str = "",
    *,
    replaces: Entry | None = None,
) -> Entry:
    """Enter the fixed `version`, or without one follow the selection log of `bot` until the deadline.

    The entry `replaces`, or else an existing entry of `bot`, is changed in place.
    """
    require_entry_editor(user, tournament, bot)
    require_accepted_bot(tournament, bot)
    with update_tournament(tournament):
        lock_bots([bot.pk, replaces.version.bot_id] if replaces else [bot.pk])
        require_open(tournament)
        owner = get_bot_entry_owner(tournament, bot)
        own_entries = owner.get_active_entries()
        if tournament.admission == Tournament.Admission.STAFF:
            raise ServiceError(_("Only staff can add bots to this tournament."))
        require_team_bot(owner, bot)
        require_not_removed(owner, bot)
        if tournament.admission == Tournament.Admission.CODE and not own_entries.exists():
            require_join_code(tournament, code)

        follows_uploads = version is None
        version = load_enterable_version(tournament, bot, version)
        entry = _find_entry(own_entries, version, follows_uploads, replaces)
        if entry is None:
            if own_entries.count() >= tournament.entries_per_user:
                message = _("You have used all your entries (%(max_count)d). Withdraw one first.")
                raise ServiceError(message % {"max_count": tournament.entries_per_user})
            require_capacity(tournament, 1)
            entry = Entry(tournament=tournament)
        if Entry.all_objects.filter(tournament=tournament, version=version).exclude(pk=entry.pk).exists():
            raise ServiceError(_("%(version)s is entered already.") % {"version": version})
        _record_entry_change(user, entry, version, follows_uploads)
        entry.version, entry.follows_uploads, entry.entered_at = version, follows_uploads, timezone.now()
        entry.save()
        request_tournament_trials(tournament, [version.pk])
    return entry


def withdraw_entry(user: User, entry: Entry) -> None:
    require_entry_editor(user, entry.tournament, entry.version.bot)
    with update_tournament(entry.tournament):
        entry = _reload_entry(entry)
        require_open(entry.tournament)
        delete_entry(user, entry)


def add_entries(staff: User, tournament: Tournament, versions: Sequence[Version], reason: str = "") -> None:
    """Enter fixed `versions`. After the deadline they need a `reason`, and are frozen immediately."""
    require_manager(staff, tournament)
    with update_tournament(tournament):
        require_unpublished_seed(tournament)
        lock_bots([version.bot_id for version in versions])
        current_versions = Version.objects.select_related("bot__owner").in_bulk([version.pk for version in versions])
        versions = [current_versions[version.pk] for version in versions]
        for version in versions:
            require_accepted_bot(tournament, version.bot)
            require_playable(version)
        require_not_failed(tournament, versions)
        is_late = is_past_deadline(tournament)
        reason = clean_reason(reason) if is_late or reason else ""

        # A removed entry, or one whose trial passed only after the deadline, is superseded by the new one.
        same_version_entries = Entry.all_objects.filter(tournament=tournament, version__in=versions)
        same_version_entries.exclude(removed_at=None, is_eligible=True).delete()
        require_capacity(tournament, len(versions))
        entered_version_ids = set(tournament.entries.values_list("version", flat=True))
        first_round = 1
        if tournament.is_in_progress:
            first_round = get_late_entry_round(build_state(tournament, load_numbered_entries(tournament), []))
        for version in versions:
            if version.pk in entered_version_ids:
                raise ServiceError(_("%(version)s is entered already.") % {"version": version})
            entered_version_ids.add(version.pk)
            entry = Entry(tournament=tournament, version=version, first_round=first_round)
            if tournament.is_in_progress:
                entry.number = len(entered_version_ids)
            if is_late:
                entry.frozen_at, entry.sha256 = timezone.now(), version.sha256
            entry.save()
            if is_late:
                store_frozen_identities(Entry.objects.filter(pk=entry.pk))
            action = Action.ADMIT if is_late else Action.ADD
            record_tournament_event(
                tournament, action, staff, reason, version=version, changes={"version": (None, version.pk)}
            )
        if tournament.is_in_progress:
            advance_rounds(tournament)


def remove_entry(staff: User, entry: Entry, reason: str) -> None:
    """Disqualify `entry` before the start. Its owner cannot enter again until `reinstate_entry` is called."""
    require_manager(staff, entry.tournament)
    with update_tournament(entry.tournament):
        require_status(entry.tournament, *UPCOMING_STATUSES)
        entry = _reload_entry(entry)
        changes = {"removed": (False, True)}
        record_tournament_event(
            entry.tournament, Action.REMOVE, staff, clean_reason(reason), version=entry.version, changes=changes
        )
        store_entry_members(Entry.objects.filter(pk=entry.pk, bot_name=""))
        entry.removed_at = get_database_time()
        entry.save(update_fields=["removed_at"])


def reinstate_entry(staff: User, tournament: Tournament, entry_id: int, reason: str) -> None:
    """Reverse `remove_entry`. After the deadline the entry has the version and names that it had at the deadline."""
    require_manager(staff, tournament)
    with update_tournament(tournament):
        require_status(tournament, *UPCOMING_STATUSES)
        entries = get_removed_entries(tournament).filter(pk=entry_id)
        lock_bots(list(entries.values_list("version__bot", flat=True)))
        entry = entries.first()
        if entry is None:
            raise ServiceError(_("This tournament has no removed entry %(id)d.") % {"id": entry_id})
        changes = {"removed": (True, False)}
        record_tournament_event(
            tournament, Action.REINSTATE, staff, clean_reason(reason), version=entry.version, changes=changes
        )
        if entry.version.bot.deleted_at and not (entry.version.upload and is_past_deadline(tournament)):
            # There is no entry to restore, but the owner can enter another bot again.
            entry.delete()
            return
        require_capacity(tournament, 1)
        entry.removed_at = None
        entry.save(update_fields=["removed_at"])
        refresh_bot_entries(entry.version.bot_id)


def get_removed_entries(tournament: Tournament) -> QuerySet[Entry]:
    entries = Entry.all_objects.filter(tournament=tournament, removed_at__isnull=False)
    return entries.select_related("tournament", "version__bot__owner").order_by("pk")


def _reload_entry(entry: Entry) -> Entry:
    """Lock the bot of `entry` and return the current row. Requires the lock of `entry.tournament`."""
    lock_bots([entry.version.bot_id])
    current_entry = entry.tournament.entries.select_related("version__bot__owner").filter(pk=entry.pk).first()
    if current_entry is None:
        raise ServiceError(_("That entry was withdrawn or removed."))
    return current_entry


def _find_entry(
    own_entries: QuerySet[Entry], version: Version, follows_uploads: bool, replaces: Entry | None
) -> Entry | None:
    """The entry to change. An owner has several entries of one bot only if staff added them."""
    bot_entries = own_entries.filter(version__bot=version.bot_id).order_by("-follows_uploads", "pk")
    if replaces is None:
        following_entry = bot_entries.filter(follows_uploads=True).first() if follows_uploads else None
        return following_entry or bot_entries.filter(version=version).first() or bot_entries.first()
    entry = own_entries.filter(pk=replaces.pk).first()
    if entry is None:
        raise ServiceError(_("That entry was withdrawn or removed."))
    if entry.version.bot_id != version.bot_id and bot_entries.exists():
        raise ServiceError(_("%(version)s is entered already.") % {"version": version.bot})
    return entry


def _record_entry_change(user: User, entry: Entry, version: Version, follows_uploads: bool) -> None:
    """Record every change except an owner's own first entry, which the receipt documents."""
    if entry.pk is None:
        if not is_bot_author(user, version.bot):
            record_tournament_event(
                entry.tournament, Action.ADD, user, version=version, changes={"version": (None, version.pk)}
            )
    elif (entry.version_id, entry.follows_uploads) != (version.pk, follows_uploads):
        changes = {
            "version": (entry.version_id, version.pk),
            "follows_uploads": (entry.follows_uploads, follows_uploads),
        }
        record_tournament_event(entry.tournament, Action.EDIT, user, version=version, changes=changes)
