"""Paging through a bot's lost games."""

import pytest
from django.contrib.auth.models import AnonymousUser

from maklum_arena.matches import lost_games
from maklum_arena.matches.lost_games import paginate_lost_games
from maklum_arena.matches.selectors import filter_visible_sides
from maklum_arena.matches.services.lifecycle import void_match
from maklum_arena.models import Match, Side
from tests.browser.scenarios import create_version, get_lost_game_urls, store_match


@pytest.mark.parametrize(("page_size", "scan_limit"), [(1, 2), (3, 3), (2, 100), (50, 2)])
def test_pages_list_each_visible_loss_once(site, rf, monkeypatch, django_assert_max_num_queries, page_size, scan_limit):
    monkeypatch.setattr(lost_games, "MAX_SCANNED_SIDES", scan_limit)
    own, held = create_version("alice", "naga"), create_version("alice", "naga", held=True)
    opponent = create_version("bob", "garuda")
    expected_urls = []
    for seed in range(3):
        as_second = store_match(opponent, own, pairs=2, seed=seed)
        self_play = store_match(own, held, pairs=2, seed=seed)
        expected_urls[:0] = get_lost_game_urls(as_second, 1)
        expected_urls[:0] = sorted(get_lost_game_urls(self_play, 0) + get_lost_game_urls(self_play, 1))
        void_match(store_match(opponent, own), "A test.")
        Match.objects.filter(pk=store_match(opponent, own).pk).update(audience=Match.Audience.STAFF)
        for _ in range(3):
            store_match(own, opponent, forfeits={1: (1, "crash"), 2: (1, "crash")})
    sides = filter_visible_sides(AnonymousUser()).filter(bot=own.bot)

    actual_urls, page_url = [], "/"
    while page_url:
        with django_assert_max_num_queries(3):
            page = paginate_lost_games(rf.get(page_url), sides, Side.Ending.values, page_size)
            assert all(lost.loser.version.bot == own.bot for lost in page.items)
        assert len(page.items) <= page_size
        actual_urls += [lost.get_absolute_url() for lost in page.items]
        page_url = page.next
    assert actual_urls == expected_urls != []


def test_api_lists_and_filters_lost_games(site, client):
    own, opponent = create_version("alice", "naga"), create_version("bob", "garuda")
    crashed = store_match(opponent, own, ladder="maklum", forfeits={1: (1, "crash"), 2: (0, "crash")})
    timed_out = store_match(own, own, ladder="masters", forfeits={1: (0, "timeout"), 2: (1, "timeout")})
    url = f"/api/v1/bots/{own.bot_id}/lost-games"

    def get_game_ids(**query):
        return [(item["match"], item["game"]) for item in client.get(url, query).json()["items"]]

    assert get_game_ids(ladder="masters") == get_game_ids(ending="timeout") == [(timed_out.pk, 1), (timed_out.pk, 2)]
    assert get_game_ids(opponent=opponent.bot_id) == [(crashed.pk, 1)]
    assert get_game_ids(ending="finished") == []
    last_page = client.get(client.get(url, {"limit": 2}).json()["next"]).json()
    expected_item = {
        "match": crashed.pk,
        "game": 1,
        "versions": [own.pk, opponent.pk],
        "stores": [0, 98],
        "ending": "crash",
        "url": f"http://testserver/matches/{crashed.pk}/games/1/",
    }
    assert last_page == {"items": [expected_item], "next": None}
    assert client.get(url, {"after": "x"}).status_code == 422
