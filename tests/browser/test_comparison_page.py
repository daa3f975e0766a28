"""A comparison's summary names both versions and its status."""

from playwright.sync_api import expect

from maklum_arena.challenges.services import start_comparison
from maklum_arena.models import Comparison, Ladder
from tests.arena.factories import create_client, create_user, pass_trials, upload_bot


def test_comparison_summary_names_both_versions_in_each_status(transactional_db, site, live_server, page):
    owner = create_user()
    versions = [upload_bot(owner) for _ in range(3)]
    for version in versions:
        pass_trials(version)
    versions[0].bot.refresh_from_db()
    comparison = start_comparison(owner, versions[0], Ladder.objects.get_default())
    client = create_client(owner)
    page.context.add_cookies(
        [{"name": name, "value": cookie.value, "url": live_server.url} for name, cookie in client.cookies.items()]
    )

    def check_text(expected):
        page.goto(live_server.url + comparison.get_absolute_url())
        expect(page.locator("#description")).to_contain_text(expected)
        payload = client.get(f"/api/v1/comparisons/{comparison.pk}").json()
        assert payload["sentence"] == page.locator("#description").inner_text()
        page.goto(live_server.url + versions[0].get_absolute_url())
        expect(page.locator("main")).to_contain_text(expected)
        return payload["status"], payload["verdict"]

    Comparison.objects.update(wins=5, losses=3)
    assert check_text("Testing mine v1 against mine v3: +79") == ("running", None)

    page.goto(live_server.url + comparison.get_absolute_url())
    with page.expect_navigation():
        page.get_by_role("button", name="Stop the test").click()
    assert check_text("The test of mine v1 against mine v3 was stopped without a verdict") == ("stopped", None)

    for wins, losses, expected, verdict in [
        (75, 25, "mine v1 is better than mine v3", "better"),
        (25, 75, "mine v1 is worse than mine v3", "not-better"),
        (145, 155, "Inconclusive: mine v1 is neither clearly better nor clearly worse than mine v3", "not-better"),
    ]:
        Comparison.objects.update(wins=wins, losses=losses)
        assert check_text(expected) == ("finished", verdict)
