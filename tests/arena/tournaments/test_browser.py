import csv
from pathlib import Path

from playwright.sync_api import expect

from tests.samples import PASSWORD


def test_staff_workflow_covers_creation_reveal_and_csv_download(
    transactional_db, live_server, staff, play_tournaments, page
):
    page.goto(f"{live_server.url}/tournaments/new/")
    page.get_by_label("Username").fill(staff.username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()

    page.get_by_label("Name", exact=True).fill("ชิงแชมป์โรงเรียน")
    page.get_by_label("Format").select_option("knockout")
    page.get_by_label("Hide results").check()
    page.get_by_label("Pairs a match").fill("3")
    for name in "random", "raft", "greedy":
        page.get_by_label(f"house/{name}").check()
    expect(page.locator(".estimate")).to_contain_text("12 games", timeout=60_000)
    page.get_by_role("button", name="Create the tournament").click()
    page.get_by_role("button", name="Start now").click()
    page.get_by_text("Round 1 of 2").wait_for()
    play_tournaments()
    winner = page.locator(".champion strong").inner_text()

    page.get_by_role("link", name="Projector").click()
    page.get_by_role("button", name="Reveal round 1").click()
    page.get_by_role("button", name="Reveal round 2").wait_for()
    page.wait_for_load_state()
    assert page.locator(".champion").count() == 0
    page.get_by_role("button", name="Reveal round 2").click()
    assert page.locator(".champion strong").inner_text() == winner

    page.get_by_role("link", name="ชิงแชมป์โรงเรียน").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Standings as CSV").click()
    rows = list(csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["rank"], rows[0]["bot"]) == (3, "1", winner)

    page.set_viewport_size({"width": 360, "height": 700})
    for tab in "Standings", "Rounds", "Bracket", "Details", "Manage":
        page.get_by_role("link", name=tab, exact=True).click()
        page.locator(".tabs [aria-current]", has_text=tab).wait_for()
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
