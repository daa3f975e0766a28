"""A match in which the host kills a bot is retried without a forfeit."""

import os
import signal
from contextlib import closing

import pytest

from maklum_arena.challenges.services import create_challenge
from maklum_arena.models import Job, Ladder, Match, Worker
from maklum_arena.worker.process import WorkerProcess
from maklum_engine.games import Ending
from maklum_platform.cli.check import DEFAULT_RULESETS
from tests.arena.factories import create_user, pass_trials, upload_bot
from tests.requirements import require_dependency


@pytest.fixture(params=["bubblewrap", "docker"])
def backend_worker(request, site):
    if request.param == "docker":
        require_dependency(os.environ.get("DOCKER_HOST"), "DOCKER_HOST, as scripts/docker-for-tests prints it")
    with closing(WorkerProcess(Worker.Lane.SLOT, request.param)) as worker_process:
        require_dependency(worker_process.sandbox, f"a working {request.param}")
        yield worker_process


def enqueue_challenge(*codes):
    user = create_user()
    versions = [upload_bot(user, f"bot{index}", *code) for index, code in enumerate(codes)]
    for version in versions:
        pass_trials(version)
        version.refresh_from_db()
    return create_challenge(user, *versions, 2, Ladder.objects.get(slug="masters"))


def test_match_is_retried_without_forfeit_after_an_external_sigkill(backend_worker, monkeypatch):
    match = enqueue_challenge((), ())
    launch, processes = backend_worker.sandbox.launch_process, []
    with monkeypatch.context() as patch:
        patch.setattr(
            backend_worker.sandbox, "launch_process", lambda *args: processes.append(launch(*args)) or processes[-1]
        )
        # This callback runs after the first game, while both bots wait for the second.
        patch.setattr(backend_worker, "_require_lease", lambda _: os.kill(processes[0].connect().pid, signal.SIGKILL))
        assert backend_worker.run_next_job()
    assert Job.objects.get(match=match).fault_count == 1

    assert backend_worker.run_next_job()
    match = Match.objects.prefetch_sides().get(pk=match.pk)
    assert [game.ending for game in match.record.load_games()] == [Ending.FINISHED] * 4
    assert [side.forfeits for side in match.ordered_sides] == [0, 0]


def test_bot_that_kills_itself_forfeits_without_a_retry(backend_worker):
    match = enqueue_challenge(("import os\nos.kill(os.getpid(), 9)",), ())
    assert backend_worker.run_next_job()
    assert not Job.objects.filter(match=match).exists()
    assert [side.forfeits for side in Match.objects.prefetch_sides().get(pk=match.pk).ordered_sides] == [4, 0]


def test_check_defaults_to_the_rulesets_of_a_new_site(site):
    assert sorted(str(ladder.ruleset) for ladder in Ladder.objects.all()) == sorted(DEFAULT_RULESETS)
