"""The positions of the waiting trials. One bounded query gives all of them."""

from collections.abc import Collection

from django.db.models import QuerySet

from maklum_arena.jobs.selectors import get_claimable_jobs
from maklum_arena.models import Job, Worker

MAX_POSITION = 1000
"""Every later job also has this position."""
POSITION_DESCRIPTION = f"While the trial waits for a worker: 1 if it is next, and at most {MAX_POSITION}."


def get_waiting_trial_jobs() -> QuerySet[Job]:
    """In the order in which workers claim them. A job that no worker can claim now is omitted."""
    workers = Worker.objects.filter_live().only("languages").order_by("pk")
    return get_claimable_jobs(workers).filter(priority=Job.Priority.TRIAL).order_by("queue_position", "pk")


def list_waiting_trial_job_ids() -> list[int]:
    return list(get_waiting_trial_jobs().values_list("pk", flat=True)[:MAX_POSITION])


def get_queue_positions(version_ids: Collection[int]) -> dict[int, int]:
    """Maps each of `version_ids` whose trial is waiting to its position, from 1."""
    if not version_ids:
        return {}
    waiting_ids = get_waiting_trial_jobs().values_list("version", flat=True)
    positions = {version_id: position for position, version_id in enumerate(waiting_ids[:MAX_POSITION], 1)}
    if len(positions) == MAX_POSITION:
        positions = dict.fromkeys(waiting_ids.filter(version__in=version_ids), MAX_POSITION) | positions
    return {version_id: positions[version_id] for version_id in version_ids if version_id in positions}
