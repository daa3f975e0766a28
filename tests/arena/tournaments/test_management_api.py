import csv

import pytest

from maklum_arena.models import Tournament
from maklum_arena.models.fields import list_time_zones
from maklum_arena.tournaments.services.timing import start_tournament
from tests.arena.factories import create_client
from tests.arena.tournaments.factories import (
    create_test_tournament,
    create_versions,
    download_verified_record,
    start_test_tournament,
)
from tests.arena.tournaments.results import finish_round, finish_tournament, get_void_match_ids

API_URL = "/api/v1/tournaments/final"


@pytest.fixture
def post_action(staff):
    client = create_client(staff)

    def post_action(action, status=200, **payload):
        response = client.post(f"{API_URL}/{action}", payload, "application/json")
        assert response.status_code == status, response.text
        return response.json()

    return post_action


def get_latest_event(client):
    return client.get(f"{API_URL}/audit").json()["items"][0]


def test_dry_run_changes_nothing_and_equals_the_outcome(staff, client, post_action):
    tournament = start_test_tournament(staff, "knockout", 4)
    finish_round(tournament)
    final, before = tournament.tables.last(), client.get(API_URL).json()
    payload = {"entry": tournament.entries.get(number=1).pk, "reason": "Copied code"}

    preview = post_action("disqualify", dry_run=True, **payload)
    assert (client.get(API_URL).json(), preview["voided_matches"]) == (before, [final.match_id])

    assert post_action("disqualify", digest=preview["digest"], **payload) == preview | {"dry_run": False}
    assert client.get(API_URL).json()["standings"] == preview["standings"]
    assert get_void_match_ids() == {final.match_id}


def test_stale_digest_is_rejected(staff, post_action):
    tournament = start_test_tournament(staff, "knockout", 4)
    digest = post_action("rerun", round=1, table=1, dry_run=True)["digest"]
    finish_round(tournament)
    assert (
        "effect has changed" in post_action("rerun", 400, round=1, table=1, reason="Power cut", digest=digest)["detail"]
    )
    assert not get_void_match_ids()


@pytest.mark.parametrize(
    ("action", "payload", "expected"),
    [
        ("disqualify", {"entry": 99999, "reason": "Typo"}, "no entry 99999"),
        ("rerun", {"round": 9, "reason": "Typo"}, "no match to play again"),
        ("rerun", {"round": 1}, "Give a reason"),
        ("swiss-rounds", {"swiss_rounds": 1, "reason": "Late"}, "status is: running"),
    ],
)
def test_invalid_request_names_its_cause_and_changes_nothing(staff, post_action, action, payload, expected):
    start_test_tournament(staff, "swiss", 4)
    assert expected in post_action(action, 400, **payload)["detail"]
    assert not get_void_match_ids()


def test_disqualifying_before_the_start_removes_the_entry(staff, post_action):
    tournament = create_test_tournament(staff, "swiss", create_versions(3))
    entry_id = tournament.entries.first().pk
    post_action("disqualify", entry=entry_id, dry_run=True)
    assert tournament.entries.count() == 3
    post_action("disqualify", entry=entry_id, reason="Not enrolled")
    assert tournament.entries.count() == 2


def test_reason_is_visible_only_to_staff_and_the_affected_owner(staff, client, post_action):
    tournament = start_test_tournament(staff, "swiss", 4)
    finish_tournament(tournament)
    entry, other_entry = tournament.entries.all()[:2]
    post_action("disqualify", entry=entry.pk, reason="medical reason")

    owner, other = create_client(entry.version.bot.owner), create_client(other_entry.version.bot.owner)
    for reader, expected in (client, False), (other, False), (owner, True), (create_client(staff), True):
        page = reader.get("/tournaments/final/details/").text
        assert "Disqualified" in page
        assert ("medical reason" in page, "medical reason" in reader.get(f"{API_URL}/audit").text) == (
            expected,
            expected,
        )
        assert b"medical reason" not in reader.get(f"{API_URL}/record").getvalue()


def test_audit_trail_stores_the_score_that_a_rerun_replaced(staff, client, post_action):
    tournament = start_test_tournament(staff, "knockout", 2)
    finish_tournament(tournament)
    post_action("rerun", round=1, reason="Power cut")
    change = get_latest_event(client)["changes"]["table:1:1"]
    assert (change["old"]["scores"], change["new"]["scores"]) == ([[1, 0]], [])
    assert " 1–0 " in client.get("/tournaments/final/details/").text


def test_each_action_is_audited_with_old_and_new_values(staff, post_action):
    tournament = create_test_tournament(staff, "swiss", create_versions(4))

    def assert_changes(**expected):
        changes = get_latest_event(create_client(staff))["changes"]
        assert {field: (values["old"], values["new"]) for field, values in changes.items()} == expected

    post_action("swiss-rounds", swiss_rounds=3, reason="More time")
    assert_changes(swiss_rounds=(None, 3))
    start_tournament(staff, tournament)
    finish_round(tournament)
    assert post_action("pause", reason="Lunch")["status"] == "paused"
    assert_changes(status=("running", "paused"))
    post_action("resume", reason="Back")
    assert_changes(status=("paused", "running"))
    post_action("hide")
    assert_changes(hidden=(False, True))
    post_action("reveal", round=1)
    assert_changes(revealed=(0, 1))
    post_action("reveal", round=None)
    assert_changes(hidden=(True, False))
    create_client(staff).post(f"/admin/arena/tournament/{tournament.pk}/change/", {"name": "Cup", "description": ""})
    assert_changes(name=("Final", "Cup"))
    post_action("cancel", reason="Flood")
    assert_changes(status=("running", "cancelled"))
    assert "<del>Final</del> → <ins>Cup</ins>" in create_client(staff).get("/tournaments/final/details/").text


def test_swiss_plays_the_requested_rounds_or_does_not_start(staff, client, post_action):
    tournament = create_test_tournament(staff, "swiss", create_versions(6), swiss_rounds=6)
    assert "at most 5 rounds without a rematch" in post_action("start", 400)["detail"]
    assert Tournament.objects.get().status == "open"
    post_action("swiss-rounds", swiss_rounds=5, reason="Too few entrants")
    assert post_action("start")["planned_rounds"] == 5
    finish_tournament(tournament)
    assert len(download_verified_record(client, tournament)["rounds"]) == 5


def test_csv_has_the_version_number_beside_the_version_id(staff, client):
    tournament = start_test_tournament(staff, "swiss", 2)
    header, *rows = csv.reader(client.get(f"{API_URL}/standings.csv").content.decode("utf-8-sig").splitlines())
    assert header[3:5] == ["version", "version_number"]
    assert {tuple(row[3:5]) for row in rows} == {(str(entry.version_id), "1") for entry in tournament.entries.all()}


def test_time_zone_list_has_only_utc_and_geographic_zones():
    assert {"UTC", "Asia/Bangkok", "America/Argentina/Salta"} <= set(list_time_zones())
    assert not [
        name for name in list_time_zones() if name.startswith(("Factory", "Etc/", "build/", "EST", "localtime"))
    ]
