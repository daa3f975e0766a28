"""Stops a ladder match whose slot a trial needs. The match returns to the queue, and is later played from its start."""

import time
from datetime import timedelta

from django.db.models.functions import Now

from maklum_arena.jobs.selectors import get_claimable_jobs
from maklum_arena.models import Job, Worker

CHECK_INTERVAL_SECONDS = 0.5
MIN_TRIAL_WAIT = timedelta(seconds=1)
"""Any idle worker claims a trial sooner, so a single upload discards no match."""


class PreemptedError(Exception):
    """The worker must release its job."""


class PreemptionMonitor:
    def __init__(self, worker: Worker, job: Job) -> None:
        self._worker = worker
        self._job = job
        self._check_time = time.monotonic()

    def check_queue(self) -> None:
        """Raise PreemptedError if a trial needs this slot. It only reads, so no lock can stall the referee."""
        if time.monotonic() - self._check_time >= CHECK_INTERVAL_SECONDS:
            if self._is_slot_needed():
                raise PreemptedError
            self._check_time = time.monotonic()

    def _is_slot_needed(self) -> bool:
        """One match stops for each waiting trial. The newest are first, because they lose the least work."""
        trial_jobs = get_claimable_jobs([self._worker]).filter(
            priority=Job.Priority.TRIAL, not_before__lte=Now() - MIN_TRIAL_WAIT
        )
        if not trial_jobs.exists():
            return False
        newer_match_count = Job.objects.filter(
            priority=Job.Priority.LADDER, pk__gt=self._job.pk, worker__languages=self._worker.languages
        ).count()
        return trial_jobs[newer_match_count:].exists()
