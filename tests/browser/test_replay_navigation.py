"""A replay's URL, focus, embed code and phone layout."""

import re

import pytest
from playwright.sync_api import expect

from maklum_arena.models import Analysis
from maklum_engine.analysis import analyse
from tests.browser.boards import read_displayed_board
from tests.browser.scenarios import PHONE_VIEWPORT, create_version, store_match


@pytest.fixture
def match(page, live_server, site):
    """Its first game is played to the end, and its second is forfeited. The names are as long as they can be."""
    page.emulate_media(reduced_motion="reduce")
    versions = create_version("a" * 30, "เรือยาว" * 5), create_version("b" * 30, "naga_" * 8)
    return store_match(*versions, ("random", "random"), forfeits={2: (0, "crash")})


@pytest.fixture
def game_url(live_server, match):
    return f"{live_server.url}/matches/{match.pk}/games/1/"


def is_focused(locator):
    return locator.evaluate("element => element === document.activeElement")


def assert_in_viewport(locator, viewport):
    bounds = locator.evaluate("element => element.getBoundingClientRect().toJSON()")
    assert 0 <= bounds["top"] < bounds["bottom"] <= viewport["height"], locator
    assert 0 <= bounds["left"] < bounds["right"] <= viewport["width"], locator


def test_url_follows_the_position_and_survives_a_language_switch(page, game_url):
    page.goto(f"{game_url}#choice=5")
    history_length = page.evaluate("history.length")
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    assert page.evaluate("[location.hash, history.length]") == ["#choice=8", history_length]

    board = read_displayed_board(page)
    with page.expect_navigation():
        page.locator("button[name=language]").click()
    assert page.locator("html").get_attribute("lang") == "th"
    assert read_displayed_board(page) == board


def test_url_is_correct_after_more_steps_than_the_browser_allows_history_updates(page, game_url):
    page.goto(game_url)
    page.evaluate("""() => {
      const step = (direction) => document.querySelector(`[data-action="choice-${direction}"]`).click();
      for (let count = 0; count < 110; count++) ["next", "previous"].forEach(step);
      ["next", "next"].forEach(step);
    }""")
    expect(page).to_have_url(f"{game_url}#choice=3")


def test_focus_stays_on_an_equivalent_control(page, game_url):
    page.goto(f"{game_url}#choice=5")
    copy_buttons = page.get_by_role("button", name="Copy", exact=True)
    copy_buttons.first.focus()
    page.keyboard.press("ArrowRight")
    assert page.locator(".details button:focus").all_inner_texts() == ["Copy"]
    page.keyboard.press("End")
    assert is_focused(page.locator('[data-part="details"]'))

    page.keyboard.press("Home")
    page.get_by_role("link", name="Play from here").focus()
    page.keyboard.press("End")
    assert is_focused(page.locator("#copy-link"))


def test_embed_code_opens_at_the_current_choice_and_fits_a_phone(page, game_url, tmp_path):
    page.goto(f"{game_url}#choice=8")
    board = read_displayed_board(page)
    code = page.get_by_role("button", name="embed").get_attribute("data-copy")
    host_page = tmp_path / "blog.html"
    host_page.write_text(f'<meta charset="utf-8">{code}', encoding="utf-8")

    page.set_viewport_size(PHONE_VIEWPORT)
    page.goto(host_page.as_uri())
    frame = page.frame_locator("iframe")
    expect(frame.locator(".seed")).to_have_count(98)
    assert read_displayed_board(page.frames[1]) == board
    assert_in_viewport(page.locator("iframe"), PHONE_VIEWPORT)
    assert_in_viewport(frame.locator("main"), page.locator("iframe").bounding_box())
    assert frame.get_by_role("link", name="Open in").get_attribute("href") == f"{game_url}#choice=8"


def test_board_and_controls_fit_initial_phone_viewport(page, live_server, match):
    page.set_viewport_size(PHONE_VIEWPORT)
    for language, number in (("en", 1), ("th", 1), ("th", 2)):
        page.context.add_cookies([{"name": "django_language", "value": language, "url": live_server.url}])
        page.goto(f"{live_server.url}/matches/{match.pk}/games/{number}/")
        for key in ("Home", "End"):
            page.keyboard.press(key)
            assert_in_viewport(page.locator(".board"), PHONE_VIEWPORT)
            assert_in_viewport(page.locator(".controls"), PHONE_VIEWPORT)


def test_worst_choice_of_each_seat_is_described_and_linked(page, game_url, match):
    page.set_viewport_size(PHONE_VIEWPORT)
    result = analyse(match.record.load_games()[0], match.ruleset, nodes=20_000)
    page.goto(game_url)
    with page.expect_response("**/analysis/"):
        page.get_by_role("button", name="Analyse").press("Enter")
    Analysis.objects.update(result=result)
    expect(page.get_by_role("heading", name="Worst choices")).to_be_focused()

    for seat, seat_name in enumerate(("south", "north")):
        losses = {
            number: choice["loss"]
            for number, position in enumerate(result["positions"], 1)
            for choice in position["choices"]
            if choice["seat"] == seat
        }
        worst_number = max(losses, key=losses.get)
        item = page.locator(f".worst-choices .{seat_name}")
        assert match.ordered_sides[seat].version.bot.name in item.inner_text()
        assert re.search(rf"better by {losses[worst_number]:g}\.$", item.inner_text())
        item.get_by_role("link", name=f"Choice {worst_number}", exact=True).click()
        assert page.locator(".details h2").inner_text() == f"Choice {worst_number}"
        assert_in_viewport(page.locator(".board"), PHONE_VIEWPORT)
