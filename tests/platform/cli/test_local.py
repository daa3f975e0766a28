import json
import os
import pty
import shutil
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from maklum_engine.record import check_match_record
from maklum_platform.starter_kits import read_kit
from tests.requirements import VECTORS, require_dependency

START_REQUEST = "choose south 7 7 7 7 7 7 7 0 7 7 7 7 7 7 7 0 turn 0 0 1000"


def test_no_arguments_lists_commands(maklum):
    command_names = {line.split()[0] for line in maklum().stdout.partition("Commands:\n")[2].splitlines()}
    assert command_names >= {"new", "check", "play", "compare", "ask", "login", "submit", "status", "verify", "doctor"}


def test_local_match_imports_no_slow_module(maklum):
    maklum.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    lines = maklum("play", "kit", "house:greedy", "--pairs", "1").stderr.splitlines()
    imported_modules = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in imported_modules
    assert not imported_modules & {"django", "celery", "numpy", "numba", "rich.console", "httpx", "docker"}


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["play", "kit"], "Missing argument"),
        (["play", "kit", "absent.py"], "no file or directory absent.py"),
        (["play", "kit", "house:nobody"], "random"),
        (["play", "kit", "kit/README.md"], "no source file"),
        (["play", "kit", "kit", "--pairs", "0"], "pairs"),
        (["play", "kit", "kit", "--html", "absent/match.html"], "no directory absent"),
        (["compare", "kit", "kit", "--rules", "chess"], "masters"),
        (["check", "kit", "--clock", "fast"], "1+0.02"),
        (["new", "other", "--language", "cobol"], "javascript"),
        (["ask", "kit", "choose south 7 7"], START_REQUEST),
        (["ask", "kit", START_REQUEST.replace("7", "8", 1)], "99 seeds"),
        (["ask", "kit", "choose south 0 0 0 0 0 0 0 49 7 7 7 7 7 7 7 0 turn 0 0 9"], "empty"),
        (["verify", "kit/bot.py"], "not a JSON record"),
        (["images", "cobol"], "javascript"),
        (["submit", "kit"], "maklum login"),
        (["login", "example"], "http://"),
    ],
    ids=lambda value: " ".join(value)[:40] if isinstance(value, list) else "",
)
def test_usage_error_is_short_and_names_the_cause(maklum, arguments, expected_message):
    assert expected_message in maklum.run_expecting_error(*arguments)


def test_new_writes_kit_and_never_overwrites_files(maklum):
    maklum("new", "บอท/crab", "--language", "rust")
    directory = maklum.directory / "บอท/crab"
    assert sorted(path.name for path in directory.iterdir()) == ["README.md", "bot.rs", "rules.rs"]
    (directory / "bot.rs").write_text("mine")
    assert "already has" in maklum.run_expecting_error("new", "บอท/crab", "--language", "rust")
    assert (directory / "bot.rs").read_text() == "mine"


def test_play_reports_the_same_match_for_a_directory_a_file_and_an_archive(maklum):
    (maklum.directory / "kit.zip").write_bytes(read_kit("python").build_zip())
    reports = [
        maklum.run_json("play", bot, "house:random", "--pairs", "3", "--seed", "1", "--rules", "masters")
        for bot in ("kit", "kit/bot.py", "kit.zip")
    ]
    report = reports[0]
    assert (report["seed"], sum(report["score"]), len(report["games"])) == (1, 3, 6)
    expected_fields = {
        "pair": 1,
        "south": 0,
        "start": [7] * 7,
        "ending": "finished",
        "offender": None,
        "diagnosis": None,
    }
    assert report["games"][0].items() >= expected_fields.items()
    assert str(check_match_record(report).terms.rules) == "masters"
    assert len({str([game["choices"] for game in report["games"]]) for report in reports}) == 1


