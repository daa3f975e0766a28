"""The steps of docs/courses.md, from a new site to a Canvas export, on a real `maklum up` with a real sandbox.

Set TEST_SCREENSHOT_DIRECTORY to a directory to save a screenshot of each page there.
"""

import csv
import os
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.browser.course_browser import CourseBrowser
from tests.live_site import LiveSite, wait_until
from tests.oidc_provider import PROVIDER_NAME
from tests.samples import GREEDY, PASSWORD
from tests.sandbox.similarity.solutions import disguise_solution

TIME_ZONE = "Asia/Bangkok"
ASSIGNMENT_NAME = "Minimax"
CANVAS_ROSTER = """\ufeffStudent,ID,SIS User ID,SIS Login ID,Section,Bot 1 (4101),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"One, Student",9001,0670001,s1@example.org,Section 1,,
"Two, Student",9002,0670002,s2@example.org,Section 1,EX,
"Three, Student",9003,0670003,s3@example.org,Section 1,,
"สี่, นักศึกษา",9004,0670004,s4@example.org,Section 2,,
"Five, Student",9005,0670005,s5@example.org,Section 2,,
"Six, Student",9006,0670006,s6@example.org,Section 2,,
"Student, Test",9007,,0f3a9c,Section 1 and Section 2,,
"""
EXPECTED_EXPORT = [
    ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", ASSIGNMENT_NAME],
    ["Points Possible", "", "", "", "", "10"],
    ["One, Student", "9001", "0670001", "s1@example.org", "Section 1", "10"],  # On time.
    ["Two, Student", "9002", "0670002", "s2@example.org", "Section 1", "10"],  # A teammate.
    ["Three, Student", "9003", "0670003", "s3@example.org", "Section 1", "2.5"],  # The copy, overridden.
    ["สี่, นักศึกษา", "9004", "0670004", "s4@example.org", "Section 2", "5.4"],  # One check, one day late.
    ["Five, Student", "9005", "0670005", "s5@example.org", "Section 2", "6"],  # One check, extended.
    ["Six, Student", "9006", "0670006", "s6@example.org", "Section 2", ""],  # No submission.
]

# `$` marks the names that `disguise_solution` changes. The blocks may be in any order before the last call.
SEARCH_FUNCTIONS = """def $estimate($state, $side):
    $spread = sum($state.pits($side)) - sum($state.pits(1 - $side))
    return 8 * $state.lead($side) + $spread // 4

def $search($state, $side, $depth):
    if $depth == 0 or $state.over:
        return $estimate($state, $side)
    $values = [$search($state.play($move), $side, $depth - 1) for $move in $state.legal_pits()]
    return max($values) if $state.seat == $side else min($values)

def choose($state):
    $ranking = sorted($state.legal_pits(), key=lambda $move: -$search($state.play($move), $state.seat, 1))
    return $ranking[0]
"""
ORIGINAL_SOURCE, COPIED_SOURCE = (
    f"from maklum_engine import run\n\n{disguise_solution(SEARCH_FUNCTIONS, 'python', disguises)}\nrun(choose)\n"
    for disguises in [(), ("rename", "reorder", "dead_code")]
)
INDEPENDENT_SOURCE = """
import maklum_engine

def choose(position):
    best_lead, best_pit = -99, None
    for pit in position.legal_pits():
        if (lead := position.play(pit).lead(position.seat)) >= best_lead:
            best_lead, best_pit = lead, pit
    return best_pit

maklum_engine.run(choose)
"""

# The secret seed is random, and the expected grades hold for one set of starts.
SET_SEED = "Assignment.objects.update(seed=1)"
ADVANCE_TIME = """
from datetime import timedelta
from django.db.models import F
Assignment.objects.update(deadline=F("deadline") - timedelta(hours=2))
Submission.objects.update(submitted_at=F("submitted_at") - timedelta(hours=2))
"""


def format_deadline(hours_from_now):
    return f"{datetime.now(ZoneInfo(TIME_ZONE)) + timedelta(hours=hours_from_now):%Y-%m-%dT%H:%M}"


