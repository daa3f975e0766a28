"""Backups and records of earlier releases load without data loss. Never regenerate the files in tests/stored."""

import json

import pytest

from maklum_engine.record import RecordError
from maklum_engine.tournament.archive import check_tournament_record
from maklum_engine.tournament.standings import compute_standings
from tests.live_site import LiveSite, wait_for_completion
from tests.requirements import ROOT
from tests.samples import VERBOSE

STORED_DIRECTORY = ROOT / "tests/stored"
EXPECTED_REASONS = {
    "en": "The bot exited with status 1. It must keep answering until its input ends.",
    "th": "บอทปิดตัวด้วยสถานะ 1 บอทต้องตอบต่อไปจนกว่าอินพุตจะหมด",
}


def test_release_0_1_0_backup_restores_and_its_bot_plays(tmp_path, working_sandbox):
    site = LiveSite(tmp_path, "--sandbox", "bubblewrap")
    site.run_command("restore", STORED_DIRECTORY / "backup-0.1.0.zip")
    with site:
        api = site.create_api_client(site.add_user("reader", "--admin"))
        (standing,) = api.get("ladders/maklum/standings").json()["items"]
        record = api.get("tournaments/final/record").json()

        assert (standing["owner"], standing["bot"], round(standing["elo"])) == ("ผู้จัด", "เรือ", 1065)
        assert len(api.get("games").text.splitlines()) == 12
        assert api.get("versions/7/source").text == VERBOSE
        for language, expected_reason in EXPECTED_REASONS.items():
            headers = {"Accept-Language": language}
            version = api.get("versions/8", headers=headers).json()
            side_log_game = api.get("matches/4", headers=headers).json()["games"][0]
            for diagnosis in (version["diagnosis"], side_log_game["diagnosis"]):
                assert diagnosis.splitlines()[0] == expected_reason
                assert "private traceback" in diagnosis
        assert api.get("matches/2/games/1/analysis").json()["result"]["version"] == 1
        assert record["standings"] == json.loads((STORED_DIRECTORY / "tournament-1.json").read_bytes())["standings"]
        check_tournament_record(record)
        match_id = api.post("matches", json={"versions": [7, 1], "pairs": 1}).json()["id"]
        assert [game["ending"] for game in wait_for_completion(api, f"matches/{match_id}")["games"]] == ["finished"] * 2


def test_format_1_record_verifies():
    record = json.loads((STORED_DIRECTORY / "tournament-1.json").read_bytes())

    tournament = check_tournament_record(record)

    assert [(entrant.number, entrant.disqualified_in) for entrant in tournament.entrants] == [
        (1, None),
        (2, None),
        (3, None),
    ]
    rows = [(row.number, row.rank, row.points, row.seed_lead) for row in compute_standings(tournament)]
    assert rows == [(3, 1, 2.0, 143), (1, 2, 0.0, -80), (2, 3, 0.0, -63)]


def test_modified_record_of_format_1_raises_record_error():
    record = json.loads((STORED_DIRECTORY / "tournament-1.json").read_bytes())
    record["standings"][0]["points"] = 3.0

    with pytest.raises(RecordError, match=r"'points' is given as 3\.0"):
        check_tournament_record(record)
