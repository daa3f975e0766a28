from playwright.sync_api import expect

from tests.arena.bots.helpers import create_file, get_playing, upload_ready
from tests.arena.factories import create_user
from tests.samples import PASSWORD


def log_in_user(page, url, user):
    page.goto(url)
    page.get_by_label("Username").fill(user.username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()


def test_rollback_by_upload_takes_effect_only_after_confirmation(transactional_db, live_server, author, page):
    first, second = upload_ready(author, "first"), upload_ready(author, "second")
    log_in_user(page, f"{live_server.url}/upload/?name=mine", author)

    file = {"name": "bot.py", "mimeType": "text/x-python", "buffer": create_file("first").read()}
    page.get_by_label("File").set_input_files(file)
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("#duplicate")).to_contain_text("These files are already mine v1")
    assert get_playing(author) == second

    page.get_by_role("button", name="Switch to v1").click()
    page.wait_for_url(f"**{first.bot.get_absolute_url()}")
    assert get_playing(author) == first


def test_admin_finds_versions_by_owner(transactional_db, live_server, author, staff, page):
    for user in (author, create_user("other")):
        upload_ready(user, "a")
    log_in_user(page, f"{live_server.url}/accounts/login/?next=/admin/arena/version/", staff)

    page.locator("#searchbar").fill("author")
    page.locator("#searchbar").press("Enter")

    page.wait_for_url("**q=author*")
    expect(page.locator("#result_list .field-bot__owner")).to_have_text(["author"])
