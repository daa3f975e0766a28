"""A new user's path from sign-up to a replay, on a live site."""

from playwright.sync_api import expect

from tests.live_site import LiveSite
from tests.samples import PASSWORD


def prepare_first_upload(page, url, directory):
    page.goto(url)
    page.get_by_role("link", name="Sign up").click()
    page.get_by_label("Username").fill("newcomer")
    page.locator("[name=password1]").fill(PASSWORD)
    page.locator("[name=password2]").fill(PASSWORD)
    page.get_by_role("button", name="Sign up").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Python").click()
    download.value.save_as(kit := directory / download.value.suggested_filename)
    page.get_by_role("link", name="Upload a bot").click()
    page.get_by_label("Bot name").fill("first try")
    page.get_by_label("File").set_input_files(kit)


def test_first_upload_of_kit_gets_trial_result_rating_and_replay(page, tmp_path, working_sandbox):
    with LiveSite(tmp_path, "--sandbox", "bubblewrap") as site:
        prepare_first_upload(page, site.url, tmp_path)
        page.get_by_role("button", name="Upload").click()

        expect(page.locator("#trial-result")).to_contain_text("It passed its trial game")
        expect(page.locator(".rating").first).to_contain_text("±")
        page.locator("#matches a.score", has_text="–").first.click()
        page.locator("a.replay").first.click()
        expect(page.locator("h1")).to_contain_text("first try")
        expect(page.locator("svg .seed")).to_have_count(98)
        page.goto("about:blank")
