"""Pushed updates in a browser: what a swap keeps, and the connections of hidden tabs."""

from playwright.sync_api import expect

from maklum_arena.models import Tournament
from tests.arena.factories import create_user
from tests.arena.tournaments.factories import create_test_tournament, create_versions
from tests.browser.scenarios import log_in
from tests.live_site import wait_until

SET_HIDDEN = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def test_an_update_keeps_the_focus_and_its_form_works_without_polling(page, live_server, site):
    staff = create_user("organiser", admin=True)
    create_test_tournament(staff, versions=create_versions(2))
    log_in(page, live_server, staff)
    page.goto(f"{live_server.url}/tournaments/final/", wait_until="load")
    urls = []
    page.on("request", lambda request: request.resource_type in ("xhr", "fetch") and urls.append(request.url))
    button = page.get_by_role("button", name="Start now")
    button.focus()
    Tournament.objects.update(name="Sentinel")
    expect(page.locator("h1")).to_have_text("Sentinel")
    expect(button).to_be_focused()
    assert urls == []
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert Tournament.objects.get().status != "open"


def test_a_swap_keeps_input_scroll_position_and_open_details(page, live_server, site):
    page.goto(f"{live_server.url}/rules/")
    result = page.evaluate(
        """async () => {
          const siteScript = document.querySelector("script[src$='site.js']").src;
          const { morphElement } = await import(new URL("events/morph.js", siteScript));
          const parse = (notice, rows) => Object.assign(document.createElement("div"), { innerHTML: `${notice}
            <details><summary>More</summary></details> <textarea rows="1">${"line\\n".repeat(50)}</textarea>
            <ul>${rows.map((row) => `<li><form action="/${row}"><input name="reason"></form></li>`).join(" ")}</ul>` });
          const region = document.body.appendChild(parse("", [1, 2]));
          const input = region.querySelector("[action='/2'] input");
          input.value = "typed";
          input.focus();
          region.querySelector("details").open = true;
          region.querySelector("textarea").scrollTop = 40;
          morphElement(region, parse("<p>New</p>", [3, 2, 1]));
          return {
            notice: region.firstChild.textContent,
            rows: [...region.querySelectorAll("form")].map((form) => form.getAttribute("action") + form.reason.value),
            isFocused: document.activeElement === input,
            isOpen: region.querySelector("details").open,
            scrollTop: region.querySelector("textarea").scrollTop,
          };
        }"""
    )
    rows = ["/3", "/2typed", "/1"]
    assert result == {"notice": "New", "rows": rows, "isFocused": True, "isOpen": True, "scrollTop": 40}


def test_hidden_tabs_hold_no_connection_and_miss_nothing(page, live_server, site):
    create_test_tournament(create_user("organiser", admin=True))
    channels = live_server.application.streams.hub.channels
    tabs = [page, *(page.context.new_page() for _ in range(6))]
    for tab in tabs:
        tab.goto(f"{live_server.url}/tournaments/final/")
        wait_until(lambda: channels, interval=0.01)
        tab.evaluate(SET_HIDDEN, True)
        wait_until(lambda: not channels, interval=0.01)
    Tournament.objects.update(name="Sentinel")
    page.evaluate(SET_HIDDEN, False)
    expect(page.locator("h1")).to_have_text("Sentinel")
