"""Resolves tournament entries through the selection log, and freezes them at the deadline.

Locks are acquired in the order tournament, bots, entries. Changes to a bot therefore never lock a tournament.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from django.db.models import Case, F, OuterRef, Q, QuerySet, Subquery, When

from maklum_arena.bots.selection import Selection, resolve_selection
from maklum_arena.bots.services.selection_log import (
    MAX_TIME,
    load_requests,
    load_trial_outcomes,
    lock_bots,
    resolve_selections,
    resolve_trial_statuses,
)
from maklum_arena.bots.services.trial_queue import request_tournament_trials
from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.database import get_database_time
from maklum_arena.models import AuditEvent, Bot, Entry, Membership, Team, Tournament, Trial, User, Version
from maklum_arena.models.constants import TrialStatus

UPCOMING_STATUSES = (Tournament.Status.OPEN, Tournament.Status.CLOSED)


class Resolution(NamedTuple):
    version_id: int
    status: TrialStatus
    """PENDING while a trial can still change the entry. FAILED if the entry has no version that can play."""


def is_past_deadline(tournament: Tournament) -> bool:
    """Uses the clock of the selection log."""
    is_open = tournament.status == Tournament.Status.OPEN
    return not is_open or (tournament.deadline is not None and tournament.deadline < get_database_time())


def get_unfrozen_entries(tournament: Tournament) -> QuerySet[Entry]:
    """Includes removed entries, so that a reinstated entry has its state at the deadline."""
    return Entry.all_objects.filter(tournament=tournament, frozen_at=None).select_related("version").order_by("pk")


def resolve_entries(tournament: Tournament, entries: Collection[Entry]) -> dict[int, Resolution]:
    """The resolution of each of the unfrozen `entries` at the deadline, by entry id. This function only reads."""
    deadline, ruleset = tournament.deadline or MAX_TIME, tournament.ruleset
    fixed_entries = [entry for entry in entries if not entry.follows_uploads]
    statuses = resolve_trial_statuses([entry.version for entry in fixed_entries], deadline, ruleset)
    resolutions = {entry.pk: Resolution(entry.version_id, statuses[entry.version_id]) for entry in fixed_entries}

    following_entries = [entry for entry in entries if entry.follows_uploads]
    bot_ids = {entry.version.bot_id for entry in following_entries}
    selections = resolve_selections(bot_ids, deadline, ruleset)
    entered_version_ids = set(
        Entry.all_objects.filter(tournament=tournament, version__bot__in=bot_ids).values_list("version", flat=True)
    )
    for entry in following_entries:
        bot_id, excluded_ids = entry.version.bot_id, entered_version_ids - {entry.version_id}
        selection = selections[bot_id]
        if excluded_ids & {selection.version_id, selection.pending_version_id}:
            # Staff entered that version separately, and a version can be entered only once.
            requests = [
                request for request in load_requests([bot_id])[bot_id] if request.version_id not in excluded_ids
            ]
            selection = replace(
                resolve_selection(requests, load_trial_outcomes([bot_id])[bot_id], deadline, ruleset),
                has_unfinished_upload=selection.has_unfinished_upload,
            )
        resolutions[entry.pk] = _build_resolution(entry, selection)
    return resolutions


def find_failed_trials(tournament: Tournament, entries: Iterable[Entry]) -> dict[int, Trial]:
    """By entry id, the failed trial on the ruleset of `tournament` that excludes the owner's selected version."""
    version_ids = {}
    for entry in entries:
        is_following = entry.follows_uploads and not entry.frozen_at
        version_ids[entry.pk] = (is_following and entry.version.bot.playing_id) or entry.version_id
    trials = Trial.objects.filter(version__in=version_ids.values(), switches=tournament.ruleset.switches)
    latest_trials = {trial.version_id: trial for trial in trials}
    return {
        entry_id: trial
        for entry_id, version_id in version_ids.items()
        if (trial := latest_trials.get(version_id)) and trial.failure
    }


def get_pending_version(entry: Entry) -> Version | None:
    """The on-time version that replaces `entry.version` if its pending trial passes."""
    if entry.frozen_at or not entry.follows_uploads:
        return None
    bot_id, tournament = entry.version.bot_id, entry.tournament
    version_id = resolve_selections([bot_id], tournament.deadline, tournament.ruleset)[bot_id].pending_version_id
    return Version.objects.get(pk=version_id) if version_id and version_id != entry.version_id else None


def refresh_entries(tournament: Tournament, entries: Collection[Entry]) -> None:
    """Store the resolution of the unfrozen `entries`, and freeze those that are final. Requires their bots' locks."""
    # The time is read first: once the deadline has passed, the log up to the deadline is complete.
    frozen_at = get_database_time() if is_past_deadline(tournament) else None
    resolutions = resolve_entries(tournament, entries)
    selections = (resolutions[entry.pk] for entry in entries if entry.follows_uploads)
    selected_ids = [version_id for version_id, status in selections if status == TrialStatus.PASSED]
    # Without a trial on the tournament's ruleset, a pass on any other would select a version that crashes on it.
    if request_tournament_trials(tournament, selected_ids):
        resolutions = resolve_entries(tournament, entries)
    changed_entries = []
    for entry in entries:
        version_id, status = resolutions[entry.pk]
        is_final = frozen_at is not None and status != TrialStatus.PENDING
        if is_final:
            entry.frozen_at, entry.is_eligible = frozen_at, status == TrialStatus.PASSED
        if is_final or version_id != entry.version_id:
            entry.version_id = version_id
            changed_entries.append(entry)
    Entry.all_objects.bulk_update(changed_entries, ["version", "frozen_at", "is_eligible"])
    if frozen_at:
        rows = Entry.all_objects.filter(pk__in=[entry.pk for entry in entries])
        rows.exclude(frozen_at=None).update(sha256=_select_from_version("sha256"))
        store_frozen_identities(rows)


