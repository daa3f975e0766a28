"""Requesting an analysis: queueing, rate limit and visibility."""

import pytest
from django.test import Client

from maklum_arena.models import Analysis, Job, Match
from tests.arena.factories import create_client, create_user, store_house_match
from tests.arena.replays.page_data import read_script_data

pytestmark = pytest.mark.usefixtures("site")


def test_analysis_is_enqueued_once_at_low_priority_and_stored(client, run_pending_jobs):
    match = store_house_match(seed=1)
    url = f"/api/v1/matches/{match.pk}/games/2/analysis"
    assert client.get(url).json() == {"status": "none", "result": None}
    for _ in range(2):
        response = client.post(url)
        assert (response.status_code, response.json()["status"]) == (202, "waiting")
    assert [job.priority for job in Job.objects.all()] == [Job.Priority.ANALYSIS]

    run_pending_jobs()
    finished_response = client.post(url)
    assert (finished_response.status_code, finished_response.json()["status"]) == (200, "finished")
    assert not Job.objects.exists()
    game, positions = match.record.load_games()[1], finished_response.json()["result"]["positions"]
    assert len(positions) == len(game.choices) + 1
    assert positions[-1]["value"] == game.stores[0] - game.stores[1]
    assert read_script_data(client.get(f"/matches/{match.pk}/games/2/"), "analysis") == finished_response.json()


def test_page_and_api_share_rate_limit_per_client_ip(client, settings):
    settings.RATE_LIMITS = settings.RATE_LIMITS | {"analysis": (2, 3600)}
    path_template = f"/matches/{store_house_match(pairs=2).pk}/games/%d/analysis"
    assert client.post(f"{path_template % 1}/").status_code == 200
    assert client.post(f"/api/v1{path_template % 2}").status_code == 202
    for response in (client.post(f"{path_template % 3}/"), client.post(f"/api/v1{path_template % 3}")):
        assert response.status_code == 429
        assert "Too many analyses" in response.json()["detail"]
    assert Analysis.objects.count() == 2
    assert client.post(f"{path_template % 1}/").status_code == 200
    assert Client(REMOTE_ADDR="192.0.2.7").post(f"{path_template % 3}/").status_code == 200


def test_analysis_of_hidden_game_requires_staff(client):
    url = f"/api/v1/matches/{store_house_match().pk}/games/1/analysis"
    Match.objects.update(audience=Match.Audience.STAFF)
    assert client.post(url).status_code == 404
    assert create_client(create_user(admin=True)).post(url).status_code == 202
    assert client.get(url).status_code == 404