def create_admin_and_teacher(browser, site):
    page = browser.page
    browser.switch_user("admin", wait_until(lambda: re.search(r"http\S+/setup/\S+", site.log_path.read_text()))[0])
    browser.fill_fields({"Username": "principal", "Password": PASSWORD})
    browser.click_control("Create")

    browser.switch_user("teacher", site.url)
    browser.click_control("Sign up", page)
    browser.fill_fields({"Username": "teacher"})
    for password_field in page.locator("[type=password]").all():
        password_field.fill(PASSWORD)
    browser.click_control("Sign up")
    expect(browser.find_control("Courses")).to_have_count(0)

    # These pages are Django's own, so they are not checked.
    browser.switch_user("admin", site.url)
    browser.find_control("Admin").last.click()
    browser.find_control(browser.translate_label("users").capitalize()).first.click()
    browser.find_control("teacher").click()
    page.get_by_label(browser.translate_label("may create courses")).check()
    with page.expect_navigation():
        browser.find_control("Save").click()


def create_course(browser, site):
    browser.switch_user("teacher", site.url)
    browser.click_control("Courses", browser.page)
    browser.click_control("New course")
    browser.fill_fields({"name": "ปัญญาประดิษฐ์ AI 101"})
    browser.find_field("Time zone").select_option(TIME_ZONE)
    browser.click_control("Create the course")
    course_url = browser.page.url
    browser.click_control("Settings")
    browser.fill_fields({"largest team that students may form": "2"})
    browser.click_control("Save")
    return course_url


def import_roster(browser):
    """Return the personal codes by student id."""
    browser.click_control("Roster")
    browser.click_control("Import a class list")
    browser.attach_file("Class list", "canvas.csv", CANVAS_ROSTER)
    browser.click_control("Preview")
    browser.click_control("Import")
    browser.click_control("Personal links")
    slips = browser.main.locator(".slip").all()
    return {re.search(r"067\d+", slip.inner_text())[0]: slip.locator("code").inner_text() for slip in slips}


def create_assignment(browser):
    browser.click_control("Assignments")
    browser.click_control("New assignment")
    browser.click_control("Upload a private opponent")
    browser.fill_fields({"Bot name": "reference"})
    browser.attach_file("File", "bot.py", ORIGINAL_SOURCE)
    browser.click_control("Upload")
    browser.click_control("Courses", browser.page)
    browser.click_control("ปัญญาประดิษฐ์ AI 101")
    browser.click_control("New assignment")
    browser.fill_fields({"name": ASSIGNMENT_NAME, "description": "Write a **search**.", "Deadline": format_deadline(1)})
    # A bot draws every pair against its own code, so the original and its copy pass the second check.
    for number, opponent, points in [(1, "house:random", "6"), (2, "reference v1", "4")]:
        row = browser.main.get_by_role("group", name=f"{browser.translate_label('Check')} {number}")
        browser.find_field("Opponent", row).select_option(label=opponent)
        browser.fill_fields({"Minimum score in percent": "50", "Points": points}, row)
    browser.fill_fields({"pairs": "4", "late days accepted": "2", "penalty for each late day, in percent": "10"})
    browser.click_control("Save")
    return browser.page.url


def claim_by_link(browser, site, username, code):
    browser.switch_user(username, f"{site.url}/join/{code}/")
    browser.fill_fields({"Username": username, "Password": PASSWORD, "Nickname": f"nick {username}"})
    browser.click_control("Join the course")


def claim_by_provider(browser, site, provider, username, email):
    provider.set_user(username, email)
    browser.switch_user(username, f"{site.url}/accounts/login/")
    control = browser.find_control(browser.translate_label("Log in with %(oidc_name)s", oidc_name=PROVIDER_NAME))
    provider.log_in(browser.page, username, control)
    browser.fill_fields({"Username": username})
    browser.check_page()
    browser.click_control("Sign up")


def submit_source(browser, source):
    browser.click_control("Assignments")
    browser.click_control(ASSIGNMENT_NAME)
    browser.attach_file("File", "bot.py", source)
    browser.click_control("Submit")


def expect_points(browser, expected_points):
    """On the page of an assignment's grades, which updates itself while any is pending."""
    expect(browser.main.locator("tbody td:last-child")).to_have_text(expected_points, timeout=240_000)


