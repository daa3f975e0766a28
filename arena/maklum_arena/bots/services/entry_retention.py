"""The effect of deleting a bot or an account on its tournament entries, and the retention of entered source."""

from datetime import timedelta

from django.db import transaction
from django.db.models import CharField, Exists, F, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Cast, Concat
from django.utils import timezone

from maklum_arena.bots.services.entry_resolution import (
    UPCOMING_STATUSES,
    build_past_deadline_filter,
    refresh_bot_entries,
)
from maklum_arena.bots.services.erasure import erase_sources
from maklum_arena.bots.services.selection_log import lock_bots
from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.database import get_database_time
from maklum_arena.models import AuditEvent, Bot, Entry, Tournament, Trial, User, Version
from maklum_arena.models.constants import DELETED_PREFIX, TrialStatus

SOURCE_RETENTION = timedelta(days=180)
"""Counted from the end of the tournament."""


def release_entries(actor: User, bot: Bot) -> set[int]:
    """Call this in the transaction that deletes `bot`, before its name or trials change.

    It withdraws the entries whose deadline has not passed and freezes the others. Returns the ids of the versions
    whose source, pending trials and job must be retained.
    """
    lock_bots([bot.pk])
    # The time is read first, so that every entry that is not withdrawn is past its deadline when it is refreshed.
    is_past_deadline = build_past_deadline_filter(get_database_time())
    entries = Entry.objects.filter(version__bot=bot, tournament__status=Tournament.Status.OPEN)
    for entry in entries.exclude(is_past_deadline).select_related("tournament", "version__bot"):
        delete_entry(actor, entry)
    refresh_bot_entries(bot.pk)

    version_ids = set(_get_retained_entries().filter(version__bot=bot).values_list("version", flat=True))
    for deadline in _get_unresolved_entries().filter(version__bot=bot).values_list("tournament__deadline", flat=True):
        trials = Trial.objects.filter(version__bot=bot, status=TrialStatus.PENDING, requested_at__lte=deadline)
        version_ids.update(trials.values_list("version", flat=True))
    return version_ids


def delete_entry(actor: User, entry: Entry) -> None:
    """Withdraw `entry`, with a record in its tournament's audit trail."""
    changes = {"version": (entry.version_id, None)}
    record_audit_event(
        AuditEvent.Action.WITHDRAW, actor, entry.version, changes, tournament=entry.tournament, version=entry.version
    )
    entry.delete()


def erase_entry_names(user: User) -> None:
    """Replace the frozen names of `user` and its bots, except a team's. Call this after the bots were deleted."""
    bot_id = Subquery(Version.objects.filter(pk=OuterRef("version")).values("bot"))
    bot_name = Concat(Value(DELETED_PREFIX), Cast(bot_id, CharField()))
    entries = Entry.all_objects.filter(version__bot__owner=user, version__bot__team=None).exclude(bot_name="")
    entries.filter(version__bot__course=None).update(bot_name=bot_name, owner_name=f"{DELETED_PREFIX}{user.pk}")
    # The account's id would link a course's entries to its public bots.
    entries.exclude(version__bot__course=None).update(bot_name=bot_name, owner_name=bot_name)


@transaction.atomic
def erase_expired_sources() -> None:
    """Erase the source of each deleted bot's versions that no entry retains any longer."""
    is_retained = Exists(_get_retained_entries().filter(version=OuterRef("pk")))
    is_unresolved = Exists(_get_unresolved_entries().filter(version__bot=OuterRef("bot")))
    is_in_trial = Q(trials__status=TrialStatus.PENDING, job__isnull=False)
    versions = Version.objects.filter(~is_retained, ~is_unresolved, bot__deleted_at__isnull=False)
    erase_sources(versions.exclude(is_in_trial))


def _get_retained_entries() -> QuerySet[Entry]:
    """The entries that existed at their deadline, in tournaments that have not ended or ended recently."""
    oldest_end_time = timezone.now() - SOURCE_RETENTION
    cancellations = AuditEvent.objects.filter(
        tournament=OuterRef("tournament"), action=AuditEvent.Action.CANCEL, at__lt=oldest_end_time
    )
    return (
        Entry.all_objects.exclude(bot_name="")
        .filter(Q(removed_at=None) | Q(removed_at__gte=F("tournament__deadline")))
        .exclude(tournament__status=Tournament.Status.FINISHED, tournament__finished_at__lt=oldest_end_time)
        .exclude(Exists(cancellations))
    )


def _get_unresolved_entries() -> QuerySet[Entry]:
    return _get_retained_entries().filter(frozen_at=None, tournament__status__in=UPCOMING_STATUSES)
