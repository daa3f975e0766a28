"""Match pages, the home page's game, and matches in the admin."""

import re

import pytest
from playwright.sync_api import expect

from maklum_arena.models import AuditEvent, Ladder, Match
from maklum_engine.terms import Starts
from tests.arena.factories import create_user
from tests.arena.tournaments.factories import start_test_tournament
from tests.arena.tournaments.results import finish_round
from tests.browser.scenarios import create_version, get_link_targets, get_lost_game_urls, log_in, store_match


@pytest.fixture
def versions(live_server, site):
    """Two users' bots with the same name."""
    return create_version("alice", "naga"), create_version("bob", "naga")


def test_match_and_replay_pages_show_bot_owners(page, live_server, versions):
    match_url = store_match(*versions).get_absolute_url()
    selectors_by_path = {
        "/": ["#latest", ".loop figcaption"],
        "/matches/": ["tbody"],
        match_url: [".versus", "table"],
        f"{match_url}games/1/": ["h1", ".stage"],
        f"{match_url}games/1/embed/": [".stage"],
    }
    for path, selectors in selectors_by_path.items():
        page.goto(live_server.url + path)
        texts = [page.locator(selector).inner_text() for selector in selectors]
        if path.startswith(match_url):
            texts.append(page.title())
        for text in texts:
            assert "naga v1 (alice)" in text, path
            assert "naga v1 (bob)" in text, path


def test_match_page_marks_loser_of_each_game(page, live_server, versions):
    match = store_match(*versions, pairs=3, forfeits={2: (0, "crash")})
    page.goto(live_server.url + match.get_absolute_url())

    for position, owner in enumerate(("alice", "bob")):
        links = page.locator(f'td:has-text("({owner}) lost") a.replay')
        assert get_link_targets(links) == get_lost_game_urls(match, position) != []
    assert page.locator(".loser:has(.tag)").inner_text() == "naga v1 (alice) lost crash"


def test_match_page_reports_significance(page, live_server, versions):
    def get_assessment(pairs, loser, **terms):
        forfeits = dict.fromkeys(range(1, 2 * pairs + 1), (loser, "crash"))
        match = store_match(*versions, ("greedy", "greedy"), pairs=pairs, forfeits=forfeits, **terms)
        page.goto(live_server.url + match.get_absolute_url())
        return page.locator("#significance").inner_text()

    assert get_assessment(6, loser=1).startswith("Clear result. The lead of naga v1 (alice)")
    assert get_assessment(6, loser=0).startswith("Clear result. The lead of naga v1 (bob)")
    assert get_assessment(5, loser=1).startswith("Too close to call.")

    repeated = get_assessment(6, loser=1, starts=Starts.TRADITIONAL)
    assert repeated.startswith("Too close to call.")
    assert "1 won, 0 drawn, 0 lost. Identical pairs count once." in repeated


def test_matches_of_an_extended_table_are_assessed_together(page, live_server, site):
    tournament = start_test_tournament(create_user("staff", admin=True), "knockout", 2, pairs=6, max_pairs=12)
    table = tournament.tables.get()
    finish_round(tournament)
    page.goto(live_server.url + table.match.get_absolute_url())
    assessment = page.locator("#significance")

    # 6-0 is clear in a match of fixed length, but not in the first of two tests.
    assert re.match(r"Too close to call\..*More pairs will follow\.", assessment.inner_text())
    finish_round(tournament)
    expect(assessment).to_contain_text("Clear result.")
    expect(assessment).to_contain_text("12 won, 0 drawn, 0 lost")
    expected_urls = [match.get_absolute_url() for match in Match.objects.filter(kind="tournament").order_by("pk")]
    assert get_link_targets(assessment.get_by_role("link")) == expected_urls


def test_home_page_shows_a_game_between_the_top_ranked_bots(page, live_server, site):
    ladder = Ladder.objects.get(slug="maklum")
    ranked = [create_version("alice", f"bot{rank}") for rank in range(1, 6)]
    for rank, version in enumerate(ranked, 1):
        ladder.ratings.create(version=version, elo=2000 - 100 * rank, margin=50, pairs=50, rank=rank)
    expected = store_match(ranked[1], ranked[0], ladder="maklum")
    store_match(ranked[0], ranked[4], ladder="maklum")
    store_match(ranked[0], ranked[1], ladder="masters")
    for _ in range(3):
        store_match(ranked[3], ranked[4], ladder="maklum")

    page.goto(live_server.url)
    assert page.locator(".loop figcaption a").get_attribute("href").startswith(expected.get_absolute_url())


def test_admin_searches_matches_by_bot_owner_and_number(page, live_server, versions):
    first = store_match(*versions)
    second = store_match(versions[0], create_version("somchai", "garuda"))
    log_in(page, live_server, create_user("staff", admin=True))
    page.goto(f"{live_server.url}/admin/arena/match/")

    expected_matches = {"ruda": [second], "BOB": [first], "naga": [second, first], "alice garuda": [second]}
    for text, expected in (expected_matches | {str(first): [first], "9" * 30: []}).items():
        page.locator("#searchbar").fill(text)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        rows = page.locator("input.action-select").evaluate_all("inputs => inputs.map((input) => input.value)")
        assert rows == [str(match.pk) for match in expected], text


def test_admin_voids_a_match_with_an_audit_event_unless_its_ladder_is_closed(page, live_server, versions):
    open_match, closed_match = (store_match(*versions, ladder=slug) for slug in ("maklum", "masters"))
    old_score = [side.score for side in open_match.ordered_sides]
    Ladder.objects.filter(slug="masters").update(is_open=False)
    staff = create_user("organiser", admin=True)
    log_in(page, live_server, staff)

    for expected_error in ("is closed, so its results are final", "is already void"):
        page.goto(f"{live_server.url}/admin/arena/match/")
        page.locator("#action-toggle").check()
        page.locator("select[name=action]").select_option("void_matches")
        page.locator("button[name=index]").click()
        expect(page.get_by_text(expected_error)).to_be_visible()

    assert Match.objects.get(pk=closed_match.pk).status == "finished"
    open_match.refresh_from_db()
    assert (open_match.status, open_match.void_reason) == ("void", "Voided by staff.")
    event = AuditEvent.objects.get(action="void")
    assert (event.actor, event.target) == (staff, f"match:{open_match.pk}")
    assert event.changes == {"status": {"old": "finished", "new": "void"}, "score": {"old": old_score, "new": None}}
