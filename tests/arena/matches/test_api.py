"""The ladder filter and the significance of a result in the API."""

from tests.arena.factories import store_house_match


def test_ladder_filter_lists_each_match_once(site, client):
    match = store_house_match(ladder="masters")
    store_house_match(ladder="maklum")

    for filters in ({}, {"bot": match.ordered_sides[0].bot_id}):
        items = client.get("/api/v1/matches", {"ladder": "masters", **filters}).json()["items"]
        assert [item["id"] for item in items] == [match.pk]
    assert client.get("/api/v1/matches", {"ladder": "unknown"}).status_code == 404


def test_single_pair_result_is_not_significant(site, client):
    match = store_house_match(pairs=1)

    significance = client.get(f"/api/v1/matches/{match.pk}").json()["significance"]

    assert (significance["is_clear"], significance["match_ids"]) == (False, [match.pk])
    assert significance["wins"] + significance["draws"] + significance["losses"] == 1
