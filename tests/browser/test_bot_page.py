"""A bot's page: its versions, its filtered matches and its lost games; and the challenge form."""

import pytest
from playwright.sync_api import expect

from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.models import Ladder
from tests.browser.scenarios import create_version, get_link_targets, get_lost_game_urls, log_in, store_match


@pytest.fixture
def naga(live_server, site):
    return create_version("alice", "naga")


def open_bot_page(page, live_server, version):
    page.goto(live_server.url + version.bot.get_absolute_url())


def click_and_load(page, locator):
    with page.expect_navigation():
        locator.click()


def submit_filters(page):
    click_and_load(page, page.get_by_role("button", name="Filter"))


def get_listed_match_ids(page):
    return [int(url.split("/")[2]) for url in get_link_targets(page.locator("#matches a.score"))]


def get_listed_game_urls(page):
    return get_link_targets(page.locator("#lost-games a.replay"))


def test_forfeit_tag_is_beside_each_offender(page, live_server, naga):
    garuda = create_version("bob", "garuda")
    store_match(naga, garuda, forfeits={1: (0, "timeout"), 2: (1, "memory")})
    store_match(naga, garuda, forfeits={1: (0, "crash")})

    for path in ("/matches/", naga.bot.get_absolute_url(), garuda.bot.get_absolute_url()):
        page.goto(live_server.url + path)
        assert page.locator('#matches td:has-text("naga") .tag').all_inner_texts() == ["crash", "out of time"]
        assert page.locator('#matches td:has-text("garuda") .tag').all_inner_texts() == ["out of memory"]


def test_opponent_filter_matches_substrings_of_bot_and_owner_names(page, live_server, naga):
    against_raft = store_match(naga, get_house_version("raft")).pk
    against_garuda = store_match(naga, create_version("somchai", "garuda")).pk
    open_bot_page(page, live_server, naga)

    expected_ids = {"raf": [against_raft], "MCHA": [against_garuda], "ruda som": [against_garuda], "%": []}
    for text, expected in expected_ids.items():
        page.get_by_label("Opponent").fill(text)
        submit_filters(page)
        assert get_listed_match_ids(page) == expected, text


def test_ladder_tab_filters_matches_and_lost_games(page, live_server, naga):
    opponent, players = get_house_version("greedy"), ("random", "greedy")
    matches = [store_match(naga, opponent, players, ladder=slug) for slug in ("maklum", "masters", None)]
    open_bot_page(page, live_server, naga)
    assert get_listed_match_ids(page) == [match.pk for match in reversed(matches)]

    for match in matches[:2]:
        click_and_load(page, page.locator(".tabs").get_by_role("link", name=match.ladder.name, exact=True))
        assert get_listed_match_ids(page) == [match.pk]
        assert get_listed_game_urls(page) == get_lost_game_urls(match, 0) != []
        submit_filters(page)
        assert get_listed_match_ids(page) == [match.pk]


def test_lost_games_are_paged_and_linked_to_replays(page, live_server, naga):
    opponent = get_house_version("greedy")
    older = store_match(naga, opponent, pairs=8)
    newer = store_match(opponent, naga, pairs=8)
    expected_urls = get_lost_game_urls(newer, 1) + get_lost_game_urls(older, 0)
    open_bot_page(page, live_server, naga)

    first_page_urls = get_listed_game_urls(page)
    click_and_load(page, page.locator("#lost-games").get_by_role("link", name="Next page"))
    assert first_page_urls + get_listed_game_urls(page) == expected_urls
    page.locator("#lost-games a.replay").last.click()
    expect(page.locator("svg .seed")).to_have_count(98)
    assert page.url == live_server.url + expected_urls[-1]


def test_ending_filter_excludes_opponent_forfeits(page, live_server, naga):
    opponent = get_house_version("greedy")
    own = store_match(naga, opponent, pairs=2, forfeits={2: (0, "crash"), 3: (0, "timeout")})
    store_match(naga, opponent, forfeits={1: (1, "crash")})
    open_bot_page(page, live_server, naga)

    for ending, numbers in (("crash", [2]), ("any forfeit", [2, 3])):
        page.get_by_label("Ending").select_option(label=ending)
        submit_filters(page)
        assert get_listed_match_ids(page) == [own.pk]
        assert get_listed_game_urls(page) == [f"/matches/{own.pk}/games/{number}/" for number in numbers]


def test_playing_version_is_in_the_header_and_listed_first(page, live_server, naga):
    for _ in range(7):
        create_version("alice", "naga", held=True)
    open_bot_page(page, live_server, naga)
    version_links = page.locator("#versions tbody th a")

    assert "v1 is playing" in page.locator("main header").inner_text()
    assert version_links.all_inner_texts() == ["v1", "v8", "v7", "v6", "v5", "v4", "v3"]
    click_and_load(page, page.locator("#versions").get_by_role("link", name="Next page"))
    assert version_links.all_inner_texts() == ["v1", "v2"]


def test_challenge_preselects_the_playing_version_and_an_open_ladder(page, live_server, naga):
    held = create_version("alice", "naga", held=True)
    Ladder.objects.filter(slug="maklum").update(is_open=False)
    log_in(page, live_server, naga.bot.owner)

    page.goto(f"{live_server.url}/versions/{get_house_version('greedy').pk}/challenge/")
    assert page.get_by_label("Your bot").input_value() == str(naga.pk)
    assert Ladder.objects.get(pk=page.get_by_label("Rules and clock of").input_value()).is_open

    page.goto(f"{live_server.url}/versions/{naga.pk}/challenge/")
    assert page.get_by_label("Your bot").input_value() == str(held.pk)
