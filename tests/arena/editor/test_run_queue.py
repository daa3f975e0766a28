"""Runs in the job queue: their priority, preemption and recovery."""

from contextlib import closing
from datetime import timedelta

import psutil
import pytest
from django.utils import timezone

from maklum_arena.jobs.services import claim_job, enqueue_job
from maklum_arena.models import Job, Run, Version, Worker
from maklum_arena.worker import runs
from maklum_arena.worker.process import WorkerProcess
from maklum_arena.worker.retries import MAX_FAULTS, recover_lost_jobs
from tests.arena.editor.requests import get_run, post_run
from tests.arena.factories import store_house_match, upload_bot
from tests.live_site import wait_until
from tests.samples import GREEDY

SLOW_START = {"bot.py": f"import time\ntime.sleep(0.3)\n{GREEDY}"}
# The compiler's own limit ends this evaluation within seconds.
SLOW_BUILD = {
    "bot.cpp": "constexpr long f(int n) { long s = 0; for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) s += j; "
    "return s; }\nconstexpr long x = f(9000);\nint main() {}\n"
}


@pytest.fixture
def quick_process(site, working_sandbox, monkeypatch):
    monkeypatch.setattr(runs, "_CHECK_INTERVAL_SECONDS", 0.05)
    monkeypatch.setattr(runs, "SECONDS_BEFORE_YIELDING_TO_TRIAL", 0.1)
    with closing(WorkerProcess(Worker.Lane.QUICK, "bubblewrap")) as process:
        yield process


def call_after_claim(monkeypatch, action):
    """Call `action` once, when the worker has claimed the next run."""
    build_upload, pending_actions = runs.build_upload, [action]

    def call_and_build_upload(files):
        while pending_actions:
            pending_actions.pop()()
        return build_upload(files)

    monkeypatch.setattr(runs, "build_upload", call_and_build_upload)


def count_sandboxes():
    children = psutil.Process().children(recursive=True)
    return sum(child.info["name"] == "bwrap" for child in psutil.process_iter(["name"]) if child in children)


def test_quick_lane_takes_trials_then_runs_then_placement_matches(client, author):
    enqueue_job(store_house_match(), Job.Priority.PLACEMENT)
    post_run(client)
    upload_bot(author)
    worker = Worker.objects.create(lane="quick", languages=["python"])

    assert [claim_job(worker).priority for _ in range(3)] == [
        Job.Priority.TRIAL,
        Job.Priority.RUN,
        Job.Priority.PLACEMENT,
    ]


@pytest.mark.parametrize("files", [SLOW_START, SLOW_BUILD], ids=["bot", "build"])
def test_slow_run_yields_the_quick_lane_to_a_trial(client, author, quick_process, monkeypatch, files):
    response = post_run(client, files=files)
    call_after_claim(monkeypatch, lambda: upload_bot(author))

    quick_process.run_next_job()

    assert get_run(client, response)["status"] == "queued"
    wait_until(lambda: count_sandboxes() == 0)
    assert quick_process.run_next_job()
    assert Version.objects.get(bot__owner=author).status == "ready"
    Job.objects.filter(priority=Job.Priority.PLACEMENT).delete()
    assert not quick_process.run_next_job()
    slot_job = claim_job(Worker.objects.create(lane="slot", languages=["python", "cpp"]))
    assert (slot_job.run_id, slot_job.fault_count) == (response.json()["id"], 0)


def test_slow_run_keeps_the_quick_lane_while_no_trial_waits(client, quick_process):
    response = post_run(client, files=SLOW_START)
    post_run(client)

    quick_process.run_next_job()

    assert len(get_run(client, response)["games"]) == 2


def test_deleting_a_run_stops_its_bot(client, quick_process, monkeypatch):
    post_run(client, files=SLOW_START)
    call_after_claim(monkeypatch, lambda: Run.objects.all().delete())
    finished_jobs = []
    monkeypatch.setattr(runs, "finish_job", finished_jobs.append)

    assert quick_process.run_next_job()

    assert finished_jobs == []
    wait_until(lambda: count_sandboxes() == 0)


@pytest.mark.parametrize("lost_worker_count", [1, MAX_FAULTS])
def test_run_is_retried_after_worker_loss_and_finally_reports_the_fault(client, run_pending_jobs, lost_worker_count):
    response = post_run(client)
    for _ in range(lost_worker_count):
        claim_job(Worker.objects.create(lane="quick", languages=["python"]))
        assert get_run(client, response)["status"] == "running"
        Job.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
        recover_lost_jobs()
        Job.objects.update(not_before=timezone.now() - timedelta(minutes=1))

    run_pending_jobs()

    run = get_run(client, response)
    assert run["status"] == "finished"
    if lost_worker_count == MAX_FAULTS:
        assert "no fault of yours" in run["diagnosis"]
    else:
        assert (len(run["games"]), run["diagnosis"]) == (2, None)
