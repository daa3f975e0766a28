import pytest

from maklum_arena.models import Job
from maklum_arena.tournaments.services.transitions import advance_tournaments
from tests.arena.factories import create_user


@pytest.fixture
def staff(site):
    return create_user("organiser", admin=True)


@pytest.fixture
def author(site):
    return create_user()


@pytest.fixture
def play_tournaments(run_pending_jobs):
    """Returns a function that runs jobs and advances tournaments until the job queue is empty."""

    def play_tournaments():
        advance_tournaments()
        while Job.objects.exists():
            run_pending_jobs()
            advance_tournaments()

    return play_tournaments


@pytest.fixture
def play_round(worker_process):
    """Returns a function that runs only the jobs that are queued now, not the next round that they enqueue."""

    def play_round():
        for _ in range(Job.objects.count()):
            worker_process.run_next_job()

    return play_round
