"""Local commands use a sandbox by default, so that `check` agrees with a site."""

import os
import random
import shutil
import sys
from pathlib import Path

import pytest

from maklum_platform.cli.local_sandbox import SANDBOX_LIMITS
from maklum_platform.starter_kits import write_kit
from maklum_sandbox.intake import MAX_UPLOAD_BYTES
from tests.platform.cli.test_local import START_REQUEST
from tests.requirements import require_dependency

FIRST_PIT = "return position.legal_pits()[0]"


@pytest.fixture(autouse=True)
def require_bubblewrap():
    require_dependency(shutil.which("bwrap"), "bubblewrap")


def disable_bubblewrap(maklum):
    maklum.environment["PATH"] = str(Path(sys.executable).parent)


def disable_docker(maklum):
    maklum.environment["DOCKER_HOST"] = f"unix://{maklum.directory}/no-engine"


@pytest.mark.parametrize(
    ("statement", "expected_diagnosis"),
    [
        ("table = b'x' * (400 << 20); __import__('time').sleep(0.5)", "more memory"),
        ("open('notes.txt', 'wb').write(bytes(17 << 20))", "filled its scratch space"),
    ],
    ids=["allocates-400-mb", "writes-17-mb"],
)
def test_check_fails_bot_that_exceeds_sandbox_limit(maklum, statement, expected_diagnosis):
    maklum.write_bot("bot.py", f"{statement}; {FIRST_PIT}")
    report = maklum.run_json("check", "bot.py", "--clock", "20+0", status=1)
    assert (report["status"], report["sandbox"], report["untested_limits"]) == ("failed", "bubblewrap", [])
    assert expected_diagnosis in report["diagnosis"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["play", "bot.py", "house:random", "--pairs", "1"],
        ["compare", "bot.py", "house:random", "--jobs", "1", "--seed", "1"],
        ["ask", "bot.py", START_REQUEST],
    ],
    ids=lambda arguments: arguments[0],
)
def test_command_uses_a_sandbox_unless_it_is_disabled(maklum, arguments):
    marker = maklum.directory / "marker"
    maklum.write_bot("bot.py", f"open({str(marker)!r}, 'w'); {FIRST_PIT}")
    assert "FileNotFoundError" in maklum(*arguments, status=int(arguments[0] == "ask")).stdout
    assert not marker.exists()
    assert not maklum(*arguments, "--sandbox", "none").stderr
    assert marker.exists()


def test_check_without_a_working_sandbox_warns_and_lists_untested_limits(maklum):
    disable_bubblewrap(maklum)
    disable_docker(maklum)
    result = maklum("check", "kit")
    assert "No sandbox works here, so bots run unsandboxed" in result.stderr
    assert "kit is ready" in result.stdout
    assert "- 256 MB of memory" in result.stdout
    report = maklum.run_json("check", "kit")
    assert (report["sandbox"], report["untested_limits"]) == ("none", list(SANDBOX_LIMITS))
    assert "No sandbox works here" in maklum("check", "kit", "--sandbox", "auto", status=1).stderr


def test_docker_is_the_default_where_bubblewrap_is_missing(maklum):
    require_dependency(os.environ.get("DOCKER_HOST"), "DOCKER_HOST, as scripts/docker-for-tests prints it")
    disable_bubblewrap(maklum)
    report = maklum.run_json("check", "kit", "--rules", "masters")
    assert (report["status"], report["sandbox"], report["untested_limits"]) == ("ready", "docker", [])


def test_bot_runs_unsandboxed_if_the_sandbox_lacks_its_language(maklum):
    # This wrapper runs the bot, but fails the query with which the sandbox locates the real executable.
    node = require_dependency(shutil.which("node"), "node")
    wrapper = maklum.directory / "bin/node"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\n[ "$1" != --print ] && exec "{node}" "$@"\n')
    wrapper.chmod(0o755)
    maklum.environment["PATH"] = f"{wrapper.parent}{os.pathsep}{maklum.environment['PATH']}"
    disable_docker(maklum)
    write_kit("javascript", maklum.directory / "js")
    result = maklum("check", "js", "--rules", "masters", "--clock", "20+0")
    assert "cannot run JavaScript, so bots run unsandboxed" in result.stderr
    assert "were not tested" in result.stdout


def test_check_reports_each_default_ruleset_and_requires_one_pass(maklum):
    maklum.write_bot("masters.py", f"assert str(position.rules) == 'masters'; {FIRST_PIT}")
    report = maklum.run_json("check", "masters.py")
    assert [(trial["rules"], trial["status"]) for trial in report["trials"]] == [
        ("maklum", "failed"),
        ("masters", "ready"),
    ]
    assert (report["status"], report["diagnosis"], report["trial"]) == ("ready", None, report["trials"][1]["trial"])
    output = maklum("check", "masters.py").stdout
    for expected in ("masters.py is ready", "masters: passed", "maklum: failed", "AssertionError"):
        assert expected in output
    report = maklum.run_json("check", "masters.py", "--rules", "maklum", "--rules", "sungka", status=1)
    assert [trial["rules"] for trial in report["trials"]] == ["maklum", "sungka"]


def test_check_rejects_a_directory_that_exceeds_the_upload_limit(maklum):
    (maklum.directory / "kit/table").write_bytes(random.Random(0).randbytes(MAX_UPLOAD_BYTES))
    assert "20 MB" in maklum.run_expecting_error("check", "kit")
