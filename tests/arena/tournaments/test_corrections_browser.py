import csv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from maklum_arena.models import Bot
from maklum_arena.tournaments.services.timing import start_tournament
from maklum_arena.tournaments.services.visibility import reveal_results
from tests.arena.tournaments.factories import (
    create_test_tournament,
    create_versions,
    load_snapshot,
    start_test_tournament,
)
from tests.arena.tournaments.results import finish_round, finish_tournament, get_void_match_ids
from tests.samples import PASSWORD


@pytest.fixture
def open_page(transactional_db, live_server, staff, page):
    """Logs in as staff, and returns a function that opens a path under /tournaments/."""
    page.goto(f"{live_server.url}/tournaments/new/")
    page.get_by_label("Username").fill(staff.username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.get_by_label("Time zone").wait_for()
    return lambda path: page.goto(f"{live_server.url}/tournaments/{path}")


def submit_action(page, title, **fields):
    section = page.locator("details", has=page.locator("summary", has_text=title))
    section.locator("summary").click()
    for label, value in fields.items():
        field = section.get_by_label(label, exact=True)
        field.select_option(label=value) if label == "Entrant" else field.fill(value)
    section.get_by_role("button").click()


def test_corrections_show_their_effect_and_wait_for_confirmation(open_page, staff, page):
    tournament = start_test_tournament(staff, "knockout", 4)
    finish_round(tournament)
    semi_final, _other, final = (table.match_id for table in tournament.tables.all())
    open_page("final/manage/")
    submit_action(page, "Play again", Round="1", Table="1", Reason="Power cut")
    expect(page.locator(".match-links")).to_have_text([f"#{semi_final}", f"#{final}"])
    assert not get_void_match_ids()
    page.get_by_role("button", name="Confirm").click()
    page.get_by_text("Done, and written").wait_for()
    assert get_void_match_ids() == {semi_final}

    leader = load_snapshot(tournament).get_competitor(1).label
    submit_action(page, "Disqualify", Entrant=leader, Reason="Copied code")
    expect(page.locator(".standings tbody tr").last).to_contain_text(leader)
    finish_tournament(tournament)
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_role("alert")).to_contain_text("the effect has changed")
    assert load_snapshot(tournament).champions[0].number == 1
    page.get_by_role("button", name="Confirm").click()
    page.get_by_text("Done, and written").wait_for()
    assert load_snapshot(tournament).champions[0].number == 2


@pytest.mark.parametrize("format", ["knockout", "swiss"])
def test_projector_has_no_link_while_results_are_hidden(open_page, staff, page, format):
    tournament = start_test_tournament(staff, format, 4, hidden=True, max_pairs=2)
    finish_tournament(tournament)
    reveal_results(staff, tournament, 1)
    open_page("final/projector/")
    page.get_by_role("button", name="Reveal round 2").wait_for()
    assert page.locator("main a[href]").count() == page.locator(".champion").count() == 0
    assert page.locator("header a[href]:visible, footer a[href]:visible").count() == 0


def test_showing_all_results_needs_confirmation(open_page, staff, page):
    tournament = start_test_tournament(staff, "knockout", 4, hidden=True)
    finish_tournament(tournament)
    open_page("final/manage/")
    page.get_by_role("button", name="Show all results").click()
    page.get_by_text("That includes the champion").wait_for()
    assert load_snapshot(tournament).tournament.hidden
    page.get_by_role("button", name="Confirm").click()
    page.get_by_role("button", name="Hide the results").wait_for()
    assert not load_snapshot(tournament).tournament.hidden


def test_bots_with_one_name_are_distinguished_by_owner_and_version_number(open_page, staff, page):
    time_zones = page.get_by_label("Time zone").locator("option").all_inner_texts()
    assert "Asia/Bangkok" in time_zones and "Factory" not in time_zones

    versions = create_versions(2)
    Bot.objects.filter(versions__in=versions).update(name="twin")
    tournament = create_test_tournament(staff, "knockout", versions)
    start_tournament(staff, tournament)
    for path, selector in ("final/chart/", ".bracket"), ("final/details/", ".audit"):
        open_page(path)
        for version in versions:
            expect(page.locator(selector)).to_contain_text(f"twin v1 ({version.bot.owner})")

    open_page("final/")
    with page.expect_download() as download:
        page.get_by_role("link", name="Standings as CSV").click()
    rows = csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines())
    assert {(int(row["version"]), row["version_number"]) for row in rows} == {(version.pk, "1") for version in versions}
