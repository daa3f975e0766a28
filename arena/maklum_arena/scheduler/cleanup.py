"""Deletes data whose retention period has ended."""

import os
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.contrib.sessions.backends.db import SessionStore
from django.core.files.storage import default_storage
from django.db.models import Count
from django.utils import timezone

from maklum_arena.bots.services.entry_retention import erase_expired_sources
from maklum_arena.bots.services.erasure import BUILDS_DIRECTORY, delete_builds, delete_erased_files
from maklum_arena.common.storage import TEMPORARY_PREFIX
from maklum_arena.editor.services.runs import delete_expired_runs
from maklum_arena.matches.services.game_cursors import assign_stream_indexes
from maklum_arena.models import Bot, Entry, Match, SideLog, SiteSettings, Tournament, Version, Worker

MAX_LADDER_LOGS_PER_BOT = 200
"""Ladder matches have no quota, so a verbose bot would otherwise fill the disk."""
UNUSED_BUILD_LIFETIME = timedelta(days=1)
_TEMPORARY_FILE_LIFETIME = timedelta(hours=1)


def delete_expired_data() -> None:
    # Files go first: on a full disk, the database needs their space to delete rows.
    _evict_builds()
    _delete_abandoned_temporary_files()
    delete_erased_files()
    erase_expired_sources()
    _expire_logs()
    delete_expired_runs()
    Worker.objects.filter(seen_at__lt=timezone.now() - timedelta(hours=1)).delete()
    SessionStore.clear_expired()
    assign_stream_indexes()


def _expire_logs() -> None:
    SideLog.objects.filter(created_at__lt=timezone.now() - timedelta(days=SiteSettings.load().log_days)).delete()
    # A result can commit concurrently with the deletion of its bot.
    SideLog.objects.filter(side__bot__deleted_at__isnull=False).delete()
    ladder_logs = SideLog.objects.filter(side__match__kind=Match.Kind.LADDER)
    log_counts = ladder_logs.values_list("side__bot").annotate(log_count=Count("pk"))
    for bot_id, _log_count in log_counts.filter(log_count__gt=MAX_LADDER_LOGS_PER_BOT):
        logs = ladder_logs.filter(side__bot=bot_id)
        logs.filter(pk__in=logs.order_by("-pk").values("pk")[MAX_LADDER_LOGS_PER_BOT:]).delete()


def _evict_builds() -> None:
    """Delete unused build archives, except the last used one of each version that is due to play.

    A worker sets an archive's modification time when it unpacks it, and builds a missing one again.
    """
    directories = [path for path in Path(default_storage.path(BUILDS_DIRECTORY)).glob("*/") if path.name.isdecimal()]
    # Queried after the directory scan, so that each scanned version has committed.
    stored_ids = set(Version.objects.exclude(upload="").values_list("pk", flat=True))
    entries = Entry.objects.exclude(tournament__status__in=[Tournament.Status.FINISHED, Tournament.Status.CANCELLED])
    active_ids = {*Bot.objects.values_list("playing", flat=True), *entries.values_list("version", flat=True)}
    for directory in directories:
        version_id = int(directory.name)
        if version_id not in stored_ids:
            delete_builds(version_id)
            continue
        with suppress(FileNotFoundError):
            archives = sorted(directory.iterdir(), key=os.path.getmtime, reverse=True)
            for archive in archives[1:] if version_id in active_ids else archives:
                _delete_if_older(archive, UNUSED_BUILD_LIFETIME)


def _delete_abandoned_temporary_files() -> None:
    """A process that is killed while it saves a file leaves one."""
    for path in Path(default_storage.path("")).rglob(f"{TEMPORARY_PREFIX}*"):
        _delete_if_older(path, _TEMPORARY_FILE_LIFETIME)


def _delete_if_older(path: Path, max_age: timedelta) -> None:
    with suppress(FileNotFoundError):
        if time.time() - path.stat().st_mtime > max_age.total_seconds():
            path.unlink()