@pytest.mark.parametrize(("language", "width"), [("th", 375), pytest.param("en", 1280, marks=pytest.mark.soak)])
def test_new_site_to_canvas_export(page, oidc_provider, working_sandbox, tmp_path, language, width):
    browser = CourseBrowser(page, language, width, os.environ.get("TEST_SCREENSHOT_DIRECTORY"))
    missing_label = browser.translate_label("missing")
    site = LiveSite(tmp_path, "--sandbox", "bubblewrap", environment=oidc_provider.environment)
    with site.deactivate_house_bots():
        create_admin_and_teacher(browser, site)
        course_url = create_course(browser, site)
        codes = import_roster(browser)
        assignment_url = create_assignment(browser)
        site.run_python(SET_SEED)

        claim_by_link(browser, site, "first", codes["0670001"])
        browser.click_control("Teams")
        browser.fill_fields({"Team name": "พญานาค"})
        browser.click_control("Create the team")
        team_code = page.locator("#join-code").inner_text()
        claim_by_provider(browser, site, oidc_provider, "second", "s2@example.org")
        browser.click_control("Teams")
        browser.fill_fields({"Join code": team_code})
        browser.click_control("Find the team")
        browser.click_control("Join the team")
        submit_source(browser, ORIGINAL_SOURCE)
        expect(page.locator("#standing")).to_have_text(
            browser.translate_label("It is on time, and it is the one that counts.")
        )
        claim_by_link(browser, site, "third", codes["0670003"])
        submit_source(browser, COPIED_SOURCE)

        site.run_python(ADVANCE_TIME)
        claim_by_link(browser, site, "fourth", codes["0670004"])
        submit_source(browser, GREEDY)
        claim_by_link(browser, site, "fifth", codes["0670005"])
        submit_source(browser, INDEPENDENT_SOURCE)

        browser.switch_user("teacher", assignment_url)
        browser.click_control("Grades")
        expect_points(browser, ["10", "10", "10", "5.4", "5.4", missing_label])
        browser.click_control(ASSIGNMENT_NAME)
        browser.click_control("Extensions")
        browser.fill_fields({"Student": "0670005", "Deadline": format_deadline(1), "Reason": "Illness"})
        browser.click_control("Grant the extension")
        browser.click_control(ASSIGNMENT_NAME)
        browser.click_control("Grades")
        browser.click_control("Regrade all")
        browser.click_control("Regrade")
        expect(page.get_by_role("status").first).to_have_text(
            browser.translate_label("Submissions queued for grading: %(count)d.", count=4)
        )
        expect_points(browser, ["10", "10", "10", "5.4", "6", missing_label])

        browser.click_control("Copy detection")
        expect(page.locator(".waiting")).to_have_count(0, timeout=240_000)
        expect(page.locator(".pair-sides").first).to_have_text(re.compile("0670001.*0670002.*0670003", re.DOTALL))
        browser.check_page()
        browser.click_control("Compare")
        expect(page.locator(".region").first).to_contain_text(re.compile("state.*my_etats", re.DOTALL))
        browser.click_control("Gradebook")
        browser.main.get_by_role("row", name="0670003").get_by_role("link", name="10", exact=True).click()
        browser.fill_fields({"Points": "2.5", "Reason": "Copied"})
        browser.click_control("Override")

        browser.switch_user("first", assignment_url)
        expect(page.locator("#checks tbody .tag")).to_have_text([browser.translate_label("passed")] * 2)
        expect(page.locator("#points")).to_have_count(0)
        browser.switch_user("teacher", assignment_url)
        browser.click_control("Grades")
        browser.click_control("Release grades")
        browser.click_control("Release grades")
        browser.click_control("Export")
        browser.find_field("Canvas").check()
        with page.expect_download() as download:
            browser.find_control("Download CSV").click()
        assert list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines())) == EXPECTED_EXPORT

        browser.switch_user("fourth", course_url)
        browser.click_control(ASSIGNMENT_NAME)
        expect(page.locator("#points")).to_have_text("5.40 / 10")
        page.goto("about:blank")
    assert not browser.violations, "\n".join(browser.violations)
