"""The editor's files, runs, markers, position queries and accessibility."""

import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from maklum_arena.models import Draft, Job, User
from tests.arena.course_factories import add_member, create_course
from tests.arena.factories import create_user
from tests.browser.editor import get_code, open_new_draft, prepend_text, wait_for_save
from tests.browser.scenarios import create_version, log_in, store_match
from tests.live_site import wait_until
from tests.requirements import ROOT
from tests.samples import VERBOSE

FIND_VIOLATIONS_SCRIPT = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .map((violation) => `${violation.id}: ${violation.nodes[0].html}`)"""


@pytest.fixture
def finish_run(page, live_server, run_pending_jobs):
    """A function that executes the run which the page has just requested."""

    def finish_run():
        expect(page.locator("#run-status")).to_have_class("waiting")
        wait_until(Job.objects.filter(run__isnull=False).exists, interval=0.02)
        run_pending_jobs()
        expect(page.locator("#run-status")).not_to_have_class("waiting")

    return finish_run


def test_error_in_a_new_file_is_marked_and_the_fixed_draft_shows_its_replay_and_log(page, live_server, finish_run):
    open_new_draft(page, live_server, files={"bot.py": f"import helper\n{VERBOSE}"})
    expect(page.locator(".tok-keyword").first).to_have_text("import")
    page.get_by_role("button", name="New file").click()
    page.get_by_role("textbox", name="File name").fill("helper.py")
    page.keyboard.press("Enter")
    page.keyboard.type("value = 1\nvalue /= 0 ")
    page.get_by_role("button", name="bot.py").click()

    page.keyboard.press("Control+Enter")
    finish_run()

    expect(page.locator("#file-tabs [aria-pressed=true]")).to_have_text("helper.py")
    expect(page.locator(".cm-lintRange-error")).to_have_text("value /= 0 ")
    page.get_by_role("button", name="helper.py:2").click()
    page.keyboard.type("+ 1")
    page.keyboard.press("Control+Enter")
    finish_run()

    expect(page.locator("#run-status")).to_contain_text("the pair")
    expect(page.locator(".cm-lintRange-error")).to_have_count(0)
    expect(page.locator("svg .seed")).to_have_count(98)
    expect(page.locator("#game-log .current")).to_contain_text("private log <script>")
    page.keyboard.type(" # keys of the viewer: k f , .")
    wait_for_save(page)
    assert Draft.objects.get().files["helper.py"] == "value = 1\nvalue /= 0 + 1 # keys of the viewer: k f , ."

    page.get_by_role("button", name="Rename or delete").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete the file").click()
    wait_for_save(page)
    assert list(Draft.objects.get().files) == ["bot.py"]


def test_unknown_suffix_is_plain_text_and_a_found_opponent_can_be_played(page, live_server, finish_run):
    create_version("rival", "heron")
    open_new_draft(page, live_server, files={"notes.xyz": "import nothing", "bot.py": VERBOSE})
    expect(get_code(page)).to_have_text("import nothing")
    expect(get_code(page).locator("[class^=tok-]")).to_have_count(0)

    page.get_by_role("button", name="Find an opponent").click()
    page.keyboard.type("hero\n")
    page.get_by_role("button", name="heron v1 (rival)").click()
    with page.expect_response("**/editor/runs/"):
        page.get_by_role("button", name="Run").click()
    assert Job.objects.get().run.opponent.bot.name == "heron"

    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.get_by_role("button", name="Stop").click()
    assert not Job.objects.exists()


def test_lost_game_links_show_the_drafts_choice_beside_the_played_one(page, live_server, finish_run):
    own_version = create_version("author", "mine")
    match = store_match(create_version("rival", "winner"), own_version, ("sampan", "random"))
    choices = match.record.load_games()[0].choices
    index = [index for index, choice in enumerate(choices) if choice.startswith("N")][1]
    open_new_draft(page, live_server, User.objects.get(username="author"), files={"bot.py": VERBOSE})

    page.goto(f"{live_server.url}/matches/{match.pk}/games/1/#choice={index + 1}")
    request = page.locator(".turn.north .command code").inner_text().split('"')[1].split()
    page.get_by_role("link", name="Try this position").click()
    finish_run()

    first_legal_pit = next(pit for pit in range(1, 8) if request[pit + 1] != "0")
    expect(page.locator("#played-pit")).to_have_text(f"pit {choices[index][1]}")
    expect(page.locator("#draft-pit")).to_have_text(f"pit {first_legal_pit}")
    expect(page.locator("#answer-log")).to_contain_text("private log")

    page.goto(live_server.url + own_version.bot.get_absolute_url())
    page.locator("#lost-games").get_by_role("link", name="Try this position").first.click()
    finish_run()
    expect(page.locator("#answer-title")).to_have_text("Choice 1 · North")


def test_assignment_draft_runs_on_its_rules_and_submits_unsaved_changes(page, live_server, site):
    student, course = create_user(), create_course()
    add_member(course, student, student_id="1", nickname="heron")
    deadline = timezone.now() + timedelta(days=1)
    assignment = course.assignments.create(name="Minimax", deadline=deadline, rules="sungka")
    log_in(page, live_server, student)
    page.goto(live_server.url + assignment.get_absolute_url())
    page.get_by_role("link", name="Open in the editor").click()
    page.get_by_label("Start from").select_option("language:python")
    page.get_by_role("button", name="Open the editor").click()
    wait_for_save(page)

    with page.expect_response("**/editor/runs/"):
        page.get_by_role("button", name="Run").click()
    assert student.runs.get().rules == "sungka"
    prepend_text(page, "# last edit\n")
    page.get_by_role("button", name="Submit…").click()
    page.keyboard.press("Enter")

    page.wait_for_url("**/submissions/*/")
    version = assignment.submissions.get().version
    assert version.bot.course == course
    assert zipfile.ZipFile(version.upload.path).read("bot.py").startswith(b"# last edit")
    page.goto("about:blank")


@pytest.mark.parametrize(("width", "language", "theme"), [(360, "th", "dark"), (1280, "en", "light")])
def test_editor_has_no_axe_violation_overflow_or_unsafe_policy(page, live_server, finish_run, width, language, theme):
    def check_page():
        assert page.evaluate(FIND_VIOLATIONS_SCRIPT) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    page.add_init_script(path=ROOT / "tests/vendor/axe.min.js")
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=theme, reduced_motion="reduce")
    open_new_draft(page, live_server)
    page.context.add_cookies([{"name": "django_language", "value": language, "url": live_server.url}])
    assert "unsafe" not in page.reload().headers["content-security-policy"]

    page.locator("#start-run").click()
    finish_run()
    page.locator("#query-position").click()
    finish_run()
    check_page()
    prepend_text(page, "1 / 0\n")
    page.keyboard.press("Control+Enter")
    finish_run()
    get_code(page).press("Control+f")
    check_page()
    page.locator("#open-submit").click()
    check_page()
    page.goto(f"{live_server.url}/editor/")
    check_page()
