import pytest

from maklum_arena.matches.table_matches import get_table_evidence
from maklum_arena.models import Match, Tournament
from maklum_arena.tournaments.estimates import estimate_tournament
from maklum_arena.tournaments.services.corrections import rerun_tables
from maklum_arena.tournaments.services.visibility import hide_results
from maklum_engine.record import RecordError
from maklum_engine.tournament.archive import check_tournament_record
from tests.arena.factories import create_client
from tests.arena.tournaments.factories import download_verified_record, start_test_tournament
from tests.arena.tournaments.results import finish_round, finish_tournament, get_void_match_ids


def test_table_is_extended_until_its_lead_is_clear(staff, client):
    tournament = start_test_tournament(staff, "knockout", 2, pairs=2, max_pairs=16)
    finish_round(tournament)
    assert get_table_evidence(Match.objects.earliest("pk"))[:5] == (2, 0, 0, False, True)
    finish_tournament(tournament)

    matches = list(Match.objects.order_by("pk"))
    match_ids = [match.pk for match in matches]
    assert [match.pairs for match in matches] == [2, 2, 4]
    assert all(get_table_evidence(match) == (8, 0, 0, True, False, match_ids) for match in matches)
    [table] = client.get("/api/v1/tournaments/final/tables").json()["items"]
    assert (table["is_clear"], table["reason"], table["matches"]) == (True, "extra-pairs", match_ids)
    assert "clear after 8 pairs" in client.get("/tournaments/final/chart/").text
    record = download_verified_record(client, tournament)
    del record["matches"][-1]
    with pytest.raises(RecordError, match="extra pairs: its match is missing"):
        check_tournament_record(record)


def test_leader_at_the_cap_advances_as_too_close_to_call(staff, client):
    tournament = start_test_tournament(staff, "knockout", 2, pairs=1, max_pairs=3)
    finish_round(tournament)
    finish_tournament(tournament, max)
    assert download_verified_record(client, tournament)["standings"][0]["number"] == 2
    assert "too close to call after 3 pairs" in client.get("/tournaments/final/chart/").text


def test_hiding_and_rerunning_cover_every_match_of_a_table(staff, client):
    tournament = start_test_tournament(staff, "knockout", 2, pairs=1, max_pairs=3)
    finish_tournament(tournament)
    hide_results(staff, tournament)
    assert client.get("/api/v1/matches").json()["items"] == []
    assert set(rerun_tables(staff, tournament, 1, 1, "Power cut").voided_matches) == get_void_match_ids()
    assert len(get_void_match_ids()) == 3


@pytest.mark.parametrize(
    ("fields", "expected"),
    [({}, None), ({"max_pairs": 32}, 32), ({"max_pairs": 32, "format": "swiss"}, None)],
)
def test_api_extends_only_knockouts_and_only_on_request(staff, fields, expected):
    payload = {"name": "Cup", "format": "knockout", **fields}
    assert create_client(staff).post("/api/v1/tournaments", payload, "application/json").json()["max_pairs"] == expected


def test_cap_below_the_match_length_is_rejected(staff):
    payload = {"name": "Cup", "format": "knockout", "pairs": 8, "max_pairs": 4}
    response = create_client(staff).post("/api/v1/tournaments", payload, "application/json")
    assert (response.status_code, "The cap (4) is less than" in response.json()["detail"]) == (400, True)


def test_estimate_accounts_for_the_cap(site):
    fixed, extended = (
        estimate_tournament(Tournament(format="knockout", pairs=8, max_pairs=cap), 16) for cap in (None, 64)
    )
    assert (fixed.game_count, fixed.max_game_count, extended.game_count, extended.max_game_count) == (
        240,
        240,
        240,
        1920,
    )
    assert extended.max_duration > 7 * fixed.max_duration
