import pytest

from tests.arena.factories import create_client, create_user
from tests.arena.tournaments.factories import create_test_tournament, create_versions


def post_json(client, path, **payload):
    return client.post(f"/api/v1/{path}", payload, content_type="application/json")


def test_api_creates_and_starts_a_publicly_readable_tournament(staff, play_tournaments, client):
    versions = [version.pk for version in create_versions(4)]
    payload = {"name": "Cup", "format": "knockout", "versions": versions, "pairs": 1}
    assert post_json(client, "tournaments", **payload).status_code == 401
    assert post_json(create_client(create_user()), "tournaments", **payload).status_code == 403
    response = post_json(create_client(staff), "tournaments", **payload)
    assert (response.status_code, response.json()["slug"]) == (201, "cup")
    assert post_json(create_client(staff), "tournaments/cup/start").json()["status"] == "running"
    assert post_json(create_client(staff), "tournaments/cup/start").status_code == 400
    play_tournaments()

    tournament = client.get("/api/v1/tournaments/cup").json()
    assert (tournament["status"], tournament["join_code"]) == ("finished", None)
    assert [(row["rank"], row["points"]) for row in tournament["standings"]] == [(1, 2), (2, 1), (3, 0), (3, 0)]
    [final] = client.get("/api/v1/tournaments/cup/tables?round=2").json()["items"]
    assert final["winner"] == tournament["standings"][0]["version"]
    assert client.get(f"/api/v1/matches/{tournament['matches'][-1]}").json()["versions"] == final["versions"]


@pytest.mark.parametrize(
    ("fields", "expected_error"),
    [
        ({"format": "league"}, "round-robin"),
        ({"versions": [99999]}, "no version 99999"),
        ({"name": " "}, "1 to 80 characters"),
        ({"rules": "chess"}, "rules: Enter one of maklum"),
        ({"time_zone": "Siam"}, "Asia/Bangkok"),
        ({"deadline": "2999-01-01T09:00"}, "timezone"),
        ({"entries_per_user": 10**30}, "entries_per_user"),
    ],
)
def test_invalid_payload_error_names_the_cause(staff, fields, expected_error):
    response = post_json(create_client(staff), "tournaments", **{"name": "Cup", "format": "swiss"} | fields)
    assert response.status_code in (400, 422)
    assert expected_error in response.json()["detail"]


def test_duplicate_names_get_unique_slugs(staff):
    assert [create_test_tournament(staff, name="New").slug for _ in range(2)] == ["new-2", "new-3"]


def test_entry_api_lets_only_the_owner_enter_read_and_withdraw(staff):
    [version] = create_versions(1)
    tournament = create_test_tournament(staff)
    owner_client, other_client = create_client(version.bot.owner), create_client(create_user())
    assert post_json(other_client, "tournaments/final/entries", bot=version.bot_id).status_code == 403
    receipt = post_json(owner_client, "tournaments/final/entries", bot=version.bot_id).json()
    assert (receipt["version"], receipt["hash"]) == (version.pk, version.sha256)
    path = f"/api/v1/tournaments/final/entries/{receipt['id']}"
    assert owner_client.get(path).json() == receipt
    assert [other_client.get(path).status_code, other_client.delete(path).status_code] == [403, 403]
    assert owner_client.delete(path).status_code == 204
    assert not tournament.entries.exists()