def refresh_tournament_entries(tournament: Tournament) -> None:
    """`refresh_entries` for the whole tournament. Requires the tournament's lock."""
    lock_entered_bots(get_unfrozen_entries(tournament))
    refresh_entries(tournament, list(get_unfrozen_entries(tournament)))


def refresh_bot_entries(bot_id: int) -> None:
    """Call this after a change to the bot's selection log or trials. Requires the bot's row lock."""
    tournaments = Tournament.objects.filter(
        status__in=UPCOMING_STATUSES, entries__version__bot=bot_id, entries__frozen_at=None
    )
    for tournament in tournaments.distinct():
        refresh_entries(tournament, list(get_unfrozen_entries(tournament).filter(version__bot=bot_id)))


def freeze_entry_names(bot_ids: Collection[int]) -> None:
    """Call this in the transaction that renames these bots or their owner, before the rename.

    The scheduler freezes names too, but only some time after the deadline.
    """
    lock_bots(bot_ids)
    entries = Entry.all_objects.filter(version__bot__in=bot_ids, tournament__status__in=UPCOMING_STATUSES)
    store_frozen_identities(entries.filter(build_past_deadline_filter(get_database_time())))


def freeze_course_entries(course_id: int) -> None:
    """Call this in the transaction that changes a course's teams, members or nicknames, before the change."""
    # Entries before their deadline are locked too, so that none is frozen while the change is uncommitted.
    entries = Entry.all_objects.filter(tournament__course=course_id, tournament__status__in=UPCOMING_STATUSES)
    freeze_entry_names(set(entries.filter(bot_name="").values_list("version__bot", flat=True)))


def build_owner_name_expression(bot_path: str) -> Case:
    """`Bot.owner_name` in SQL, for the bot at the lookup path `bot_path`."""
    is_public = Q((f"{bot_path}__course", None))
    return Case(When(is_public, then=F(f"{bot_path}__owner__username")), default=F(f"{bot_path}__owner_alias"))


def replace_frozen_bot_name(staff: User, bot: Bot, name: str) -> None:
    """Let staff remove an unsuitable name from results. The public audit events omit the old name."""
    _replace_frozen_names(staff, Q(version__bot=bot), bot_name=name)


def replace_frozen_team_name(staff: User, team: Team) -> None:
    _replace_frozen_names(staff, Q(version__bot__team=team) & ~Q(owner_name=team.name), owner_name=team.name)


def _replace_frozen_names(staff: User, condition: Q, **names: str) -> None:
    entries = list(Entry.all_objects.filter(condition).exclude(bot_name="").select_related("tournament"))
    Entry.all_objects.filter(pk__in=[entry.pk for entry in entries]).update(**names)
    for entry in entries:
        record_audit_event(
            AuditEvent.Action.EDIT, staff, entry.version, tournament=entry.tournament, version=entry.version
        )


def unfreeze_entries(tournament: Tournament) -> None:
    """Requires the locks of the tournament and of its bots."""
    Entry.members.through.objects.filter(entry__tournament=tournament, entry__removed_at=None).delete()
    Entry.all_objects.filter(tournament=tournament).update(
        frozen_at=None, is_eligible=True, sha256="", bot_name="", owner_name=""
    )


def build_past_deadline_filter(now: datetime) -> Q:
    """Matches the entries that are frozen, or whose waiting tournament no longer accepts changes at `now`."""
    return (
        Q(frozen_at__isnull=False)
        | Q(tournament__status=Tournament.Status.CLOSED)
        | Q(tournament__status=Tournament.Status.OPEN, tournament__deadline__lt=now)
    )


def lock_entered_bots(entries: QuerySet[Entry]) -> None:
    lock_bots(list(entries.values_list("version__bot", flat=True)))


def store_frozen_identities(entries: QuerySet[Entry]) -> None:
    """Copy the current names and course members to those of `entries` that have no frozen names yet."""
    entries = entries.filter(bot_name="")
    store_entry_members(entries)
    entries.update(
        bot_name=_select_from_version("bot__name"), owner_name=_select_from_version(build_owner_name_expression("bot"))
    )


def store_entry_members(entries: QuerySet[Entry]) -> None:
    """Set `members` of each course entry to the current members of the bot's team, or else to its owner."""
    entry_ids = list(entries.exclude(version__bot__course=None).values_list("pk", flat=True))
    if not entry_ids:
        return
    members = Membership.objects.filter(dropped_at=None)
    team_rows = members.filter(team__bots__versions__entries__in=entry_ids)
    owner_rows = members.filter(
        user__bots__versions__entries__in=entry_ids, user__bots__team=None, user__bots__course=F("course")
    )
    pairs = [
        *team_rows.values_list("team__bots__versions__entries", "pk"),
        *owner_rows.values_list("user__bots__versions__entries", "pk"),
    ]
    through = Entry.members.through
    through.objects.filter(entry__in=entry_ids).delete()
    through.objects.bulk_create(through(entry_id=entry_id, membership_id=member_id) for entry_id, member_id in pairs)


def _build_resolution(entry: Entry, selection: Selection) -> Resolution:
    version_id = selection.version_id or selection.pending_version_id or entry.version_id
    if selection.is_pending:
        return Resolution(version_id, TrialStatus.PENDING)
    return Resolution(version_id, TrialStatus.PASSED if selection.version_id else TrialStatus.FAILED)


def _select_from_version(field: str | Case) -> Subquery:
    return Subquery(Version.objects.filter(pk=OuterRef("version")).values_list(field))
