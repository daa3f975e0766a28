"""Release 0.1.0 wrote `championship` as `masters,race=0`, and its records must still verify."""

import json
from pathlib import Path

import pytest

from maklum_engine.record import RecordError, check_match_record
from maklum_engine.rules import RULESETS
from maklum_engine.tournament.archive import check_tournament_record

RECORD_PATH = Path(__file__).parents[1] / "stored" / "tournament-1-no-race.json"


def test_released_record_verifies_with_old_ruleset_name():
    record = json.loads(RECORD_PATH.read_text("utf-8"))
    assert record["rules"] == record["matches"][0]["rules"] == "masters,race=0"

    assert len(check_tournament_record(record).entrants) == 2
    assert check_match_record(record["matches"][0]).terms.rules == RULESETS["championship"]


def test_match_ruleset_must_equal_tournament_ruleset():
    record = json.loads(RECORD_PATH.read_text("utf-8"))
    record["matches"][0]["rules"] = "masters"

    with pytest.raises(RecordError, match="'rules' is given as masters"):
        check_tournament_record(record)
