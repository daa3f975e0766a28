"""Enqueues jobs fairly and leases each to one worker at a time.

The job table is authoritative. A Celery message only notifies a worker, which then claims the most urgent job that
it supports, so a lost, late or duplicate message changes no result.
"""

import logging
from collections.abc import Collection, Iterable, Sequence
from datetime import timedelta
from typing import Any

from celery import current_app
from django.db import transaction
from django.db.models import Max, Min, Q, QuerySet
from django.db.models.functions import Now
from kombu.exceptions import OperationalError

from maklum_arena.jobs.reservations import has_slot_for_ladder
from maklum_arena.jobs.selectors import QUICK_PRIORITIES, build_language_key, get_claimable_jobs
from maklum_arena.models import Analysis, Job, Match, Run, Version, Worker
from maklum_arena.models.jobs import LEASE_DURATION

WORK_TASK = "maklum.work"
MAX_BACKOFF_SECONDS = 300
_MAX_COUNTED_JOBS = 500
_MAX_FAULT_COUNT = 2**15 - 1
"""The limit of the column `Job.fault_count`."""

logger = logging.getLogger(__name__)


type JobTarget = Version | Match | Analysis | Run


def enqueue_job(
    target: JobTarget,
    priority: Job.Priority,
    user_id: int | None = None,
    languages: Iterable[str] = (),
    *,
    queue_position: int | None = None,
) -> None:
    enqueue_jobs([(target, languages)], priority, user_id, queue_position=queue_position)


def enqueue_jobs(
    targets: Sequence[tuple[JobTarget, Iterable[str]]],
    priority: Job.Priority,
    user_id: int | None = None,
    *,
    queue_position: int | None = None,
) -> None:
    """Enqueue a job for each target and its languages, at consecutive positions from `queue_position`.

    By default they follow the other jobs of `user_id`. Users alternate, so another's backlog does not delay them.
    """
    if not targets:
        return
    if queue_position is None:
        positions = Job.objects.filter(priority=priority).aggregate(
            first=Min("queue_position", default=0), last=Max("queue_position", filter=Q(user=user_id), default=0)
        )
        queue_position = max(positions.values()) + 1
    Job.objects.bulk_create(
        Job(
            version=target if isinstance(target, Version) else None,
            match=target if isinstance(target, Match) else None,
            analysis=target if isinstance(target, Analysis) else None,
            run=target if isinstance(target, Run) else None,
            priority=priority,
            user_id=user_id,
            queue_position=position,
            languages=build_language_key(languages),
        )
        for position, (target, languages) in enumerate(targets, queue_position)
    )
    # A failure here must not look like a rollback to the caller. The scheduler replaces lost messages.
    if len(targets) > 1:
        transaction.on_commit(lambda: notify_idle_workers(list(Worker.objects.filter_live())), robust=True)
    else:
        lane = Worker.Lane.QUICK if priority in QUICK_PRIORITIES else Worker.Lane.SLOT
        transaction.on_commit(lambda: notify_worker(lane), robust=True)


def notify_worker(lane: Worker.Lane) -> None:
    try:
        current_app.send_task(WORK_TASK, queue=lane.value, ignore_result=True, retry=False)
    except OperationalError as error:
        logger.warning("Cannot publish to broker queue %r; the scheduler will retry: %s", lane.value, error)


def claim_job(worker: Worker, priorities: Collection[Job.Priority] | None = None) -> Job | None:
    """Lease the most urgent job that `worker` supports, among `priorities` if they are given."""
    claimable_jobs = get_claimable_jobs([worker]).order_by("priority", "queue_position", "pk")
    if worker.lane == Worker.Lane.QUICK:
        claimable_jobs = claimable_jobs.filter(priority__in=QUICK_PRIORITIES)
    if priorities is not None:
        claimable_jobs = claimable_jobs.filter(priority__in=priorities)
    with transaction.atomic():
        # Concurrent claims skip each other's rows, so none waits or retries.
        job = claimable_jobs.select_for_update(skip_locked=True, no_key=True).first()
        if job is None or (job.priority == Job.Priority.LADDER and not has_slot_for_ladder()):
            return None
        job.attempt += 1
        Job.objects.filter(pk=job.pk).update(worker=worker, attempt=job.attempt, leased_until=Now() + LEASE_DURATION)
        if job.match_id:
            Match.objects.filter(pk=job.match_id).update(status=Match.Status.RUNNING)
    return job


def get_leased_job(job: Job) -> QuerySet[Job]:
    """The row of `job`, or an empty queryset if `job.attempt` no longer has the lease."""
    return Job.objects.filter(Q(pk=job.pk, attempt=job.attempt) & ~Q(leased_until=None))


def renew_lease(job: Job) -> bool:
    return bool(get_leased_job(job).update(leased_until=Now() + LEASE_DURATION))


def finish_job(job: Job) -> bool:
    """Call this in the transaction that stores the result, and store nothing if it returns False."""
    return bool(get_leased_job(job).delete()[0])


@transaction.atomic
def release_job(job: Job, *, fault: bool, cause: str = "") -> None:
    """Return `job` to the queue. After a fault it is delayed by a backoff, since the host may need to recover."""
    delay = timedelta(seconds=min(job.fault_count**2, MAX_BACKOFF_SECONDS) if fault else 0)
    if get_leased_job(job).update(
        worker=None,
        leased_until=None,
        fault_count=min(job.fault_count + fault, _MAX_FAULT_COUNT),
        fault_cause=cause or job.fault_cause,
        not_before=Now() + delay,
    ):
        Match.objects.filter(pk=job.match_id or 0).update(status=Match.Status.QUEUED)


def notify_idle_workers(workers: list[Worker]) -> None:
    """Publish the messages that the idle ones of `workers` lack. A busy worker claims its next job without one.

    The scheduler calls this periodically, because the broker can lose messages and retries send none.
    """
    busy_worker_ids = set(Job.objects.filter(leased_until__isnull=False).values_list("worker", flat=True))
    idle_workers = [worker for worker in workers if worker.pk not in busy_worker_ids]
    if not idle_workers:
        return
    claimable_jobs = get_claimable_jobs(idle_workers).order_by("priority")
    priorities = list(claimable_jobs.values_list("priority", flat=True)[:_MAX_COUNTED_JOBS])
    idle_slot_count = sum(worker.lane == Worker.Lane.SLOT for worker in idle_workers)
    if idle_slot_count and Job.Priority.LADDER in priorities and not has_slot_for_ladder():
        priorities = [priority for priority in priorities if priority != Job.Priority.LADDER]
    required_counts = {
        Worker.Lane.QUICK: min(sum(priority in QUICK_PRIORITIES for priority in priorities), len(idle_workers)),
        Worker.Lane.SLOT: min(len(priorities), idle_slot_count),
    }
    for lane, required_count in required_counts.items():
        for _ in range(required_count and required_count - _count_broker_messages(lane)):
            notify_worker(lane)


def _count_broker_messages(lane: Worker.Lane) -> int:
    broker: Any = current_app.connection_for_write()  # Its channels' methods are missing from the type stubs.
    with broker:
        try:
            broker.ensure_connection(max_retries=0)
            return int(broker.default_channel.queue_declare(lane.value).message_count)
        except (OperationalError, *broker.connection_errors) as error:
            logger.warning("Cannot read the length of broker queue %r: %s", lane.value, error)
            return _MAX_COUNTED_JOBS
