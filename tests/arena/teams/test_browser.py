from playwright.sync_api import expect

from tests.arena.bots.course_helpers import upload_ready_version
from tests.arena.tournaments.factories import finish_tournament
from tests.browser.scenarios import log_in
from tests.browser.test_pages import FIND_SERIOUS_VIOLATIONS_SCRIPT
from tests.requirements import ROOT

PHONE_WIDTH = 375


def test_students_form_a_team_and_enter_a_course_tournament_on_a_phone(
    transactional_db, live_server, course, instructor, students, page
):
    page.add_init_script(path=ROOT / "tests/vendor/axe.min.js")
    page.set_viewport_size({"width": PHONE_WIDTH, "height": 700})
    course_url, team_name = f"{live_server.url}/courses/{course.slug}", "พญานาค_with_a_long_name_and_no_spaces"

    def press_and_check(name, role="button"):
        with page.expect_navigation():
            page.get_by_role("main").get_by_role(role, name=name).click()
        assert page.evaluate(FIND_SERIOUS_VIOLATIONS_SCRIPT) == []
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE_WIDTH

    def open_as(user, url):
        log_in(page, live_server, user)
        page.goto(url)

    open_as(students[0], f"{course_url}/teams/")
    page.get_by_label("Team name").fill(team_name)
    press_and_check("Create the team")
    open_as(students[1], page.get_by_role("link", name="/teams/join/").get_attribute("href"))
    press_and_check("Join the team")
    expect(page.get_by_role("table", name="Members")).to_have_text("Members nick0 nick1", use_inner_text=True)
    upload_ready_version(students[0], "shared", course)

    open_as(instructor, f"{course_url}/tournaments/")
    press_and_check("New tournament", "link")
    page.get_by_label("Name", exact=True).fill("Class cup")
    page.get_by_label("Pairs a match").fill("1")
    page.get_by_label("house/greedy").check()
    press_and_check("Create the tournament")
    tournament_url = page.url

    open_as(students[1], tournament_url)
    press_and_check("Enter a bot", "link")
    press_and_check("Enter a bot")
    expect(page.get_by_role("link", name=f"shared v1 ({team_name})")).to_be_visible()

    open_as(instructor, tournament_url)
    press_and_check("Start now")
    finish_tournament(course.tournaments.get())
    expect(page.locator(".champion")).to_be_visible()
    expect(page.locator(".standings")).to_contain_text("Real Name 1")
    press_and_check(course.name, "link")
    press_and_check("Teams", "link")
    press_and_check(team_name, "link")
    press_and_check("Remove nick0")
    expect(page.get_by_role("table", name="Members")).not_to_contain_text("nick0")
