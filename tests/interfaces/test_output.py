"""The keys of `--json` output, of records and of the login file, and the columns of CSV downloads."""

# ruff: noqa: F811 (the imported fixtures are also parameter names)
import json
import re
import sys
from pathlib import Path

import pytest

from maklum_engine.tournament.state import Format
from tests.engine.tournament.test_archive import create_tournament_record
from tests.interfaces.comparison import assert_matches_snapshot
from tests.platform.cli.conftest import maklum  # noqa: F401
from tests.platform.cli.test_live import live_site  # noqa: F401
from tests.samples import GREEDY
from tests.sandbox.similarity.solutions import generate_code

LOCAL_COMMANDS = {
    "ask": ["kit", "choose south 7 7 7 7 7 7 7 0 7 7 7 7 7 7 7 0 turn 0 0 10000"],
    "check": ["kit", "--clock", "10+1"],
    "compare": ["house:greedy", "house:random", "--seed", "1", "--jobs", "1"],
    "league": ["house:greedy", "house:random", "absent.py", "--seed", "1", "--max-pairs", "8", "--jobs", "1"],
    "play": ["house:greedy", "house:random", "--seed", "1", "--pairs", "1"],
}


def collect_key_paths(value, prefix=""):
    if isinstance(value, list):
        for item in value:
            yield from collect_key_paths(item, f"{prefix}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            path = f"{prefix}.{key}".removeprefix(".")
            yield path
            yield from collect_key_paths(item, path)


def assert_keys_match_snapshot(name, value):
    assert_matches_snapshot(f"json/{name}", sorted(set(collect_key_paths(value))))


@pytest.mark.parametrize("command", LOCAL_COMMANDS)
def test_local_command_keys_match_snapshot(maklum, command):
    assert_keys_match_snapshot(command, maklum.run_json(command, *LOCAL_COMMANDS[command], "--sandbox", "none"))


def test_doctor_keys_match_snapshot(maklum):
    # With no compiler on PATH, no kit is compiled. The exit status depends on the host.
    maklum.environment["PATH"] = str(Path(sys.executable).parent)
    with maklum.start_command("doctor", "--sandbox", "none", "--json") as process:
        output, _ = process.communicate(timeout=240)

    assert_keys_match_snapshot("doctor", json.loads(output))


def test_tournament_record_and_verify_keys_match_snapshots(maklum, tmp_path):
    record_text = create_tournament_record(Format.SWISS)[1]
    (tmp_path / "record.json").write_text(record_text, encoding="utf-8")

    assert_keys_match_snapshot("tournament_record", json.loads(record_text))
    assert_keys_match_snapshot("verify", maklum.run_json("verify", "record.json"))


def test_similarity_keys_match_snapshot(maklum, tmp_path):
    for name in ("original.py", "copy.py"):
        (tmp_path / name).write_text(generate_code(0))

    assert_keys_match_snapshot("similarity", maklum.run_json("similarity", "original.py", "copy.py", "absent.py"))


def test_site_command_and_login_file_keys_match_snapshots(maklum, live_site, tmp_path):
    maklum.write_bot("first_pit.py", "return position.legal_pits()[0]")
    (tmp_path / "greedy.py").write_text(GREEDY)
    token = live_site.add_user("author")
    maklum("login", live_site.url, "--token", token)

    rated_version = maklum.run_json("submit", "first_pit.py", "--name", "candidate")
    status = maklum.run_json("status")
    with maklum.start_command("submit", "greedy.py", "--name", "candidate", "--test", "--json") as process:
        # The command prints the comparison's URL. Stop the comparison, which would take long to finish.
        comparison_id = re.search(r"(\d+)/?$", process.stderr.readline())[1]
        with live_site.create_api_client(token) as client:
            client.post(f"comparisons/{comparison_id}/stop")
        tested_version = json.loads(process.communicate(timeout=240)[0])

    assert_keys_match_snapshot("login_file", json.loads(maklum.login_file.read_bytes()))
    assert_keys_match_snapshot("submit", rated_version | {"comparison": tested_version["comparison"]})
    assert_keys_match_snapshot("status", status)


def test_standings_csv_columns_match_snapshot(live_site):
    with live_site.create_api_client(live_site.add_user("organizer", "--admin")) as client:
        version_ids = [bot["latest"]["id"] for bot in client.get("bots").json()["items"][:2]]
        payload = {"name": "Cup", "format": "knockout", "versions": version_ids, "pairs": 1}
        slug = client.post("tournaments", json=payload).raise_for_status().json()["slug"]
        client.post(f"tournaments/{slug}/start").raise_for_status()
        response = client.get(f"tournaments/{slug}/standings.csv").raise_for_status()

    assert_matches_snapshot("standings_csv", response.content.decode("utf-8-sig").splitlines()[0].split(","))


def test_queue_kinds_match_snapshot(client, site):
    assert_matches_snapshot("queue_kinds", [row["kind"] for row in client.get("/api/v1/queue").json()["lines"]])
