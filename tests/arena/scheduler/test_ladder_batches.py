"""Refits and refills are batched, except where somebody waits for them."""

from types import SimpleNamespace

import pytest

from maklum_arena.jobs import services as job_services
from maklum_arena.jobs.services import claim_job, notify_idle_workers
from maklum_arena.ladders.services.course_ladders import create_course_ladder
from maklum_arena.models import Course, Job, Ladder, Match, Rating, Worker
from maklum_arena.scheduler import ladders
from maklum_arena.scheduler.ladders import MAX_RATING_AGE_SECONDS, LadderScheduler
from tests.arena.factories import create_user, pass_trials, store_house_match, upload_bot
from tests.arena.jobs.test_queue import enqueue_test_match


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, thread_time=lambda: 0, monotonic=lambda: clock.now)
    monkeypatch.setattr(ladders, "time", clock)
    return clock


@pytest.fixture
def scheduler(worker_process, clock):
    """After its first step, with a full backlog of slow matches on the only open ladder."""
    Ladder.objects.filter(slug="masters").update(is_open=False)
    store_house_match(ladder="maklum")
    Match.objects.update(duration_seconds=1000)
    scheduler = LadderScheduler()
    scheduler.run_step()
    assert Job.objects.count() == 4
    return scheduler


def is_fitted():
    ladder = Ladder.objects.get(slug="maklum")
    return ladder.fitted_revision == ladder.revision


def test_ordinary_result_is_fitted_at_the_maximum_age(scheduler, clock):
    store_house_match(ladder="maklum")
    clock.now = MAX_RATING_AGE_SECONDS / 2
    scheduler.run_step()
    assert not is_fitted()

    clock.now = MAX_RATING_AGE_SECONDS
    scheduler.run_step()
    assert is_fitted()


def test_first_rating_is_fitted_at_the_next_step(scheduler, worker_process):
    version = upload_bot(create_user())
    pass_trials(version)
    scheduler.run_step()
    worker_process.run_next_job()

    scheduler.run_step()

    assert Rating.objects.get(version=version).rank


def test_backlog_is_refilled_from_new_ratings_when_half_is_left(scheduler, worker_process, clock):
    job_counts = []
    for _ in range(2):
        worker_process.run_next_job()
        clock.now += 3
        scheduler.run_step()
        job_counts.append(Job.objects.count())

    assert job_counts == [3, 4]
    assert is_fitted()


def test_fast_matches_get_a_longer_backlog(scheduler, clock):
    Match.objects.filter(status="finished").update(duration_seconds=0.01)
    store_house_match("raft", "sampan", ladder="maklum", pairs=30)
    clock.now += 3

    scheduler.run_step()

    assert Job.objects.count() > 4


def test_idle_step_is_one_query_with_any_number_of_course_ladders(worker_process, django_assert_num_queries):
    Ladder.objects.update(is_open=False)
    for number in range(3):
        create_course_ladder(Course.objects.create(slug=f"course{number}", name="Course"))
    scheduler = LadderScheduler()
    scheduler.run_step()

    with django_assert_num_queries(1):
        scheduler.run_step()


def test_only_idle_workers_are_notified(site, monkeypatch):
    workers, lanes = Worker.objects.bulk_create(Worker(lane="slot") for _ in range(3)), []
    for _ in range(10):
        enqueue_test_match()
    claim_job(workers[0])
    monkeypatch.setattr(job_services, "notify_worker", lanes.append)
    monkeypatch.setattr(job_services, "_count_broker_messages", lambda _: 0)

    notify_idle_workers(workers)

    assert lanes == ["slot", "slot"]
