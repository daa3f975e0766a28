"""Playing a house bot in the browser."""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from maklum_engine.rules import RULESETS, TRADITIONAL_START
from tests.browser.boards import compute_engine_boards, read_displayed_board

pytestmark = pytest.mark.usefixtures("site")

# Skips the animation. Returns the page's state once the user must choose or the game is over.
SKIP_ANIMATION_SCRIPT = """() => {
  document.querySelector('[data-part="skip"]').click();
  return ["waiting", "over"].find((state) => state === document.querySelector(".play").dataset.state);
}"""


def wait_until_idle(page):
    return page.wait_for_function(SKIP_ANIMATION_SCRIPT).json_value()


def get_url_choices(page):
    return parse_qs(urlsplit(page.url).query).get("choices", [""])[0].split()


def test_anonymous_user_finishes_game_against_house_bot(page, live_server):
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{live_server.url}/play/")
    page.get_by_label("Your seat").select_option("north")
    page.check('[name="bot"][value="random"]')
    page.get_by_role("button", name="New game").click()
    page.wait_for_url("**/play/?*")
    while True:
        state = wait_until_idle(page)
        board = read_displayed_board(page)
        assert board == compute_engine_boards(TRADITIONAL_START, RULESETS["maklum"], get_url_choices(page))[-1]
        if state == "over":
            break
        enabled_buttons = page.locator('.pit-button[aria-disabled="false"]')
        assert enabled_buttons.count() == sum(map(bool, board[8:15]))
        enabled_buttons.last.click()
    user_score, bot_score = board[15], board[7]
    result = "You win" if user_score > bot_score else "The bot wins" if user_score < bot_score else "A draw"
    expect(page.locator(".caption")).to_contain_text(result)


def test_game_persists_across_reload_and_supports_undo(page, live_server):
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{live_server.url}/play/?rules=masters,race=0")
    initial_board = read_displayed_board(page)
    page.keyboard.press("3")
    wait_until_idle(page)
    assert [choice[0] for choice in get_url_choices(page)] == ["S", "N"]
    board = read_displayed_board(page)
    page.reload()
    assert read_displayed_board(page) == board != initial_board

    with page.expect_navigation():
        page.get_by_role("link", name="Take back").click()
    assert read_displayed_board(page) == initial_board


def test_rate_limit_error_is_displayed_and_choice_can_be_retried(browser, live_server, settings):
    settings.RATE_LIMITS = settings.RATE_LIMITS | {"play": (0, 60)}
    with browser.new_page() as page:  # The `page` fixture would fail on the console error for the 429.
        page.goto(f"{live_server.url}/play/")
        page.click('[data-pit="1"]')
        expect(page.get_by_role("alert")).to_contain_text("Too many games")
        settings.RATE_LIMITS = settings.RATE_LIMITS | {"play": (600, 60)}
        page.get_by_role("button", name="Try again").click()
        page.wait_for_url("**choices=1*")
        expect(page.get_by_role("alert")).to_be_hidden()


def test_consecutive_bot_choices_play_without_user_input(page, live_server):
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{live_server.url}/play/?bot=greedy&seat=north&rules=maklum,race=0")
    page.get_by_label("Speed").select_option("12")
    page.locator('.play:not([data-state="busy"])').wait_for()
    choices = get_url_choices(page)
    assert len(choices) >= 2
    assert (
        read_displayed_board(page)
        == compute_engine_boards(TRADITIONAL_START, RULESETS["maklum"]._replace(race=False), choices)[-1]
    )
