import re

import pytest

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Match
from maklum_arena.tournaments.services.corrections import disqualify_entry, rerun_tables
from maklum_arena.tournaments.services.transitions import advance_tournaments
from maklum_arena.tournaments.services.visibility import hide_results, reveal_results
from maklum_engine.tournament.state import Format
from tests.arena.factories import create_client
from tests.arena.tournaments.factories import download_verified_record, load_snapshot, start_test_tournament

PAGES = ["", "rounds/", "rounds/?round=3", "chart/", "details/", "projector/", "standings.csv", "record.json"]
ENDPOINTS = ["", "/events", "/tables", "/tables?round=2", "/audit", "/presentation", "/standings.csv", "/record"]


def fetch_visible_content(client, tournament):
    """Maps each path that could disclose data of `tournament` to its response body, without CSRF tokens."""
    paths = ["/", "/tournaments/", "/matches/", "/queue/", "/api/v1/tournaments", "/api/v1/matches"]
    paths += ["/api/v1/queue", "/api/v1/games", "/api/v1/ladders/maklum/standings"]
    paths += [f"/tournaments/final/{page}" for page in PAGES] + [
        f"/api/v1/tournaments/final{endpoint}" for endpoint in ENDPOINTS
    ]
    for competitor in load_snapshot(tournament).competitors[:2]:
        paths += [
            f"/bots/{competitor.bot_id}/",
            f"/versions/{competitor.version_id}/",
            f"/api/v1/matches?version={competitor.version_id}",
        ]
    first_match_id = Match.objects.earliest("pk").pk
    for match_id in first_match_id, first_match_id + 4:
        paths += [f"/matches/{match_id}/", f"/matches/{match_id}/games/1/", f"/api/v1/matches/{match_id}"]
    responses = {path: client.get(path) for path in paths}
    return {path: re.sub(rb'"[a-zA-Z0-9]{64}"', b"CSRF", response.getvalue()) for path, response in responses.items()}


@pytest.mark.parametrize("format", Format)
def test_hidden_rounds_do_not_change_content_visible_to_an_entrant(staff, play_round, play_tournaments, format):
    tournament = start_test_tournament(staff, format, 8, hidden=True)
    client = create_client(tournament.entries.get(number=1).version.bot.owner)
    initial_content = fetch_visible_content(client, tournament)
    play_round()
    advance_tournaments()
    assert fetch_visible_content(client, tournament) == initial_content

    reveal_results(staff, tournament, 1)
    first_round_content = fetch_visible_content(client, tournament)
    assert first_round_content["/tournaments/final/chart/"] != initial_content["/tournaments/final/chart/"]
    play_tournaments()
    disqualify_entry(staff, tournament, tournament.entries.get(number=2).pk, "Copied code")
    rerun_tables(staff, tournament, 3, None, "The clock was wrong")
    play_tournaments()
    assert load_snapshot(tournament).is_finished
    assert fetch_visible_content(client, tournament) == first_round_content


def test_revealing_the_last_round_publishes_champion_and_seed(staff, play_tournaments, client):
    tournament = start_test_tournament(staff, "knockout", 4, hidden=True)
    with pytest.raises(ServiceError, match="Round 1 has not finished"):
        reveal_results(staff, tournament, 1)
    play_tournaments()
    staff_client = create_client(staff)
    assert "Champion" in staff_client.get("/tournaments/final/").text
    for _ in range(2):
        assert "Champion" not in staff_client.post("/tournaments/final/reveal/", {"round": 1}, follow=True).text
    assert client.get("/api/v1/tournaments/final").json()["seed"] is None
    assert "Champion" in staff_client.post("/tournaments/final/reveal/", {"round": 2}, follow=True).text
    assert (
        client.get("/api/v1/tournaments/final").json()["seed"] == download_verified_record(client, tournament)["seed"]
    )
    assert set(Match.objects.values_list("audience", flat=True)) == {"public"}


def test_hiding_unpublishes_public_matches(staff, play_tournaments, client):
    tournament = start_test_tournament(staff, "swiss", 4)
    play_tournaments()
    rerun_tables(staff, tournament, 2, None, "The clock was wrong")
    hide_results(staff, tournament)
    assert client.get("/api/v1/matches").json()["items"] == []
