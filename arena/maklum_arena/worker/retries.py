"""Retries jobs after platform faults: a trial or a submission's match indefinitely, others up to `MAX_FAULTS` times."""

import logging

from django.db import transaction
from django.db.models.functions import Now

from maklum_arena.editor.results import Fault, RunResult
from maklum_arena.editor.services.runs import store_run_result
from maklum_arena.jobs.services import finish_job, release_job
from maklum_arena.matches.services.lifecycle import void_match
from maklum_arena.models import Job

MAX_FAULTS = 5

logger = logging.getLogger(__name__)


@transaction.atomic
def handle_job_failure(job: Job, cause: str) -> None:
    logger.warning("Attempt %d of %s failed: %s", job.fault_count + 1, job, cause)
    if job.version_id or (job.match and job.match.submission_id) or job.fault_count + 1 < MAX_FAULTS:
        release_job(job, fault=True, cause=cause)
    elif finish_job(job):
        if job.match:
            void_match(job.match, f"The platform failed {MAX_FAULTS} times. The last cause: {cause}")
        elif job.analysis:
            job.analysis.delete()
        elif job.run_id:
            store_run_result(job.run_id, RunResult(fault=Fault.PLATFORM))


def recover_lost_jobs() -> None:
    for job in Job.objects.filter(leased_until__lt=Now()):
        handle_job_failure(job, "the lease expired")