def test_play_reports_forfeit_with_diagnosis(maklum):
    maklum.write_bot("bad.py", r"print('\x1b[2Jหมาก'); return 1 // 0")
    report = maklum.run_json("play", "kit", "bad.py", "--pairs", "1")
    assert report["score"] == [1, 0]
    assert [(game["offender"], game["stores"]) for game in report["games"]] == [
        ("north", [98, 0]),
        ("south", [0, 98]),
    ]
    assert "ZeroDivisionError" in report["games"][0]["diagnosis"]

    output = maklum("play", "kit", "bad.py", "--pairs", "2").stdout
    assert "bad.py forfeited 4 games (crash)" in output
    assert output.count("Traceback") == 1
    assert "หมาก" in output
    assert "\x1b" not in output


def test_play_writes_html_replay_with_both_logs(maklum):
    for name in ("first", "second"):
        maklum.write_bot(f"{name}.py", f"print('logged-by-{name}'); return position.legal_pits()[0]")
    maklum.run_json("play", "first.py", "second.py", "--pairs", "1", "--html", "match.html")
    page = (maklum.directory / "match.html").read_text(encoding="utf-8")
    assert "logged-by-first" in page
    assert "logged-by-second" in page


def test_check_passes_valid_bot_and_diagnoses_invalid_bot(maklum):
    assert "kit is ready" in maklum("check", "kit").stdout
    maklum.write_bot("bad.py", "return 8")
    report = maklum.run_json("check", "bad.py", status=1)
    assert report["status"] == "failed"
    assert "Answer: sow 8" in report["diagnosis"]


def test_compile_error_includes_compiler_output(maklum):
    require_dependency(shutil.which("gcc"), "gcc")
    (maklum.directory / "bad.c").write_text("int main(void) { return undeclared_pit; }")
    assert "undeclared_pit" in maklum("check", "bad.c", status=1).stdout
    assert "undeclared_pit" in maklum("play", "kit", "bad.c", status=1).stderr


def test_ask_forwards_request_and_ruleset_unchanged(maklum):
    (maklum.directory / "echo.py").write_text(
        "import sys\nfor line in sys.stdin:\n    if line.startswith('maklum'): rules = line; print('ready')\n"
        "    if line.startswith('choose'): print('got', rules, 'got', line); print('sow', pit, 'why not')\n".replace(
            "pit", "next(n for n in range(1, 8) if line.split()[n + 1] != '0')"
        )
    )
    requests = (line for game in VECTORS for seat_requests in game["requests"] for line in seat_requests)
    request = next(line for line in requests if line.startswith("choose north") and " race " in line)
    reply = maklum.run_json("ask", "echo.py", "--rules", "sungka", f"{request} 777")
    assert f"got {request} 777" in reply["log"]
    assert "capture_takes_last=1" in reply["log"]
    assert reply["comment"] == "why not"


def test_ask_prints_choice_or_traceback(maklum):
    assert "kit chose pit" in maklum("ask", "kit", *START_REQUEST.split()).stdout
    maklum.write_bot("bad.py", "return 1 // 0")
    assert maklum("ask", "bad.py", START_REQUEST, status=1).stdout.count("Traceback") == 1


def test_compare_result_is_independent_of_job_count(maklum):
    one_job_report, three_job_report = (
        maklum.run_json("compare", "kit", "house:random", "--seed", "1", "--jobs", jobs) for jobs in "13"
    )
    assert one_job_report == three_job_report
    assert one_job_report["verdict"] == "better"
    assert one_job_report["elo"] > 200
    assert one_job_report["wins"] + one_job_report["draws"] + one_job_report["losses"] == one_job_report["pairs"]


def test_compare_reports_weaker_bot_and_its_forfeits(maklum):
    maklum.write_bot("bad.py", "return 8")
    output = maklum("compare", "bad.py", "house:random").stdout
    assert "bad.py is worse than house:random" in output
    assert "bad.py forfeited" in output


