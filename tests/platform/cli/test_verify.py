import json

import pytest

from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.record import build_game_record, build_match_record
from maklum_engine.referee.match import play_match
from maklum_engine.terms import Terms
from maklum_engine.tournament.state import Format
from tests.engine.tournament.test_archive import create_tournament_record
from tests.requirements import ROOT

MATCH = play_match(HOUSE_BOTS["random"].entrant, HOUSE_BOTS["greedy"].entrant, Terms(pairs=2, seed=1))
RECORD_FACTORIES = {
    "game": lambda: build_game_record(MATCH.games[0], MATCH.terms.rules, ["บอท", "b"]),
    "match": lambda: build_match_record(MATCH, ["บอท", "b"]),
    "tournament": lambda: json.loads(create_tournament_record(Format.SWISS)[1]),
}


def get_last_game(record):
    match = record.get("matches", [record])[-1]
    return match.get("games", [match])[-1]


@pytest.mark.parametrize("kind", RECORD_FACTORIES)
def test_verify_accepts_valid_record_and_rejects_modified_record(maklum, kind):
    record, path = RECORD_FACTORIES[kind](), maklum.directory / "record.json"
    path.write_text(json.dumps(record, ensure_ascii=False, indent=1), encoding="utf-8-sig", newline="\r\n")
    assert f"Verified: a {kind} of" in maklum("verify", path.name).stdout

    get_last_game(record)["stores"][0] += 1
    path.write_text(json.dumps(record))
    report = maklum.run_json("verify", path.name, status=1)
    assert not report["valid"]
    assert "the stores are given as" in report["detail"]


def test_verify_accepts_released_record_and_reports_corrections(maklum):
    output = maklum("verify", str(ROOT / "tests/stored/corrected-0.1.0/swiss.json")).stdout
    assert "Disqualifications: 2." in output


@pytest.mark.parametrize("text", ["[]", '{"format": "chess"}', "[" * 100_000], ids=["list", "other", "deep"])
def test_verify_reports_usage_error_for_other_file_types(maklum, text):
    (maklum.directory / "other.json").write_text(text)
    assert " not " in maklum.run_expecting_error("verify", "other.json")
