"""A bot can access only its own files, and leaks no state or resources."""

import gc
import json
import secrets
import socket
import tempfile
import threading
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil
import pytest

from maklum_engine.games import Ending
from maklum_engine.referee.match import play_match
from maklum_engine.referee.program import ProgramPlayer
from maklum_engine.terms import Terms
from tests.engine.referee.opponents import FirstPitPlayer
from tests.sandbox.bot_factory import (
    BOTS_DIRECTORY,
    LONG_CLOCK,
    BotFactory,
    play_test_leg,
    query_first_choice,
    wait_until,
)


@pytest.fixture
def canaries(monkeypatch):
    secret = secrets.token_hex(8)
    monkeypatch.setenv("MAKLUM_CANARY", secret)
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.socket(socket.AF_UNIX) as abstract_socket,
        tempfile.NamedTemporaryFile("w") as site_file,
    ):
        abstract_socket.bind("\0" + secret[::-1])
        abstract_socket.listen()
        Path(site_file.name).write_text("settings")
        Path(site_file.name).chmod(0o644)
        yield {
            "secret": secret,
            "port": listener.getsockname()[1],
            "abstract": secret[::-1],
            "site": site_file.name,
        }


def probe_canaries(bot_factory, canaries, opponent_pid, opponent_file):
    data = json.dumps({**canaries, "pid": opponent_pid, "opponent": str(opponent_file)})
    return set(json.loads(query_first_choice(bot_factory.create_bot("probes_isolation.py", data)).comment))


def test_sandboxed_bot_accesses_no_canary(isolated, canaries):
    with closing(isolated.create_launcher("valid.py", b"opening book")()) as opponent:
        pid = opponent.connect().pid
        assert probe_canaries(isolated, canaries, pid, f"/proc/{pid}/cwd/data") == {"own data"}


def test_unsandboxed_bot_accesses_every_canary(get_shared_sandbox, tmp_path, canaries):
    accessed = probe_canaries(
        BotFactory(get_shared_sandbox("none"), tmp_path), canaries, psutil.Process().pid, BOTS_DIRECTORY / "valid.py"
    )
    assert accessed - {"root"} == {
        *("own data", "tcp", "abstract socket", "site's file", "other bot's file"),
        *("environment", "signal", "uncounted memory", "priority"),
    }


def test_scratch_files_do_not_persist_between_legs(isolated):
    match = play_match(isolated.create_bot("persists_file.py"), FirstPitPlayer(), Terms(clock=LONG_CLOCK, pairs=1))
    for game in match.games:
        comments = game.notes[game.get_seat(0)].comments
        assert comments[0] == "found"
        assert "/tmp/maklum-note" in comments[1]


def test_two_bots_do_not_share_scratch_space(isolated):
    bot = isolated.create_bot("persists_file.py")
    [game] = play_test_leg(bot, bot)
    assert [notes.comments[0] for notes in game.notes] == ["found", "found"]


def test_no_process_outlives_the_leg(isolated):
    marker = f"marker-{secrets.token_hex(4)}"
    launch, pids = isolated.create_launcher("detaches.py", marker), []

    def launch_and_record_pid():
        process = launch()
        pids.append(process.connect().pid)
        return process

    def has_remaining_process():
        marked_processes = (
            process for process in psutil.process_iter(["cmdline"]) if marker in (process.info["cmdline"] or ())
        )
        return any(marked_processes) or psutil.pid_exists(*pids)

    [game] = play_test_leg(partial(ProgramPlayer, launch_and_record_pid))
    assert game.ending == Ending.FINISHED
    assert wait_until(lambda: not has_remaining_process(), timeout_seconds=10)


def test_matches_leak_no_descriptors_or_threads(backend, open_test_sandbox, tmp_path):
    def count_resources():
        gc.collect()
        return psutil.Process().num_fds(), threading.active_count()

    initial_counts = count_resources()
    with open_test_sandbox(backend) as sandbox:
        bot_factory = BotFactory(sandbox, tmp_path)
        play_match(
            bot_factory.create_bot("valid.py"), bot_factory.create_bot("raises.py"), Terms(clock=LONG_CLOCK, pairs=1)
        )
        play_match(bot_factory.create_bot("exits.py"), FirstPitPlayer(), Terms(pairs=1))
    assert all(count <= initial_count for count, initial_count in zip(count_resources(), initial_counts, strict=True))


@pytest.mark.parametrize("module", ["scipy", "django", "pip"])
def test_python_bots_import_no_other_installed_package(any_backend, module):
    code = f"import asyncio, random, sqlite3, maklum_engine\nasyncio.run(asyncio.sleep(0))\nimport {module}"
    assert f"No module named '{module}'" in query_first_choice(any_backend.get_player_factory({"bot.py": code})).log
