"""Steps on the editor's page that its tests share."""

from playwright.sync_api import expect

from maklum_arena.editor.schemas import DraftIn
from maklum_arena.editor.services.drafts import create_draft
from tests.arena.factories import create_user
from tests.browser.scenarios import log_in


def open_new_draft(page, live_server, user=None, query="", **fields):
    user = user or create_user()
    draft = create_draft(user, DraftIn(**{"name": "mine", "language": "python", **fields}))
    log_in(page, live_server, user)
    page.goto(live_server.url + draft.get_absolute_url() + query)
    expect(page.locator("#save-status")).to_have_text("Saved")
    return draft


def get_code(page):
    return page.locator(".cm-content")


def prepend_text(page, text):
    get_code(page).focus()
    page.keyboard.press("Control+Home")
    page.keyboard.insert_text(text)


def wait_for_save(page):
    expect(page.locator("#save-status")).to_have_text("Saved")
