from playwright.sync_api import expect

from maklum_arena.assignments.services.grades import release_grades
from maklum_arena.models import Submission
from tests.arena.assignments.factories import finish_grading
from tests.browser.scenarios import log_in
from tests.browser.test_pages import FIND_SERIOUS_VIOLATIONS_SCRIPT
from tests.requirements import ROOT
from tests.samples import GREEDY

PHONE_WIDTH = 375
SOURCE_FILE = {"name": "bot.py", "mimeType": "text/x-python", "buffer": GREEDY.encode()}


def test_assignment_is_created_submitted_late_extended_and_released_on_a_phone(
    transactional_db, live_server, course, instructor, student, page
):
    page.add_init_script(path=ROOT / "tests/vendor/axe.min.js")
    page.set_viewport_size({"width": PHONE_WIDTH, "height": 700})

    def check_page():
        assert page.evaluate(FIND_SERIOUS_VIOLATIONS_SCRIPT) == []
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE_WIDTH

    def press_and_check(name, role="button"):
        with page.expect_navigation():
            page.get_by_role("main").get_by_role(role, name=name).click()
        check_page()

    def open_as(user, url):
        log_in(page, live_server, user)
        page.goto(url)
        check_page()

    course_url = f"{live_server.url}{course.get_absolute_url()}"
    open_as(instructor, course_url)
    press_and_check("New assignment", "link")
    page.get_by_label("Name", exact=True).fill("Minimax")
    page.get_by_label("Description").fill("# Task\nWrite a **search**.\n\n| Depth |\n|--:|\n| 3 |")
    page.get_by_label("Deadline").fill("2020-01-01T12:00")
    page.get_by_label("Starter code", exact=True).set_input_files(SOURCE_FILE)
    check_row = page.get_by_role("group", name="Check 1")
    check_row.get_by_label("Opponent").select_option("house:random")
    check_row.get_by_label("Minimum score").fill("60")
    check_row.get_by_label("Points").fill("4")
    press_and_check("Save")
    assignment_url = page.url

    open_as(student.user, course_url)
    press_and_check("Minimax", "link")
    page.get_by_label("File", exact=True).set_input_files(SOURCE_FILE)
    press_and_check("Submit")
    expect(page.locator("#standing")).to_contain_text("too late to count")
    finish_grading(Submission.objects.get(), [0.75])
    expect(page.locator("#checks .tag")).to_have_text("passed")

    open_as(instructor, assignment_url)
    press_and_check("Extensions", "link")
    page.get_by_label("Student", exact=True).fill(student.student_id)
    page.get_by_label("Deadline").fill("2100-01-01T12:00")
    press_and_check("Grant the extension")
    release_grades(instructor, course.assignments.get())

    open_as(student.user, course_url)
    press_and_check("Minimax", "link")
    expect(page.locator("#deadline")).to_contain_text("2100-01-01 12:00")
    expect(page.locator("#points")).to_have_text("4 / 4")
