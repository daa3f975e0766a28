"""Deleting an entered bot or its owner's account."""

from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from maklum_arena.accounts.services.management import delete_account
from maklum_arena.bots.services.management import delete_bot
from maklum_arena.models import AuditEvent, Side, Tournament, Version
from maklum_arena.scheduler.cleanup import delete_expired_data
from maklum_arena.tournaments.services.entries import add_entries, enter_tournament, remove_entry
from maklum_arena.tournaments.services.management import cancel_tournament
from maklum_arena.tournaments.services.timing import reschedule_tournament, start_tournament
from maklum_arena.tournaments.services.transitions import advance_tournaments
from tests.arena.factories import create_client, create_user, upload_bot
from tests.arena.tournaments.factories import (
    create_test_tournament,
    create_versions,
    download_verified_record,
    expire_deadline,
    load_snapshot,
    upload_ready_version,
)


@pytest.fixture
def entry(staff, author):
    return enter_tournament(
        author, create_test_tournament(staff, versions=create_versions(1)), upload_ready_version(author, "cobra").bot
    )


def get_source_status(user, version):
    response = create_client(user).get(f"/versions/{version.pk}/source/")
    response.getvalue()
    return response.status_code


def test_deleting_before_the_deadline_withdraws_the_entry(entry, author, staff):
    delete_bot(author, entry.version.bot)
    assert len(load_snapshot(entry.tournament).competitors) == 1
    assert entry.tournament.audit.get(action="withdraw").actor == author
    assert get_source_status(staff, entry.version) == 404
    replacement = upload_ready_version(author, "other")
    assert enter_tournament(author, entry.tournament, replacement.bot).version == replacement


def test_deleting_after_the_deadline_retains_only_the_entered_source(entry, author, staff):
    held_version = upload_ready_version(author, "cobra", hold=True)
    expire_deadline(entry.tournament)
    assert create_client(author).delete(f"/api/v1/bots/{entry.version.bot_id}").status_code == 204
    delete_expired_data()
    assert load_snapshot(entry.tournament).competitors[-1].label == "cobra v1 (author)"
    assert get_source_status(staff, entry.version) == 200
    assert get_source_status(staff, held_version) == 404
    assert get_source_status(author, entry.version) in (403, 404)
    assert f"/versions/{entry.version_id}/source/" in create_client(staff).get(entry.get_absolute_url()).text


def test_on_time_upload_passes_its_trial_and_plays_after_its_bot_is_deleted(entry, author, staff, play_tournaments):
    fallback_version, pending_version = entry.version, upload_bot(author, "cobra")
    start_tournament(staff, entry.tournament)
    delete_bot(author, pending_version.bot)
    delete_expired_data()
    play_tournaments()
    delete_expired_data()
    assert load_snapshot(entry.tournament).status == "finished"
    side = Side.objects.get(version=pending_version, match__kind="tournament")
    assert (side.match.status, side.forfeits) == ("finished", 0)
    assert (get_source_status(staff, pending_version), get_source_status(staff, fallback_version)) == (200, 404)


def test_deletion_before_an_extended_deadline_is_a_withdrawal(entry, author, staff):
    expire_deadline(entry.tournament)
    delete_bot(author, entry.version.bot)
    reschedule_tournament(staff, entry.tournament, timezone.now() + timedelta(hours=1), None, "Power cut")
    delete_expired_data()
    assert len(load_snapshot(entry.tournament).competitors) == 1
    assert get_source_status(staff, entry.version) == 404


def test_source_is_retained_for_an_entry_that_was_removed_after_the_deadline(entry, author, staff):
    expire_deadline(entry.tournament)
    remove_entry(staff, entry, "Copied code")
    delete_bot(author, entry.version.bot)
    delete_expired_data()
    assert get_source_status(staff, entry.version) == 200


@pytest.mark.parametrize("final_status", ["finished", "cancelled"])
def test_retained_source_is_erased_180_days_after_the_end(
    entry, author, staff, play_tournaments, final_status, django_capture_on_commit_callbacks
):
    start_tournament(staff, entry.tournament)
    if final_status == "cancelled":
        cancel_tournament(staff, entry.tournament, "Power cut")
    play_tournaments()
    assert load_snapshot(entry.tournament).status == final_status
    delete_account(author)
    upload_name = entry.version.upload.name
    for day_count, is_retained in (179, True), (181, False):
        end_time = timezone.now() - timedelta(days=day_count)
        Tournament.objects.filter(status="finished").update(finished_at=end_time)
        AuditEvent.objects.filter(action="cancel").update(at=end_time)
        with django_capture_on_commit_callbacks(execute=True):
            delete_expired_data()
        assert default_storage.exists(upload_name) == is_retained
        assert get_source_status(staff, entry.version) == (200 if is_retained else 404)


def test_cleanup_retains_the_source_of_a_bot_that_is_not_deleted(entry):
    advance_tournaments()
    delete_expired_data()
    assert Version.objects.get(pk=entry.version_id).upload


def test_deleting_an_account_erases_its_names_from_finished_results(staff, play_tournaments, client):
    owner = create_user("somchai")
    version = upload_ready_version(owner, "cobra-king")
    tournament = create_test_tournament(staff, versions=[version, *create_versions(1)])
    start_tournament(staff, tournament)
    play_tournaments()
    standings = load_snapshot(tournament).standings
    delete_bot(owner, version.bot)
    assert "cobra-king" in client.get("/tournaments/final/standings.csv").text
    delete_account(owner)

    assert load_snapshot(tournament).standings == standings
    assert f"deleted-{owner.pk}" in {
        entrant["owner"] for entrant in download_verified_record(client, tournament)["entrants"]
    }
    receipt_path = tournament.entries.get(version=version).get_absolute_url()
    tabs = "", "rounds/", "chart/", "details/", "projector/", "standings.csv", "record.json"
    endpoints = "", "/audit", "/entries"
    paths = [
        *(f"/tournaments/final/{tab}" for tab in tabs),
        *(f"/api/v1/tournaments/final{endpoint}" for endpoint in endpoints),
    ]
    staff_client = create_client(staff)
    for path in [*paths, receipt_path]:
        response = staff_client.get(path)
        content = response.getvalue()
        assert response.status_code == 200
        assert b"somchai" not in content and b"cobra-king" not in content, path


def test_deletion_pages_state_the_retention_period(entry, author):
    for path in "/account/", f"/bots/{entry.version.bot_id}/settings/":
        assert "until 180 days after" in create_client(author).get(path).text


def test_removed_entry_does_not_block_deletion_while_the_tournament_runs(entry, author, staff):
    remove_entry(staff, entry, "Copied code")
    add_entries(staff, entry.tournament, create_versions(1))
    start_tournament(staff, entry.tournament)
    assert create_client(author).delete(f"/api/v1/bots/{entry.version.bot_id}").status_code == 204
    assert get_source_status(staff, entry.version) == 404
