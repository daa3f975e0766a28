"""Reads the selection log from the database. `bots.services.selection` appends to it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime

from django.utils import timezone

from maklum_arena.bots.selection import (
    Selection,
    SelectionRequest,
    TrialOutcome,
    resolve_selection,
    resolve_trial_status,
)
from maklum_arena.models import Bot, SelectionEvent, Upload, Version
from maklum_arena.models.constants import HOUSE, SelectionAction, TrialStatus
from maklum_arena.models.selection import UNPACK_TIMEOUT, decode_ruleset
from maklum_engine.rules import Ruleset

_MIN_TIME = datetime.min.replace(tzinfo=UTC)
MAX_TIME = datetime.max.replace(tzinfo=UTC)


def lock_bots(bot_ids: Collection[int]) -> None:
    """Wait for the transactions that are writing these bots' logs and trials. Call this in a transaction."""
    list(Bot.objects.filter(pk__in=bot_ids).order_by("pk").select_for_update(no_key=True).values_list("pk"))


def resolve_selections(
    bot_ids: Collection[int], at: datetime | None = None, ruleset: Ruleset | None = None
) -> dict[int, Selection]:
    """`resolve_selection` for each bot, in three queries. `at=None` includes every request.

    A result is final if it is not pending, `at` is before `get_database_time()`, and `lock_bots` was called after
    that time was read. Bans and deletions are not requests, and are not considered.
    """
    at = at or MAX_TIME
    # Read before the log, so that an upload that finishes in between is in at least one of the two.
    unfinished_uploads = Upload.objects.filter(
        bot__in=bot_ids, is_finished=False, received_at__gt=timezone.now() - UNPACK_TIMEOUT
    )
    uploading_bot_ids = {
        bot_id for bot_id, received_at in unfinished_uploads.values_list("bot", "received_at") if received_at <= at
    }
    requests, trials = load_requests(bot_ids), load_trial_outcomes(bot_ids)
    return {
        bot_id: replace(
            resolve_selection(requests[bot_id], trials[bot_id], at, ruleset),
            has_unfinished_upload=bot_id in uploading_bot_ids,
        )
        for bot_id in bot_ids
    }


def resolve_trial_statuses(
    versions: Collection[Version], at: datetime | None = None, ruleset: Ruleset | None = None
) -> dict[int, TrialStatus]:
    """`resolve_trial_status` for each version, by its id, in one query."""
    trials = load_trial_outcomes({version.bot_id for version in versions})
    return {
        version.pk: resolve_trial_status(
            (trial for trial in trials[version.bot_id] if trial.version_id == version.pk), at or MAX_TIME, ruleset
        )
        for version in versions
    }


def load_requests(bot_ids: Collection[int]) -> defaultdict[int, list[SelectionRequest]]:
    requests = defaultdict(list)
    rows = SelectionEvent.objects.filter(bot__in=bot_ids).values_list("bot", "at", "action", "version")
    for bot_id, at, action, version_id in rows:
        requests[bot_id].append(SelectionRequest(at, SelectionAction(action), version_id))
    return requests


def load_trial_outcomes(bot_ids: Collection[int]) -> defaultdict[int, list[TrialOutcome]]:
    outcomes = defaultdict(list)
    rows = Version.objects.filter(bot__in=bot_ids).values_list(
        "bot", "pk", "language", "trials__requested_at", "trials__switches", "trials__status"
    )
    for bot_id, version_id, language, requested_at, switches, status in rows:
        if language == HOUSE:  # House bots are trusted on every ruleset, and have no trials.
            outcomes[bot_id].append(TrialOutcome(_MIN_TIME, version_id, Ruleset(), TrialStatus.PASSED))
        elif status:
            outcomes[bot_id].append(
                TrialOutcome(requested_at, version_id, decode_ruleset(switches), TrialStatus(status))
            )
    return outcomes
