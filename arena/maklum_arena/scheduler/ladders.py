"""Decides when each ladder is refitted and refilled. Both have a fixed cost, so each covers many matches."""

import math
import time
from dataclasses import dataclass, field

from django.db.models import Count, F, Q

from maklum_arena.bots.services.trial_queue import request_ladder_trials
from maklum_arena.common.ladder_revisions import needs_urgent_refit
from maklum_arena.jobs.selectors import estimate_seconds_per_pair, get_supported_jobs
from maklum_arena.ladders.services.matchmaking import enqueue_ladder_matches
from maklum_arena.ladders.services.ratings import refit_ladder
from maklum_arena.models import Job, Ladder, Worker
from maklum_engine.rating.matchmaker import MATCH_PAIRS

MAX_RATING_AGE_SECONDS = 10
_BACKLOG_SECONDS = 10
"""The play that a refill enqueues for each slot, within the two limits below. The next follows when half is left."""
_MIN_MATCHES_PER_SLOT = 4
_MAX_MATCHES_PER_SLOT = 100
_MIN_INTERVAL_SECONDS = 0.1
_MAX_INTERVAL_SECONDS = 0.5
_REFIT_DELAY_FACTOR = 3
"""The delay after a refit as a multiple of its CPU time, so that a large ladder does not starve the matches."""


@dataclass
class LadderScheduler:
    """Its state only spaces out work, so a new instance does everything that is due."""

    _refit_times: dict[int, tuple[float, float]] = field(default_factory=dict)
    """By ladder id, the earliest and the latest monotonic time of the next refit."""
    _next_refill_time: float = 0

    def run_step(self) -> float:
        """Return the delay in seconds before the next call."""
        is_changed = ~Q(fitted_revision=F("revision")) | ~Q(idle_revision=F("revision"))
        ladders = list(Ladder.objects.filter(is_changed, is_open=True))
        urgent_ladders = [ladder for ladder in ladders if needs_urgent_refit(ladder)]
        for ladder in urgent_ladders:
            self._refit_if_allowed(ladder)
        if not ladders or (not urgent_ladders and time.monotonic() < self._next_refill_time):
            return _MAX_INTERVAL_SECONDS
        backlog_seconds = self._refill_ladders(ladders)
        # Matches may be faster than their estimate, so the backlog is counted again well before it ends.
        delay = max(_MIN_INTERVAL_SECONDS, min(backlog_seconds, _BACKLOG_SECONDS) / 5)
        self._next_refill_time = time.monotonic() + delay
        return min(delay, _MAX_INTERVAL_SECONDS)

    def _refill_ladders(self, ladders: list[Ladder]) -> float:
        """Return the estimated seconds for which the backlog keeps the slots busy, or infinity if there is none."""
        slots = list(Worker.objects.filter_live().filter(lane=Worker.Lane.SLOT))
        match_seconds = max(MATCH_PAIRS * estimate_seconds_per_pair(), _BACKLOG_SECONDS / _MAX_MATCHES_PER_SLOT)
        matches_per_slot = max(_MIN_MATCHES_PER_SLOT, _BACKLOG_SECONDS / match_seconds)
        target_count = max(_MIN_MATCHES_PER_SLOT, math.ceil(matches_per_slot * len(slots) / len(ladders)))
        backlog = get_supported_jobs(slots).filter(priority=Job.Priority.LADDER)
        backlog_counts = dict(backlog.values_list("match__ladder").annotate(Count("pk")))
        total_count = sum(backlog_counts.values())
        for ladder in ladders:
            backlog_count = backlog_counts.get(ladder.pk, 0)
            needs_refill = 2 * backlog_count <= target_count
            if needs_refill or time.monotonic() >= self._refit_times.get(ladder.pk, (0, 0))[1]:
                self._refit_if_allowed(ladder)
            if needs_refill and slots and ladder.is_busy:
                total_count += enqueue_ladder_matches(ladder, slots, target_count - backlog_count)
        return total_count * match_seconds / len(slots) if slots and total_count else math.inf

    def _refit_if_allowed(self, ladder: Ladder) -> None:
        earliest_time, _ = self._refit_times.get(ladder.pk, (0, 0))
        if ladder.fitted_revision == ladder.revision or time.monotonic() < earliest_time:
            return
        start_time = time.thread_time()
        refit_changed_ladder(ladder)
        now = time.monotonic()
        delay = _REFIT_DELAY_FACTOR * (time.thread_time() - start_time)
        self._refit_times[ladder.pk] = now + delay, now + MAX_RATING_AGE_SECONDS


def refit_changed_ladder(ladder: Ladder) -> None:
    if needs_urgent_refit(ladder):  # It may have been added or reopened.
        request_ladder_trials(ladder)
    refit_ladder(ladder)
