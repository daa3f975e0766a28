"""Backend selection, platform faults, and the removal of a dead worker's resources."""

import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import docker
import psutil
import pytest

from maklum_engine.games import Ending
from maklum_engine.referee.player import PlatformFault
from maklum_engine.referee.program import ProgramPlayer
from maklum_engine.rules import TRADITIONAL_START
from maklum_engine.sowing import SOUTH, create_initial_state
from maklum_engine.terms import Terms
from maklum_sandbox.backends import open_sandbox
from maklum_sandbox.sandbox import SandboxUnavailable
from tests.engine.referee.opponents import FirstPitPlayer
from tests.sandbox.bot_factory import (
    BOTS_DIRECTORY,
    SHORT_CLOCK,
    BotFactory,
    play_test_leg,
    query_first_choice,
    wait_until,
)

WORKER_SCRIPT = """
import pathlib, sys, time
from maklum_sandbox.backends import open_sandbox
from maklum_sandbox.intake import read_path
backend, owner, bot, directory = sys.argv[1:]
sandbox = open_sandbox(backend, owner)
sandbox.build_source(read_path(pathlib.Path(bot)), pathlib.Path(directory))
print(sandbox.create_launcher(pathlib.Path(directory), "python")().connect().pid, flush=True)
time.sleep(30)
"""


@pytest.fixture
def owner():
    return f"test-{secrets.token_hex(4)}"


@pytest.fixture
def temporary_directory(monkeypatch):
    """Set a per-test temporary directory for workers in this process and in subprocesses."""
    with tempfile.TemporaryDirectory(dir="/tmp") as directory:
        Path(directory).chmod(0o755)
        monkeypatch.setenv("TMPDIR", directory)
        monkeypatch.setattr(tempfile, "tempdir", directory)
        yield Path(directory)


def list_containers(owner):
    with closing(docker.from_env()) as client:
        return client.api.containers(all=True, filters={"label": f"maklum.owner={owner}"})


def list_volumes(owner):
    with closing(docker.from_env()) as client:
        return {volume.name for volume in client.volumes.list(filters={"label": f"maklum.owner={owner}"})}


def test_docker_evicts_old_volumes_and_repopulates_a_missing_one(open_test_sandbox, owner, tmp_path, monkeypatch):
    monkeypatch.setattr("maklum_sandbox.docker.volumes._MAX_CACHED_VOLUMES", 1)
    with open_test_sandbox("docker", owner) as sandbox, closing(docker.from_env()) as client:
        bot_factory = BotFactory(sandbox, tmp_path)
        for pit in (1, 2):
            bot = bot_factory.create_bot("raw_answer.py", b"sow %d\n" % pit)
            assert query_first_choice(bot).pit == pit
            assert wait_until(lambda: len(list_containers(owner)) == 1)
        [cached_volume] = list_volumes(owner)
        client.api.remove_volume(cached_volume)
        assert query_first_choice(bot).pit == 2


