"""Challenges, comparisons, match lists and the game stream."""

import json

import pytest

from maklum_arena.common.limited_streams import MAX_STREAMS
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.models import Job, MatchRecord, Pairing, SiteSettings
from maklum_engine.record import check_game_record, check_match_record
from tests.arena.factories import create_client, create_user, store_house_match, upload_bot
from tests.samples import GREEDY

FIRST_PIT_SOURCE = "from maklum_engine import run\nrun(lambda position: position.legal_pits()[0])"


@pytest.fixture
def author(site):
    return create_user()


def post_json(client, path, **body):
    return client.post(f"/api/v1/{path}", body, content_type="application/json")


def test_challenge_is_unrated_and_hides_seed_until_finished(author, run_pending_jobs):
    version = upload_bot(author)
    run_pending_jobs()
    pairings_before = list(Pairing.objects.values())
    client = create_client(author)

    response = post_json(client, "matches", versions=[version.pk, get_house_version("random").pk], pairs=3)
    assert (response.status_code, response.json()["status"], response.json()["seed"]) == (201, "queued", None)
    run_pending_jobs()

    match = client.get(f"/api/v1/matches/{response.json()['id']}").json()
    assert (match["status"], sum(match["score"]), len(match["games"])) == ("finished", 3, 6)
    assert match["games"][0]["start"] == [7] * 7
    assert list(Pairing.objects.values()) == pairings_before
    assert check_match_record(client.get(f"/matches/{match['id']}/download/").json()).terms.seed == match["seed"]


def test_challenge_enforces_quota_and_requires_ready_public_versions(author, run_pending_jobs):
    own, held = upload_bot(author), upload_bot(create_user("other"), hold=True)
    run_pending_jobs()
    pending = upload_bot(author, "pending")
    SiteSettings.objects.update(challenges_per_hour=1)
    client, house = create_client(author), get_house_version("random")

    version_pairs = [(own, held), (pending, house), (house, own), (own, house), (own, house)]
    statuses = [
        post_json(client, "matches", versions=[first.pk, second.pk]).status_code for first, second in version_pairs
    ]

    assert statuses == [400, 400, 403, 201, 429]


def test_comparison_detects_better_version_without_changing_ladder(author, run_pending_jobs):
    baseline = upload_bot(author, code=FIRST_PIT_SOURCE)
    run_pending_jobs()
    candidate = upload_bot(author, code=GREEDY, hold=True)
    run_pending_jobs()
    client = create_client(author)

    comparison = post_json(client, "comparisons", version=candidate.pk).json()
    assert post_json(client, "comparisons", version=candidate.pk).status_code == 429
    run_pending_jobs()

    result = client.get(f"/api/v1/comparisons/{comparison['id']}").json()
    assert (result["status"], result["verdict"], result["baseline"]) == ("finished", "better", baseline.pk)
    assert result["elo"] > result["margin"] > 0
    assert not Pairing.objects.filter(second=candidate).exists()


def test_stopping_comparison_deletes_its_jobs(author, run_pending_jobs):
    upload_bot(author)
    candidate = upload_bot(author, hold=True)
    run_pending_jobs()
    client = create_client(author)
    comparison = post_json(client, "comparisons", version=candidate.pk).json()

    assert post_json(client, f"comparisons/{comparison['id']}/stop").json()["status"] == "stopped"
    assert not Job.objects.exists()


def test_pagination_returns_each_match_once_newest_first(site, client):
    match_ids = [store_house_match().pk for _ in range(7)]

    for query in ("", f"&version={get_house_version('random').pk}"):
        listed_ids, url = [], f"/api/v1/matches?limit=3{query}"
        while url:
            page = client.get(url).json()
            listed_ids += [match["id"] for match in page["items"]]
            url = page["next"]
        assert listed_ids == match_ids[::-1]


def test_bot_matches_are_filtered_by_opponent_result_and_ending(site, client):
    won, lost = (
        store_house_match("greedy", "random", pairs=9, seed=1),
        store_house_match("sampan", "greedy", pairs=9, seed=1),
    )

    def get_matches(**query):
        return client.get(get_house_version("greedy").bot.get_absolute_url(), query).context["matches"].items

    assert get_matches() == get_matches(ending="finished") == [lost, won]
    assert get_matches(opponent="Sampan") == get_matches(result="loss") == [lost]
    assert (
        get_matches(ending="crash")
        == get_matches(opponent="nobody")
        == get_matches(opponent="random", result="loss")
        == []
    )


def test_game_stream_returns_valid_records(site, client):
    first = store_house_match(pairs=2)
    store_house_match(ladder="masters", pairs=3)

    def fetch_games(**query):
        return [json.loads(line) for line in client.get("/api/v1/games", query).getvalue().splitlines()]

    assert len([check_game_record(game) for game in fetch_games()]) == 10
    assert fetch_games(ladder="masters") == fetch_games(after=first.pk) == fetch_games()[4:]


def test_stored_game_is_under_300_bytes(author, run_pending_jobs):
    upload_bot(author)
    run_pending_jobs()

    records = MatchRecord.objects.filter(match__kind="ladder")
    assert len(records) > 0
    for record in records:
        assert len(record.blob) / len(record.load_games()) < 300


def test_concurrent_streams_are_limited(site, client):
    store_house_match()
    open_responses = [client.get("/api/v1/games") for _ in range(MAX_STREAMS)]

    assert client.get("/api/v1/games").status_code == 429
    assert all(response.getvalue() for response in open_responses)
    assert client.get("/api/v1/games").getvalue().count(b"\n") == 2
