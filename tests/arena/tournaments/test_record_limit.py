"""Downloads of a tournament's record share the limit of the game stream."""

from maklum_arena.common.limited_streams import MAX_STREAMS
from tests.arena.factories import create_user
from tests.arena.tournaments.factories import download_verified_record, finish_tournament, start_test_tournament


def test_concurrent_record_downloads_are_limited(site, client):
    tournament = start_test_tournament(create_user("staff", admin=True), "knockout", 2)
    finish_tournament(tournament)
    page_path = f"{tournament.get_absolute_url()}record.json"
    open_responses = [client.get(page_path) for _ in range(MAX_STREAMS)]

    rejections = [client.get(path) for path in (page_path, f"/api/v1/tournaments/{tournament.slug}/record")]

    assert all(response.getvalue() for response in open_responses)
    assert [response.status_code for response in rejections] == [429, 429]
    assert all("Too many downloads" in response.text for response in rejections)
    download_verified_record(client, tournament)
