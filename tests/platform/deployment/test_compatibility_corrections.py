"""Tournaments in which release 0.1.0 turned played results into walkovers. That release wrote the files.

The backup has a finished tournament of each format, whose records are beside it. It also has a running Swiss
with 5 rounds requested for 6 entrants, and a running knockout that is waiting for extra pairs.
"""

import json

import pytest

from maklum_engine.record import RecordError
from maklum_engine.tournament.archive import check_tournament_record
from maklum_engine.tournament.state import Format
from tests.live_site import LiveSite, wait_until
from tests.requirements import ROOT

STORED_DIRECTORY = ROOT / "tests/stored/corrected-0.1.0"


def load_record(format):
    return json.loads((STORED_DIRECTORY / f"{format}.json").read_bytes())


@pytest.mark.parametrize("format", Format)
def test_format_1_record_with_disqualifications_verifies(format):
    record = load_record(format)
    assert record["version"] == 1
    assert len(check_tournament_record(record).disqualifications) == 2


def test_format_1_record_fails_format_2_validation():
    record = load_record("swiss")
    events = [{"entrant_number": entrant["number"]} for entrant in record["entrants"] if entrant["out_in"]]
    with pytest.raises(RecordError, match="standings, row"):
        check_tournament_record(
            record | {"version": 2, "swiss_rounds": 3, "max_pairs": None, "disqualifications": events, "reruns": []}
        )


def test_migrated_tournaments_preserve_standings_and_running_ones_finish(tmp_path, working_sandbox):
    site = LiveSite(tmp_path, "--sandbox", "bubblewrap")
    site.run_command("restore", STORED_DIRECTORY / "backup.zip")
    sides = "Side.objects.filter(match__table__isnull=False)"
    assert site.run_python(f"print({{side.entry.version_id == side.version_id for side in {sides}}})") == "{True}\n"
    with site, site.create_api_client(site.add_user("reader", "--admin")) as api:
        for format in Format:
            record = api.get(f"tournaments/{format}/record").json()
            check_tournament_record(record)
            assert record["standings"] == load_record(format)["standings"]

        for slug in "running-swiss", "running-knockout":
            wait_until(lambda slug=slug: api.get(f"tournaments/{slug}").json()["status"] == "finished")
            assert len(check_tournament_record(api.get(f"tournaments/{slug}/record").json()).rounds) == 3
        assert len(api.get("tournaments/running-knockout/tables").json()["items"][3]["matches"]) == 2

        # A new correction must not reinterpret the migrated ones.
        tables = api.get("tournaments/swiss/tables").json()["items"]
        leader = api.get("tournaments/swiss").json()["standings"][0]
        effect = api.post("tournaments/swiss/disqualify", json={"entry": leader["entry"], "reason": "Copied"}).json()
        assert (effect["changes"], api.get("tournaments/swiss/tables").json()["items"]) == ({}, tables)
        check_tournament_record(api.get("tournaments/swiss/record").json())
