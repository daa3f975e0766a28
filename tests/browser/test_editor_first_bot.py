"""A new user's path from sign-up to a rated bot, on a live site, by keyboard alone and with no file on disk."""

from playwright.sync_api import expect

from tests.live_site import LiveSite
from tests.samples import PASSWORD

MAX_TAB_PRESSES = 60


def tab_to(page, locator, key="Tab"):
    handle = locator.first.element_handle()
    page.wait_for_load_state()
    for _ in range(MAX_TAB_PRESSES):
        if handle.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press(key)
    raise AssertionError(f"{key} does not reach {locator}")


def activate_control(page, locator):
    tab_to(page, locator)
    page.keyboard.press("Enter")


def sign_up(page, url, username="newcomer"):
    page.goto(url)
    activate_control(page, page.get_by_role("link", name="Sign up"))
    for field, text in (("username", username), ("password1", PASSWORD), ("password2", PASSWORD)):
        tab_to(page, page.locator(f"[name={field}]"))
        page.keyboard.type(text)
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="My bots")).to_be_visible()


def test_new_user_reaches_a_rated_bot_by_keyboard_alone(page, tmp_path, working_sandbox):
    with LiveSite(tmp_path, "--sandbox", "bubblewrap") as site:
        sign_up(page, site.url)
        activate_control(page, page.locator("a[href='/editor/']"))
        tab_to(page, page.get_by_label("Bot name"))
        page.keyboard.type("first try\n")

        # Tab passes through the code without changing it, until the user types there.
        tab_to(page, page.get_by_role("button", name="Run"))
        tab_to(page, code := page.get_by_role("textbox", name="Source code"), "Shift+Tab")
        page.keyboard.press("Control+End")
        page.keyboard.type("\n")
        page.keyboard.press("Tab")
        page.keyboard.type("# typed by keyboard")
        expect(code).to_be_focused()
        page.keyboard.press("Escape")
        activate_control(page, page.get_by_role("button", name="Run"))
        expect(page.locator("#run-status")).to_contain_text("the pair")
        tab_to(page, page.get_by_role("button", name="As North"))
        page.keyboard.press("End")
        expect(page.locator(".caption")).to_contain_text("Your draft wins")

        activate_control(page, page.get_by_role("button", name="Submit…"))
        activate_control(page, page.get_by_role("button", name="Submit", exact=True))
        expect(page.locator("#trial-result")).to_contain_text("It passed its trial game")
        expect(page.locator(".rating").first).to_contain_text("±")
        page.goto("about:blank")
