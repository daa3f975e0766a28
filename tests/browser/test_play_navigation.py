"""The play page's URL, form and requests."""

import json

import pytest
from playwright.sync_api import expect

from maklum_engine.rules import RULESETS, TRADITIONAL_START
from tests.browser.boards import compute_engine_boards, read_displayed_board
from tests.browser.test_play import get_url_choices, wait_until_idle

PLAY_ENDPOINT = "**/api/v1/play"


@pytest.fixture
def play_url(page, live_server, site):
    page.emulate_media(reduced_motion="reduce")
    return f"{live_server.url}/play/"


def get_active_settings(page):
    """The game's bot and ruleset, after checking that the form shows them."""
    page.locator(".play[data-state]").wait_for()
    game = json.loads(page.locator("#play-data").text_content())["game"]
    assert page.locator("[name=bot]:checked").input_value() == game["bot"]
    assert page.get_by_label("Ruleset").input_value() == game["rules"]
    return game["bot"], game["rules"]


def continue_game(page, bot, rules):
    page.check(f'[name="bot"][value="{bot}"]')
    page.get_by_label("Ruleset").select_option(rules)
    with page.expect_navigation():
        page.get_by_role("button", name="Go on from this position").click()


def test_language_switch_keeps_the_position(page, play_url):
    page.goto(f"{play_url}?rules=championship")
    page.keyboard.press("3")
    wait_until_idle(page)
    board = read_displayed_board(page)

    with page.expect_navigation():
        page.locator("button[name=language]").click()
    assert page.locator("html").get_attribute("lang") == "th"
    assert len(get_url_choices(page)) == 2
    assert read_displayed_board(page) == board


def test_url_and_undo_link_are_current_while_bot_request_is_pending(page, play_url):
    page.goto(f"{play_url}?rules=championship")
    page.keyboard.press("3")
    wait_until_idle(page)
    previous_choices, previous_board = get_url_choices(page), read_displayed_board(page)

    # The user's choice is played, and the request for the bot's reply stays pending.
    page.route(PLAY_ENDPOINT, lambda route: route.request.post_data_json["pit"] and route.continue_())
    with page.expect_request(lambda request: request.method == "POST" and not request.post_data_json["pit"]):
        page.locator('.pit-button[aria-disabled="false"]').first.click()
    choices = get_url_choices(page)
    assert choices[:-1] == previous_choices
    undo_url = page.get_by_role("link", name="Take back").evaluate("link => link.href")

    page.reload()
    assert read_displayed_board(page) == compute_engine_boards(TRADITIONAL_START, RULESETS["championship"], choices)[-1]
    page.goto(undo_url)
    assert read_displayed_board(page) == previous_board


def test_continuing_applies_the_selected_ruleset_and_back_restores_the_form(page, play_url):
    page.goto(play_url)
    continue_game(page, "raft", "masters")
    assert get_active_settings(page) == ("raft", "masters")
    page.go_back()
    assert get_active_settings(page) == ("greedy", "maklum")


def test_continuing_reports_a_ruleset_that_does_not_reach_the_position(page, play_url):
    page.goto(f"{play_url}?rules=championship")
    page.keyboard.press("3")
    wait_until_idle(page)
    board = read_displayed_board(page)

    continue_game(page, "raft", "masters")
    assert get_active_settings(page) == ("raft", "championship")
    assert "do not reach this position under masters" in page.locator("p.notice").inner_text()
    assert read_displayed_board(page) == board
    assert "masters" not in page.url


def test_request_without_a_response_times_out_and_can_be_retried(page, play_url):
    page.clock.install()
    page.goto(f"{play_url}?rules=championship")
    page.route(PLAY_ENDPOINT, lambda route: None, times=1)
    with page.expect_request(PLAY_ENDPOINT):
        page.keyboard.press("3")
    page.clock.fast_forward(21_000)
    expect(page.get_by_role("alert")).to_contain_text("The site did not respond")

    page.get_by_role("button", name="Try again").press("Enter")
    page.wait_for_url("**choices=S3*")
    expect(page.locator(".pit-button:focus")).to_have_count(1)
