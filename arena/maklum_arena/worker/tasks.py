"""The only Celery task. Its message contains no job: see `jobs.services`."""

from celery import shared_task
from django.db import close_old_connections

from maklum_arena.jobs.services import WORK_TASK
from maklum_arena.worker.process import WorkerProcess


@shared_task(name=WORK_TASK)
def process_claimable_jobs() -> None:
    close_old_connections()  # The database may have restarted since the last job.
    while WorkerProcess.current.run_next_job():
        close_old_connections()
