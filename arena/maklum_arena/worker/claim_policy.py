"""Chooses a worker's next job. Trials are first, but during a backlog they leave a share of its time to other jobs."""

from maklum_arena.jobs.services import claim_job
from maklum_arena.models import Job, Worker

_SHARING_PRIORITIES = (Job.Priority.TOURNAMENT, Job.Priority.CHALLENGE, Job.Priority.RUN)
"""Jobs that someone waits for. Graded matches have the priority of challenges."""
_CREDIT_PER_TRIAL_SECOND = 1 / 3
"""While both kinds wait, trials get three quarters of the worker's time."""


class ClaimPolicy:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._credit_seconds = 0.0
        """The time owed to `_SHARING_PRIORITIES`. It is reset when either kind has no backlog."""
        self._has_overtaken_trials = False

    def claim_next_job(self) -> Job | None:
        job = claim_job(self._worker, _SHARING_PRIORITIES) if self._credit_seconds > 0 else None
        self._has_overtaken_trials = job is not None
        if job is None:
            job = claim_job(self._worker)
            is_trial = job is not None and job.priority == Job.Priority.TRIAL
            self._credit_seconds = min(self._credit_seconds, 0) if is_trial else 0
        return job

    def record_duration(self, job: Job, seconds: float) -> None:
        """Call this after each job that `claim_next_job` returned."""
        if job.priority == Job.Priority.TRIAL:
            self._credit_seconds += seconds * _CREDIT_PER_TRIAL_SECOND
        elif self._has_overtaken_trials:
            self._credit_seconds -= seconds