@pytest.mark.parametrize(
    "interrupt",
    [
        lambda pid: os.killpg(pid, signal.SIGINT),
        lambda pid: os.kill(pid, signal.SIGTERM),
        lambda pid: os.killpg(pid, signal.SIGHUP),
    ],
    ids=["sigint", "sigterm", "sighup"],
)
def test_interrupted_compare_leaves_no_processes_or_files(maklum, interrupt):
    marker, temporary_directory = maklum.directory / "playing", maklum.directory / "scratch"
    temporary_directory.mkdir()
    maklum.environment["TMPDIR"] = str(temporary_directory)
    choose_body = f"open({str(marker)!r}, 'w'); __import__('time').sleep(0.01); return position.legal_pits()[0]"
    maklum.write_bot("slow.py", choose_body)
    with maklum.start_command(
        "compare", "slow.py", "kit", "--jobs", "2", "--sandbox", "none", start_new_session=True
    ) as process:
        while not marker.exists():
            assert process.poll() is None
            time.sleep(0.02)
        children = psutil.Process(process.pid).children(recursive=True)
        interrupt(process.pid)
        _, stderr = process.communicate(timeout=60)
    assert (process.returncode, stderr) == (130, "")
    for child in psutil.wait_procs(children, timeout=0.2)[1]:
        with suppress(psutil.NoSuchProcess):
            assert child.status() == psutil.STATUS_ZOMBIE
    assert not list(temporary_directory.iterdir())


def test_command_removes_orphans_of_killed_command(maklum):
    require_dependency(shutil.which("bwrap"), "bubblewrap")
    maklum.write_bot("slow.py", "__import__('time').sleep(0.05); return position.legal_pits()[0]")
    with tempfile.TemporaryDirectory(dir="/tmp") as temporary_directory:
        Path(temporary_directory).chmod(0o755)
        maklum.environment["TMPDIR"] = temporary_directory
        with maklum.start_command("play", "slow.py", "kit", "--sandbox", "bubblewrap") as process:
            while not list(Path(temporary_directory).glob("maklum-bots-*")):
                assert process.poll() is None
                time.sleep(0.02)
            process.kill()
        maklum("check", "house:random", "--sandbox", "bubblewrap")
        assert not list(Path(temporary_directory).glob("maklum-bots-*"))


def test_progress_bar_on_terminal_does_not_corrupt_json(maklum):
    maklum.write_bot("slow.py", "__import__('time').sleep(0.02); return position.legal_pits()[0]")
    maklum.environment["TERM"] = "xterm"
    master_descriptor, slave_descriptor = pty.openpty()
    output = b""
    with maklum.start_command(
        "play", "slow.py", "slow.py", "--pairs", "1", "--json", stderr=slave_descriptor
    ) as process:
        os.close(slave_descriptor)
        with suppress(OSError):
            while chunk := os.read(master_descriptor, 4096):
                output += chunk
        assert json.load(process.stdout)["score"] == [0.5, 0.5]
    os.close(master_descriptor)
    assert "━" in output.decode()


def test_doctor_prints_setup_hint_for_unavailable_sandbox(maklum):
    maklum.environment["DOCKER_HOST"] = f"unix://{maklum.directory}/no-engine"
    maklum.environment["PATH"] = str(Path(sys.executable).parent)
    report = maklum.run_json("doctor", "--sandbox", "docker", status=1)
    findings = {finding["subject"]: finding for finding in report["findings"]}
    assert (report["ok"], report["sandbox"], report["languages"]) == (False, "none", ["python"])
    assert "No Docker engine responds" in findings["Sandbox"]["detail"]
    assert findings["Python"]["ok"]
    assert "Install rustc" in findings["Rust"]["detail"]
    assert "No Docker engine responds" in maklum("images", "python", status=1).stderr
    assert "No Docker engine responds" in maklum.run_expecting_error(
        "play", "kit", "kit", "--sandbox", "docker", status=1
    )
