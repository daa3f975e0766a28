"""The names in a tournament's matches after a rename or a deletion."""

import pytest

from maklum_arena.accounts.services.management import delete_account, rename_account
from maklum_arena.bots.services.management import rename_bot
from maklum_arena.models import AuditEvent, Match
from maklum_arena.tournaments.services.timing import start_tournament
from tests.arena.factories import upload_bot
from tests.arena.tournaments.factories import create_test_tournament, create_versions, download_verified_record


@pytest.fixture
def version(staff, author, run_pending_jobs, play_tournaments):
    """The version of the bot `original` that played one match in a finished tournament."""
    version = upload_bot(author, "original")
    run_pending_jobs()
    version.refresh_from_db()
    start_tournament(staff, create_test_tournament(staff, versions=[version, *create_versions(1)]))
    play_tournaments()
    return version


def fetch_match_responses(client):
    match_id = Match.objects.get(kind=Match.Kind.TOURNAMENT).pk
    page, endpoint = f"/matches/{match_id}", f"/api/v1/matches/{match_id}"
    paths = [f"{page}/", f"{page}/download/", f"{page}/games/1/", f"{page}/games/1/embed/", endpoint]
    return [client.get(path).text for path in paths]


def test_matches_show_frozen_names_after_owner_renames(version, author, client):
    rename_bot(author, version.bot, "changed")
    rename_account(author, "successor")

    responses = fetch_match_responses(client)

    assert [("original" in text, "changed" in text) for text in responses] == [(True, False)] * 5
    assert "(author)" in responses[0]


def test_account_deletion_erases_names_from_matches(version, author, client):
    delete_account(author)

    assert [("original" in text, "deleted-" in text) for text in fetch_match_responses(client)] == [(False, True)] * 5


def test_staff_rename_replaces_frozen_name_and_is_audited(version, staff, client):
    tournament = version.entries.get().tournament

    rename_bot(staff, version.bot, "moderated")

    record = download_verified_record(client, tournament)
    assert "moderated v1" in [entrant["bot"] for entrant in record["entrants"]]
    assert "original" not in str(record) + "".join(fetch_match_responses(client))
    assert (record["audit"][-1]["action"], record["audit"][-1]["by"]) == ("edit", staff.username)
    event = AuditEvent.objects.get(target=f"bot:{version.bot_id}")
    assert event.changes == {"name": {"old": "original", "new": "moderated"}}
