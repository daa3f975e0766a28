"""A backlog of trials takes the slots of ladder matches, and leaves a share of time to other jobs."""

from datetime import timedelta

import pytest
from django.utils import timezone

from maklum_arena.jobs.services import claim_job, finish_job
from maklum_arena.models import Job, Match, Worker
from maklum_arena.worker import preemption
from maklum_arena.worker.claim_policy import ClaimPolicy
from maklum_arena.worker.preemption import PreemptedError, PreemptionMonitor
from tests.arena.factories import create_user, upload_bot
from tests.arena.jobs.test_queue import enqueue_test_match

TRIAL, TOURNAMENT, CHALLENGE = Job.Priority.TRIAL, Job.Priority.TOURNAMENT, Job.Priority.CHALLENGE


@pytest.fixture
def user(site, monkeypatch):
    monkeypatch.setattr(preemption, "CHECK_INTERVAL_SECONDS", 0)
    return create_user()


def create_worker(lane="slot", languages=("python",)):
    return Worker.objects.create(lane=lane, languages=list(languages))


def upload_overdue_bot(user):
    version = upload_bot(user, hold=True)
    Job.objects.filter(version=version).update(not_before=timezone.now() - preemption.MIN_TRIAL_WAIT * 2)
    return version


def simulate_jobs(policy, count, other_seconds=1.0):
    """Return the priorities of the next `count` jobs, if a trial takes 1 s."""
    priorities = []
    for _ in range(count):
        job = policy.claim_next_job()
        finish_job(job)
        policy.record_duration(job, 1.0 if job.priority == TRIAL else other_seconds)
        priorities.append(job.priority)
    return priorities


def start_ladder_match(worker):
    enqueue_test_match(Match.Kind.LADDER)
    return PreemptionMonitor(worker, claim_job(worker))


def is_preempted(monitor):
    try:
        monitor.check_queue()
    except PreemptedError:
        return True
    return False


@pytest.mark.parametrize(("lane", "priority"), [("slot", TOURNAMENT), ("slot", CHALLENGE), ("quick", Job.Priority.RUN)])
def test_other_jobs_get_a_quarter_of_the_time_during_a_backlog_of_trials(user, lane, priority):
    for _ in range(8):
        upload_bot(user)
        Job.objects.filter(match=enqueue_test_match()).update(priority=priority)

    assert simulate_jobs(ClaimPolicy(create_worker(lane)), 9, 1.01) == [
        TRIAL,
        priority,
        *[TRIAL] * 3,
        priority,
        *[TRIAL] * 3,
    ]


def test_ladder_and_placement_matches_wait_for_every_trial(user):
    enqueue_test_match(Match.Kind.LADDER)
    Job.objects.filter(match=enqueue_test_match()).update(priority=Job.Priority.PLACEMENT)
    for _ in range(5):
        upload_bot(user)

    assert simulate_jobs(ClaimPolicy(create_worker()), 7) == [TRIAL] * 5 + [Job.Priority.PLACEMENT, Job.Priority.LADDER]


def test_time_is_not_saved_up_while_only_one_kind_waits(user):
    policy = ClaimPolicy(create_worker())
    for _ in range(8):
        upload_bot(user)
    simulate_jobs(policy, 6)
    for _ in range(4):
        enqueue_test_match()
    assert simulate_jobs(policy, 5, 100) == [CHALLENGE, TRIAL, TRIAL, CHALLENGE, CHALLENGE]

    upload_bot(user), upload_bot(user)
    assert simulate_jobs(policy, 3) == [TRIAL, CHALLENGE, TRIAL]


def test_one_ladder_match_is_preempted_for_each_overdue_trial_newest_first(user):
    monitors = [start_ladder_match(create_worker()) for _ in range(3)]
    other_language_monitor = start_ladder_match(create_worker(languages=["c"]))
    Job.objects.filter(version=upload_bot(user)).update(not_before=timezone.now() + timedelta(minutes=1))
    assert not any(map(is_preempted, monitors))

    upload_overdue_bot(user)
    assert list(map(is_preempted, monitors)) == [False, False, True]
    upload_overdue_bot(user)
    assert list(map(is_preempted, monitors)) == [False, True, True]
    assert not is_preempted(other_language_monitor)


def test_trial_that_has_just_arrived_preempts_nothing(user, monkeypatch):
    monkeypatch.setattr(preemption, "MIN_TRIAL_WAIT", timedelta(minutes=1))
    monitor = start_ladder_match(create_worker())
    upload_bot(user)

    assert not is_preempted(monitor)


@pytest.mark.parametrize("has_process", [True, False])
@pytest.mark.parametrize("kind", [Match.Kind.LADDER, Match.Kind.TOURNAMENT])
def test_only_a_ladder_match_is_preempted_and_it_is_played_later_without_a_fault(
    user, worker_process, run_pending_jobs, monkeypatch, kind, has_process
):
    first_version = upload_bot(user, hold=True) if has_process else None
    run_pending_jobs()
    match = enqueue_test_match(kind, first=first_version)
    claimed_job = claim_job(worker_process.worker)
    version = upload_overdue_bot(user)
    with monkeypatch.context() as patch:
        patch.setattr(ClaimPolicy, "claim_next_job", lambda _: claimed_job)
        worker_process.run_next_job()

    expected_jobs = [("queued", 0, None)] if kind == Match.Kind.LADDER else []
    assert list(Job.objects.filter(match=match).values_list("match__status", "fault_count", "worker")) == expected_jobs
    run_pending_jobs()
    match.refresh_from_db(), version.refresh_from_db()
    assert (match.status, version.status) == ("finished", "ready")
    assert not match.sides.filter(forfeits__gt=0).exists()
