"""From a class list to claimed rows, on a real site whose environment configures an OpenID Connect provider."""

from contextlib import ExitStack

from playwright.sync_api import expect

from tests.arena.rosters.clients import CLASS_LISTS
from tests.browser.test_pages import FIND_SERIOUS_VIOLATIONS_SCRIPT
from tests.live_site import LiveSite
from tests.oidc_provider import PROVIDER_NAME
from tests.requirements import ROOT
from tests.samples import PASSWORD

CREATE_COURSE = """
SiteSettings.objects.update(signup="closed", login_required=True)
course = Course.objects.create(name="AI 101", slug="ai")
print(Membership.objects.create(course=course, role="instructor", name="Instructor").claim_code)
"""


def check_page(page):
    assert page.evaluate(FIND_SERIOUS_VIOLATIONS_SCRIPT) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def claim_by_code(page, site, code, username):
    page.context.clear_cookies()
    page.goto(f"{site.url}/join/")
    page.get_by_label("Personal code").fill(code)
    page.get_by_role("button", name="Continue").click()
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Nickname").fill(f"nick {username}")
    check_page(page)
    page.get_by_role("button", name="Join the course").click()
    page.wait_for_url(f"{site.url}/courses/ai/")


def test_students_claim_imported_rows_by_code_and_by_provider(page, oidc_provider, tmp_path):
    page.add_init_script(path=ROOT / "tests/vendor/axe.min.js")
    page.set_viewport_size({"width": 375, "height": 800})
    oidc_provider.set_user("first", "s1@example.org")
    site = LiveSite(tmp_path, environment=oidc_provider.environment)
    instructor_code = site.run_python(CREATE_COURSE).strip()
    with ExitStack() as stack:
        stack.callback(site.start("web").stop)
        claim_by_code(page, site, instructor_code, "teacher")
        page.get_by_role("link", name="Roster").first.click()
        page.get_by_role("link", name="Import a class list").click()
        page.get_by_label("Class list").set_input_files(CLASS_LISTS / "canvas.csv")
        page.get_by_role("button", name="Preview").click()
        expect(page.get_by_text("Added (2)")).to_be_visible()
        check_page(page)
        page.get_by_role("button", name="Import").click()
        expect(page.get_by_text("Imported: 2 added")).to_be_visible()
        check_page(page)
        page.get_by_role("link", name="Personal links").click()
        slip = page.locator(".slip", has_text="Student Two")
        slip.locator("img").evaluate("image => image.decode()")
        check_page(page)
        page.emulate_media(media="print")
        assert page.locator("body").inner_text() == page.locator(".slips").inner_text()
        page.emulate_media(media="screen")

        claim_by_code(page, site, slip.locator("code").inner_text(), "second")
        page.goto(f"{site.url}/account/")
        oidc_provider.log_in(page, "second", page.get_by_role("button", name=f"Connect your {PROVIDER_NAME} login"))
        expect(page.get_by_text(f"You can log in with {PROVIDER_NAME}")).to_be_visible()

        page.context.clear_cookies()
        page.goto(f"{site.url}/accounts/login/")
        oidc_provider.log_in(page, "first", page.get_by_role("link", name=f"Log in with {PROVIDER_NAME}"))
        page.get_by_label("Username").fill("first")
        page.get_by_role("button", name="Sign up").click()
        expect(page.get_by_text("0670001")).to_be_visible()
        check_page(page)
        page.close()
        site.run_command("backup", tmp_path / "backup.zip")

    # A site without a provider restores the logins too.
    restored_site = LiveSite(tmp_path / "restored")
    restored_site.run_command("restore", tmp_path / "backup.zip")
    logins = restored_site.run_python(
        "print(*User.objects.exclude(socialaccount=None).order_by('pk').values_list('socialaccount__uid'))\n"
        "import sys, maklum_arena.urls; print('allauth.socialaccount.providers.oauth2.client' in sys.modules)"
    )
    assert logins.splitlines() == ["('second',) ('first',)", "False"]
