"""A draft survives a reload, a lost connection, an expired login and a second tab, and stays private."""

from contextlib import closing

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from maklum_arena.models import Draft, SiteSettings
from tests.arena.factories import create_user
from tests.browser.editor import get_code, open_new_draft, prepend_text, wait_for_save
from tests.samples import PASSWORD


@pytest.fixture
def page(browser, live_server, site):
    """Failed requests are expected here, so only an exception fails the test."""
    errors = []
    with closing(browser.new_context()) as context:
        context.set_default_timeout(60_000)
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
    assert errors == []


def get_stored_code(draft):
    return Draft.objects.get(pk=draft.pk).files["bot.py"]


def save_text(page, text):
    prepend_text(page, text)
    page.keyboard.press("Control+s")


def submit_login(page, username):
    page.get_by_label("Username").fill(username)
    page.locator("[name=password]").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()


def test_changes_survive_a_reload_and_a_lost_connection(page, live_server):
    draft = open_new_draft(page, live_server)

    prepend_text(page, "# ก่อนโหลดใหม่\n")
    page.reload()
    expect(get_code(page)).to_contain_text("# ก่อนโหลดใหม่")
    wait_for_save(page)
    assert get_stored_code(draft).startswith("# ก่อนโหลดใหม่")

    page.context.set_offline(True)
    save_text(page, "# offline\n")
    expect(page.get_by_text("The site cannot be reached. Keep working")).to_be_visible()
    page.context.set_offline(False)
    wait_for_save(page)
    assert get_stored_code(draft).startswith("# offline")

    page.context.set_offline(True)
    prepend_text(page, "# closed while offline\n")
    page.goto("about:blank")
    page.context.set_offline(False)
    page.goto(live_server.url + draft.get_absolute_url())
    wait_for_save(page)
    assert get_stored_code(draft).startswith("# closed while offline\n# offline\n")
    assert page.evaluate("localStorage.length") == 0


def test_save_whose_response_is_lost_does_not_conflict_with_the_next(page, live_server):
    draft = open_new_draft(page, live_server)
    page.route("**/files/", lambda route: (route.fetch(), route.abort()), times=1)

    save_text(page, "# first\n")
    expect(page.locator("#save-status")).to_have_text("Not saved")
    assert get_stored_code(draft).startswith("# first")
    save_text(page, "# second\n")

    wait_for_save(page)
    assert get_stored_code(draft).startswith("# second\n# first\n")


def test_code_is_hidden_after_a_logout_on_a_site_that_redirects_every_page_to_its_login(page, live_server):
    SiteSettings.objects.update(login_required=True)
    open_new_draft(page, live_server)

    Session.objects.all().delete()

    expect(get_code(page)).to_have_count(0)


def test_changes_survive_an_expired_login_and_are_hidden_from_the_next_user(page, live_server):
    page.route("**/events/?*", lambda route: route.abort())  # The stream would hide the code before the change.
    draft = open_new_draft(page, live_server)
    create_user("next")

    Session.objects.all().delete()
    save_text(page, "# unsaved secret\n")
    expect(page.get_by_role("heading", name="Your login has ended")).to_be_visible()
    expect(get_code(page)).to_have_count(0)
    (backup,) = page.evaluate("Object.values(localStorage)")
    assert b"secret" not in bytes.fromhex(backup.split()[1])

    next_page = page.context.new_page()
    next_page.goto(live_server.url + draft.get_absolute_url())
    submit_login(next_page, "next")
    expect(next_page.get_by_text("This URL does not exist")).to_be_visible()
    with page.expect_response("**/files/*") as response:
        page.evaluate("dispatchEvent(new Event('focus'))")
    assert response.value.status == 401
    expect(get_code(page)).to_have_count(0)

    Session.objects.all().delete()
    page.get_by_role("link", name="Log in").click()
    submit_login(page, "author")
    expect(get_code(page)).to_contain_text("# unsaved secret")
    wait_for_save(page)
    assert get_stored_code(draft).startswith("# unsaved secret")

    page.get_by_role("link", name="Rules").click()
    Session.objects.all().delete()
    page.go_back()
    expect(page.get_by_label("Username")).to_be_visible()


def test_second_tab_must_resolve_a_conflict(page, live_server):
    draft = open_new_draft(page, live_server)
    other_page = page.context.new_page()
    other_page.goto(page.url)

    def create_conflict(text):
        """Both tabs edit the same revision, and `page` saves first."""
        other_page.route("**/files/**", lambda route: route.abort())
        prepend_text(other_page, f"# other {text}\n")
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(get_code(page)).to_contain_text(get_stored_code(draft).splitlines()[0])
        save_text(page, f"# first {text}\n")
        wait_for_save(page)
        other_page.unroute("**/files/**")
        other_page.keyboard.press("Control+s")
        expect(other_page.get_by_text("changed in another tab")).to_be_visible()
        assert get_stored_code(draft).startswith(f"# first {text}")

    create_conflict("a")
    other_page.get_by_role("button", name="Discard this tab's changes").click()
    wait_for_save(other_page)
    expect(get_code(other_page)).to_contain_text("# first a")

    create_conflict("b")
    other_page.get_by_role("button", name="Overwrite the other changes").click()
    wait_for_save(other_page)
    assert get_stored_code(draft).startswith("# other b\n# first a\n")

    create_conflict("c")
    other_page.get_by_role("button", name="Save this tab as a new draft").click()
    other_page.wait_for_url(lambda url: url != page.url)
    assert get_stored_code(draft).startswith("# first c\n# other b\n")
    assert get_stored_code(Draft.objects.latest("pk")).startswith("# other c\n# other b\n")
