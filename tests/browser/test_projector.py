"""Follows a hidden double knockout on the organiser's projector and on a spectator's phone at once."""

from contextlib import closing

from django.utils import timezone
from playwright.sync_api import expect

from maklum_arena.models import Presentation
from maklum_arena.tournaments.services.presentations import advance_presentations
from tests.arena.factories import create_client, create_user
from tests.arena.tournaments.factories import load_snapshot, start_test_tournament
from tests.arena.tournaments.results import finish_round, finish_tournament
from tests.browser.boards import compute_engine_boards, read_displayed_board
from tests.requirements import ROOT

FIND_VIOLATIONS_SCRIPT = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .map((violation) => `${violation.id}: ${violation.nodes[0].html}`)"""
READ_COUNTS_SCRIPT = (
    """() => String([...document.querySelectorAll("[data-count]")].map((label) => label.textContent))"""
)
RECORD_ANIMATION_SCRIPT = """() => {
  const caption = document.querySelector(".caption"), kinds = [];
  new MutationObserver(() => {
    if (caption.dataset.kind !== "position") kinds.push(caption.dataset.kind);
    else if (kinds.length) caption.dataset.animatedKinds = kinds.join(" ");
  }).observe(caption, { attributeFilter: ["data-kind"] });
}"""


def check_accessibility(*screens):
    for screen in screens:
        assert screen.evaluate(FIND_VIOLATIONS_SCRIPT) == []
        assert screen.evaluate("document.documentElement.scrollWidth") == screen.viewport_size["width"]


def check_choice(screens, tournament, choice_number):
    game = Presentation.objects.get().game
    expected_board = compute_engine_boards(game.start, tournament.ruleset, game.choices)[choice_number]
    for screen in screens:
        expect(screen.locator(".choice-counter b")).to_have_text(
            f"Choice {choice_number}" if choice_number else "Starting position"
        )
        assert read_displayed_board(screen) == expected_board


def test_projector_and_phone_show_the_same_choice_of_a_hidden_double_knockout(site, live_server, page, browser):
    staff = create_user("organiser", admin=True)
    tournament = start_test_tournament(staff, "double-knockout", 4, hidden=True)
    for _ in range(3):
        finish_round(tournament)
    finish_tournament(tournament, max)  # The losers' side wins the grand final, so there is a second one.
    url = f"{live_server.url}/tournaments/final/projector/"
    session_id = create_client(staff).cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session_id, "url": live_server.url}])
    page.set_viewport_size({"width": 1920, "height": 1080})
    with closing(browser.new_context(viewport={"width": 375, "height": 667}, color_scheme="dark")) as phone_context:
        phone, phone_requests, phone_errors = phone_context.new_page(), [], []
        phone.on("pageerror", lambda error: phone_errors.append(error))
        screens = [page, phone]
        for screen in screens:
            screen.emulate_media(reduced_motion="reduce")
            screen.add_init_script(path=ROOT / "tests/vendor/axe.min.js")
            screen.goto(url)
            expect(screen.get_by_role("heading", name="Losers' side")).to_be_visible()
        check_accessibility(*screens)
        assert page.evaluate("document.documentElement.scrollHeight") == 1080
        phone.on("request", lambda request: phone_requests.append(request.url))

        page.get_by_label("Table to show").select_option("2")
        page.keyboard.press("PageDown")
        expect(phone.get_by_text("Winners' side · Semi-finals")).to_be_visible()
        assert Presentation.objects.get().table == 2
        check_choice(screens, tournament, 0)
        Presentation.objects.update(step_ends_at=timezone.now())
        advance_presentations()
        check_choice(screens, tournament, 1)
        page.keyboard.press("b")
        expect(phone.get_by_text("Paused")).to_be_visible()
        for key, choice_number in ("PageDown", 2), ("ArrowRight", 3), ("PageUp", 2):
            page.keyboard.press(key)
            check_choice(screens, tournament, choice_number)
        assert [url for url in phone_requests if "/static/" not in url and "/events/" not in url] == []
        check_accessibility(*screens)

        for screen in screens:
            screen.reload()
        check_choice(screens, tournament, 2)
        phone.emulate_media(reduced_motion="no-preference")
        phone.evaluate(RECORD_ANIMATION_SCRIPT)
        page.keyboard.press("s")
        page.get_by_role("button", name="Speed ×2").click()
        page.get_by_role("button", name="Step forward").click()
        check_choice([page], tournament, 3)
        phone.locator('.caption[data-animated-kinds^="lift drop"]').wait_for()
        assert phone.evaluate(READ_COUNTS_SCRIPT) == page.evaluate(READ_COUNTS_SCRIPT)
        phone.emulate_media(reduced_motion="reduce")

        for round_number in range(2, 6):
            page.keyboard.press("End")
            page.get_by_role("button", name=f"Play round {round_number}").wait_for()
            for screen in screens:
                expect(screen.get_by_text(f"Round {round_number - 1} of")).to_be_visible()
                assert screen.get_by_text("Second final").count() == (round_number == 5)
                assert screen.locator(".champion").count() == 0
            page.keyboard.press("PageDown")
            expect(page.get_by_text("Starting position")).to_be_visible()
        champion = load_snapshot(tournament).champions[0]
        Presentation.objects.update(step_index=len(Presentation.objects.get().game.choices))
        page.keyboard.press("PageDown")
        for screen in screens:
            expect(screen.locator(".caption")).to_contain_text(f"{champion.label} wins")
        check_accessibility(phone)
        page.keyboard.press("PageDown")
        for screen in screens:
            expect(screen.locator(".champion")).to_contain_text(champion.owner)
        phone.get_by_role("button", name="Next page").click()
        expect(phone.get_by_text("Second final")).to_be_visible()
        check_accessibility(*screens)
        assert phone_errors == []


def test_pages_turn_by_themselves_until_that_is_switched_off(site, live_server, page):
    tournament = start_test_tournament(create_user("organiser", admin=True), "swiss", 14)
    finish_round(tournament)
    page.clock.install()
    page.emulate_media(reduced_motion="reduce")
    page.add_init_script(path=ROOT / "tests/vendor/axe.min.js")
    page.goto(f"{live_server.url}/tournaments/final/projector/")
    page.keyboard.press("ArrowDown")
    expect(page.locator(".shown tr")).to_have_count(2)
    page.clock.fast_forward(10_000)
    expect(page.locator(".shown tr")).to_have_count(12)
    page.get_by_label("Turn pages").uncheck()
    position = page.locator('[data-part="position"]').inner_text()
    page.clock.fast_forward(10_000)
    assert page.locator('[data-part="position"]').inner_text() == position
    check_accessibility(page)