def test_remove_orphans_removes_only_resources_of_killed_worker(
    backend, open_test_sandbox, owner, temporary_directory, tmp_path
):
    def list_resources():
        if backend == "docker":
            return {row["Id"] for row in list_containers(owner)} | list_volumes(owner)
        return set(temporary_directory.iterdir())

    def is_running(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    with (
        open_test_sandbox(backend, owner) as cleanup_sandbox,
        open_test_sandbox(backend, owner) as active_sandbox,
        closing(BotFactory(active_sandbox, tmp_path).create_launcher("valid.py")()) as active_process,
    ):
        active_pid = active_process.connect().pid
        active_resources = list_resources()
        arguments = [backend, owner, BOTS_DIRECTORY / "never_reads.py", tmp_path / "bot"]
        with subprocess.Popen([sys.executable, "-c", WORKER_SCRIPT, *arguments], stdout=subprocess.PIPE) as worker:
            try:
                orphan_pid = int(worker.stdout.readline())
                cleanup_sandbox.remove_orphans()
                assert is_running(orphan_pid)
            finally:
                worker.kill()
        assert list_resources() > active_resources
        assert wait_until(
            lambda: cleanup_sandbox.remove_orphans() or list_resources() == active_resources, timeout_seconds=15
        )
        assert wait_until(lambda: not is_running(orphan_pid), timeout_seconds=2)
        assert is_running(active_pid)
    assert not list_resources()


def test_sandbox_start_failure_is_a_platform_fault(isolated):
    directory, language = isolated.build_or_fail({"bot.py": "print('ready')"})
    bot = isolated.sandbox.get_player_factory(directory, language)
    shutil.rmtree(directory)
    with pytest.raises(PlatformFault):
        play_test_leg(bot)


def test_sandbox_destroyed_during_game_is_a_platform_fault(backend, open_test_sandbox, owner, tmp_path):
    class SandboxKiller(FirstPitPlayer):
        def choose(self, state, seat):
            if backend == "docker":
                with closing(docker.from_env()) as client:
                    for row in list_containers(owner):
                        client.api.remove_container(row["Id"], v=True, force=True)
            elif psutil.pid_exists(pid := processes[0]._popen.pid):
                os.killpg(pid, signal.SIGKILL)
                wait_until(processes[0].has_closed_output)
            return super().choose(state, seat)

    with open_test_sandbox(backend, owner) as sandbox:
        bot_factory, processes = BotFactory(sandbox, tmp_path), []
        launch = bot_factory.create_launcher("valid.py")
        with pytest.raises(PlatformFault):
            play_test_leg(partial(ProgramPlayer, lambda: processes.append(launch()) or processes[0]), SandboxKiller())
        assert play_test_leg(bot_factory.create_bot("valid.py"))[0].ending == Ending.FINISHED


@pytest.mark.parametrize("action", ["kill", "pause"])
def test_container_stopped_through_the_engine_is_a_platform_fault(open_test_sandbox, owner, tmp_path, action):
    with open_test_sandbox("docker", owner) as sandbox, closing(docker.from_env()) as client:
        player = BotFactory(sandbox, tmp_path).create_bot("valid.py")(terms := Terms(clock=SHORT_CLOCK))
        with closing(player), pytest.raises(PlatformFault):
            player.begin_game(SOUTH)
            [container_id] = (row["Id"] for row in list_containers(owner) if "maklum.beacon" not in row["Labels"])
            getattr(client.api, action)(container_id)
            player.choose(create_initial_state(TRADITIONAL_START, terms.rules.switches), SOUTH)


def test_auto_prefers_docker(open_test_sandbox, owner):
    open_test_sandbox("docker").close()
    with open_sandbox("auto", owner) as sandbox:
        assert sandbox.name == "docker"


def test_auto_falls_back_to_bubblewrap(open_test_sandbox, owner, monkeypatch, tmp_path):
    open_test_sandbox("bubblewrap").close()
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent")
    with open_sandbox("auto", owner) as sandbox:
        assert sandbox.name == "bubblewrap"


def test_auto_without_backends_raises_with_both_setup_hints(owner, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxUnavailable, match=r"(?s)bubblewrap.*No Docker engine responds"):
        open_sandbox("auto", owner)


def test_bubblewrap_namespace_error_is_included_in_setup_hint(
    open_test_sandbox, owner, temporary_directory, monkeypatch
):
    open_test_sandbox("bubblewrap").close()
    (temporary_directory / "bwrap").write_text("#!/bin/sh\necho 'No permissions to create new namespace' >&2\nexit 1")
    (temporary_directory / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{temporary_directory}:{os.environ['PATH']}")
    with pytest.raises(SandboxUnavailable, match=r"user namespaces.*No permissions"):
        open_sandbox("bubblewrap", owner)
    assert [path.name for path in temporary_directory.iterdir()] == ["bwrap"]
