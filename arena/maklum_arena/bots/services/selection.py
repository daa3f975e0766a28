"""Appends to the selection log, and derives the cached columns of `Bot` and `Version` from it."""

from datetime import datetime

from django.db import transaction

from maklum_arena.bots.selection import get_held_version_ids, get_removal_time, resolve_selection
from maklum_arena.bots.services.entry_resolution import refresh_bot_entries
from maklum_arena.bots.services.selection_log import MAX_TIME, load_requests, load_trial_outcomes, lock_bots
from maklum_arena.bots.services.trial_queue import request_missing_trials
from maklum_arena.common.database import get_database_time
from maklum_arena.ladders.services.matchmaking import enqueue_placement_matches, invalidate_bot_ladders
from maklum_arena.models import Bot, SelectionEvent, Suspension, User, Version
from maklum_arena.models.constants import SelectionAction


@transaction.atomic
def record_selection(
    bot_id: int,
    action: SelectionAction,
    version: Version | None = None,
    *,
    actor: User | None = None,
    at: datetime | None = None,
) -> None:
    """Append a request and apply it. Pass `at` only for an upload, whose `Upload` row has reserved that time."""
    lock_bots([bot_id])
    at = at or get_database_time()
    SelectionEvent.objects.create(bot_id=bot_id, action=action, version=version, actor=actor, at=at)
    was_suspended = False
    if action == SelectionAction.PLAY and version:
        was_suspended = bool(Suspension.objects.filter(version=version).delete()[0])
    refresh_playing_version(bot_id, force=was_suspended)


@transaction.atomic
def refresh_playing_version(bot_id: int, *, force: bool = False) -> None:
    """The only writer of `Bot.playing`, `Bot.removed_at` and `Version.held`.

    Call it after a change to the bot's log, trials, deletion or owner's ban. `force` updates the ladders even if
    `Bot.playing` is unchanged.
    """
    lock_bots([bot_id])
    bot = Bot.objects.select_related("owner").get(pk=bot_id)
    requests = load_requests([bot_id])[bot_id]
    version_id = None
    if not (bot.deleted_at or bot.owner.banned_at):
        version_id = resolve_selection(requests, load_trial_outcomes([bot_id])[bot_id], MAX_TIME).version_id
    Bot.objects.filter(pk=bot_id).update(playing=version_id, removed_at=get_removal_time(requests))
    held_version_ids = get_held_version_ids(requests)
    bot.versions.filter(held=True).exclude(pk__in=held_version_ids).update(held=False)
    bot.versions.filter(held=False, pk__in=held_version_ids).update(held=True)

    if force or version_id != bot.playing_id:
        invalidate_bot_ladders([bot])
        if version_id and not (version := bot.versions.get(pk=version_id)).is_house:
            request_missing_trials(version)
            enqueue_placement_matches(version)
    refresh_bot_entries(bot_id)
