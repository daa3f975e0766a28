import json
import os
import shutil
import signal
import zipfile

import psutil
import pytest

from tests.live_site import wait_until


def test_directory_of_versions_is_rated_despite_broken_ones(maklum, working_sandbox):
    versions = maklum.directory / "versions"
    shutil.copytree(maklum.directory / "kit", versions / "v2")
    maklum.write_bot("versions/v1.py", "return position.legal_pits()[0]")
    maklum.write_bot("versions/illegal.py", "return 8")
    (versions / "broken.c").write_text("int main(")
    with zipfile.ZipFile(versions / "no-code.zip", "w") as archive:
        archive.writestr("notes.txt", "")
    (versions / "notes.txt").touch()
    for name in (".git", "__pycache__"):
        (versions / name).mkdir()

    result = maklum("league", "versions", "--json", "--seed", "1", "--max-pairs", "16", "--jobs", "2")

    report = json.loads(result.stdout)
    assert [row["name"] for row in report["standings"]] == ["versions/v2", "versions/v1.py", "versions/illegal.py"]
    assert [row["forfeits"] > 0 for row in report["standings"]] == [False, False, True]
    assert "8" in report["standings"][2]["diagnosis"]
    assert all(row["pairs"] >= 16 and row["margin"] > 0 for row in report["standings"])
    errors = {row["name"]: row["error"] for row in report["failed"]}
    assert errors.keys() == {"versions/broken.c", "versions/no-code.zip"}
    assert errors["versions/broken.c"].strip() in result.stderr
    assert (report["status"], report["anchor"], report["seed"]) == ("finished", None, 1)


def test_table_is_repeatable_and_distinguishes_duplicates(maklum):
    arguments = "league", "house:random", "house:random", "house:sampan", "--max-pairs", "16", "--seed", "1"

    output = maklum(*arguments, "--jobs", "2").stdout

    assert output == maklum(*arguments, "--jobs", "2").stdout
    header, first_row, *lines = output.splitlines()
    assert header.split()[:4] == ["Rank", "Bot", "Elo", "Margin"]
    assert first_row.split()[:4] == ["1", "house:sampan", "1500", "±"]
    assert sorted("house:random (2)" in line for line in lines[:2]) == [False, True]


def test_interrupt_prints_table_and_leaves_no_processes(maklum):
    counter_path = maklum.directory / "started"
    # One byte for each process. Each match starts two.
    (maklum.directory / "counting.py").write_text(
        f"from maklum_engine import run\nwith open({str(counter_path)!r}, 'a') as file: file.write('x')\n"
        "run(lambda position: __import__('time').sleep(0.001) or position.legal_pits()[0])\n"
    )
    arguments = "league", "counting.py", "house:greedy", "--jobs", "1", "--sandbox", "none"
    with maklum.start_command(*arguments, start_new_session=True) as process:
        wait_until(lambda: counter_path.exists() and counter_path.stat().st_size > 4, interval=0.02)
        children = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        stdout, stderr = process.communicate(timeout=60)

    assert (process.returncode, stderr) == (130, "")
    assert [line.split()[1] for line in stdout.splitlines()[:3]] == ["Bot", "house:greedy", "counting.py"]
    assert "Interrupted after" in stdout
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, timeout=2)[1])


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["league", "kit/bot.py"], "kit/bot.py is no directory"),
        (["league", "kit"], "kit contains 1"),
        (["league", "kit", "house:absent"], "Unknown house bot"),
        (["compare", "kit", "kit", "--elo", "0"], "--elo"),
    ],
)
def test_usage_error_names_the_cause(maklum, arguments, expected_message):
    assert expected_message in maklum.run_expecting_error(*arguments)


def test_league_fails_if_fewer_than_two_bots_build(maklum):
    error_output = maklum("league", "absent.py", "house:random", status=1).stderr

    assert "no file or directory" in error_output
    assert "1 of 2 could be built" in error_output


def test_compare_needs_fewer_pairs_for_larger_gain(maklum):
    arguments = "compare", "house:greedy", "house:greedy", "--seed", "1", "--jobs", "1"

    small_gain, large_gain = (maklum.run_json(*arguments, "--elo", elo) for elo in ("60", "300"))

    assert (small_gain["tested_elo"], large_gain["tested_elo"]) == (60, 300)
    assert large_gain["pairs"] < small_gain["pairs"]
    assert "A gain of 300 Elo" in large_gain["sentence"]
