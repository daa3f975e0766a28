"""The entry pages and the creation form, in a browser."""

from datetime import UTC, datetime

import pytest
from django.conf import settings
from django.utils import timezone
from playwright.sync_api import expect

from maklum_arena.models import Tournament
from maklum_arena.models.tournaments import DEFAULT_MAX_PAIRS
from maklum_arena.tournaments.services.entries import enter_tournament
from tests.arena.factories import create_client
from tests.arena.tournaments.factories import create_test_tournament, upload_ready_version


def log_in_user(page, live_server, user):
    name = settings.SESSION_COOKIE_NAME
    page.context.add_cookies([{"name": name, "value": create_client(user).cookies[name].value, "url": live_server.url}])


@pytest.mark.parametrize("entries_per_user", [1, 2])
def test_changing_an_entry_preselects_it_and_replaces_it(
    transactional_db, live_server, staff, author, page, entries_per_user
):
    entered_version, newer_version = upload_ready_version(author, "older"), upload_ready_version(author, "newer")
    entry = enter_tournament(
        author, create_test_tournament(staff, entries_per_user=entries_per_user), entered_version.bot
    )
    log_in_user(page, live_server, author)
    page.goto(live_server.url + entry.get_absolute_url())
    page.get_by_role("link", name="Change the entry").click()
    expect(page.get_by_label("Your bot")).to_have_value(f"bot-{entered_version.bot_id}")
    page.get_by_label("Your bot").select_option(label="newer: newest upload")
    page.get_by_role("button", name="Change the entry").click()
    expect(page.locator(".properties")).to_contain_text("newer v1 (author)")
    assert entry.tournament.entries.get().version == newer_version


def test_form_extends_knockouts_by_default_and_pages_show_the_last_second_of_the_deadline(
    transactional_db, live_server, staff, page
):
    year = timezone.now().year + 1
    log_in_user(page, live_server, staff)
    page.goto(f"{live_server.url}/tournaments/new/")
    expect(page.locator("#id_rules_helptext")).to_contain_text("championship")
    time_zones = page.locator("[name=time_zone] option").all_inner_texts()
    assert [name for name in time_zones if "/" not in name or not name[0].isupper()] == ["UTC"]
    page.get_by_label("Name", exact=True).fill("Final")
    page.get_by_label("Format").select_option("knockout")
    page.get_by_label("Time zone").select_option("Asia/Bangkok")
    page.get_by_label("Entries close").fill(f"{year}-01-01T23:59")
    page.get_by_role("button", name="Create the tournament").click()
    expect(page.locator(".properties time")).to_contain_text(":59:59")
    tournament = Tournament.objects.get()
    assert tournament.deadline == datetime(year, 1, 1, 16, 59, 59, 999_999, tzinfo=UTC)
    assert tournament.max_pairs == DEFAULT_MAX_PAIRS
