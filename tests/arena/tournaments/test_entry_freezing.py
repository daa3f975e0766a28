"""Which version and names an entry has, before and after the deadline."""

import csv
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models.functions import Now
from django.utils import timezone

from maklum_arena.accounts.services.management import rename_account
from maklum_arena.bots.services.management import choose_version, rename_bot, retire_bot
from maklum_arena.bots.services.trials import retry_trials
from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Job, Upload
from maklum_arena.tournaments.services.entries import add_entries, enter_tournament
from maklum_arena.tournaments.services.timing import reschedule_tournament, start_tournament
from maklum_arena.tournaments.services.transitions import advance_tournaments
from maklum_arena.worker.retries import MAX_FAULTS, recover_lost_jobs
from tests.arena.factories import create_client, create_user, finish_trials, pass_trials, upload_bot
from tests.arena.tournaments.factories import (
    create_test_tournament,
    create_versions,
    download_verified_record,
    expire_deadline,
    load_snapshot,
    start_test_tournament,
    upload_ready_version,
)


@pytest.fixture
def entry(staff, author):
    """An entry that follows uploads, in a `masters` tournament with two other entrants."""
    return enter_tournament(
        author,
        create_test_tournament(staff, versions=create_versions(2), rules="masters"),
        upload_ready_version(author).bot,
    )


def get_entered_version(entry):
    advance_tournaments()
    entry.refresh_from_db()
    return entry.version


def upload_same_source(version):
    with version.upload.open() as file:
        upload_version(version.bot.owner, version.bot.name, SimpleUploadedFile("bot.py", file.read()))


@pytest.mark.parametrize("is_scheduler_first", [False, True])
def test_choosing_a_held_version_after_the_deadline_does_not_change_the_entry(entry, author, is_scheduler_first):
    first_version, held_version = entry.version, upload_ready_version(author, hold=True)
    other_author = create_user("other")
    pending_version = upload_bot(other_author)
    enter_tournament(other_author, entry.tournament, pending_version.bot)
    expire_deadline(entry.tournament)
    if is_scheduler_first:
        advance_tournaments()
    choose_version(author, held_version)
    advance_tournaments()
    pass_trials(pending_version)
    assert get_entered_version(entry) == first_version
    assert entry.sha256 == first_version.sha256


@pytest.mark.parametrize("roll_back", [lambda version: choose_version(version.bot.owner, version), upload_same_source])
def test_rollback_before_the_deadline_updates_the_entry(entry, author, roll_back):
    first_version, second_version = entry.version, upload_ready_version(author)
    assert get_entered_version(entry) == second_version
    roll_back(first_version)
    assert get_entered_version(entry) == first_version
    expire_deadline(entry.tournament)
    assert get_entered_version(entry) == first_version


def test_retiring_does_not_change_the_entry(entry, author):
    version = entry.version
    retire_bot(author, version.bot)
    expire_deadline(entry.tournament)
    assert get_entered_version(entry) == version
    assert entry.can_play


def test_version_that_failed_on_the_tournament_ruleset_is_not_entered(entry, author):
    first_version, second_version = entry.version, upload_bot(author)
    finish_trials(second_version, ["masters"])
    with pytest.raises(ServiceError, match="failed its trial on this tournament's ruleset, masters"):
        enter_tournament(author, entry.tournament, second_version.bot, second_version)
    expire_deadline(entry.tournament)
    assert get_entered_version(entry) == first_version


def test_trial_repeated_after_the_deadline_does_not_change_a_pending_entry(entry, author, staff):
    first_version, failed_version, pending_version = entry.version, upload_bot(author), upload_bot(author)
    finish_trials(failed_version)
    expire_deadline(entry.tournament)
    retry_trials(staff, failed_version)
    pass_trials(failed_version)
    finish_trials(pending_version)
    assert get_entered_version(entry) == first_version


def test_start_waits_for_an_upload_that_has_platform_faults(entry, author, staff):
    version = upload_bot(author)
    start_tournament(staff, entry.tournament)
    for _ in range(MAX_FAULTS + 1):
        assert Job.objects.filter(version=version).update(leased_until=Now() - timedelta(seconds=1))
        recover_lost_jobs()
        advance_tournaments()
    assert load_snapshot(entry.tournament).status == "closed"
    assert "Waiting for the trial games" in create_client(author).get("/tournaments/final/").text
    assert entry.get_absolute_url() in create_client(staff).get("/tournaments/final/").text
    assert version.get_absolute_url() in create_client(staff).get(entry.get_absolute_url()).text
    pass_trials(version)
    assert get_entered_version(entry) == version
    assert (load_snapshot(entry.tournament).status, len(load_snapshot(entry.tournament).competitors)) == ("running", 3)


def test_start_waits_for_an_upload_that_is_being_unpacked(entry, author, staff):
    unfinished_upload = Upload.objects.create(user=author, bot=entry.version.bot, received_at=timezone.now())
    start_tournament(staff, entry.tournament)
    advance_tournaments()
    assert load_snapshot(entry.tournament).status == "closed"
    unfinished_upload.delete()
    advance_tournaments()
    assert load_snapshot(entry.tournament).status == "running"


def test_following_entry_skips_a_version_that_staff_entered(entry, author, staff):
    first_version, second_version = entry.version, upload_ready_version(author, hold=True)
    add_entries(staff, entry.tournament, [second_version])
    choose_version(author, second_version)
    expire_deadline(entry.tournament)
    assert get_entered_version(entry) == first_version
    assert entry.frozen_at


@pytest.mark.parametrize("is_owner_first", [False, True])
def test_renames_just_after_the_deadline_do_not_change_the_entry(entry, author, is_owner_first):
    rename_bot(author, entry.version.bot, "cobra")
    upload_bot(author, "cobra")
    expire_deadline(entry.tournament)
    renames = [lambda: rename_bot(author, entry.version.bot, "late"), lambda: rename_account(author, "late")]
    for rename in renames[:: -1 if is_owner_first else 1]:
        rename()
    advance_tournaments()
    assert load_snapshot(entry.tournament).competitors[-1].label == "cobra v1 (author)"


def test_extending_the_deadline_unfreezes_the_version_and_names(entry, author, staff):
    expire_deadline(entry.tournament)
    advance_tournaments()
    late_version = upload_ready_version(author)
    rename_bot(author, late_version.bot, "cobra")
    reschedule_tournament(staff, entry.tournament, timezone.now() + timedelta(hours=1), None, "Power cut")
    assert get_entered_version(entry) == late_version
    assert load_snapshot(entry.tournament).competitors[-1].label == "cobra v2 (author)"
    assert load_snapshot(entry.tournament).competitors[-1].sha256 == late_version.sha256


def test_finished_results_keep_their_names_after_renames(staff, play_tournaments, client):
    tournament = start_test_tournament(staff, "round-robin", 2)
    play_tournaments()
    paths = ["/tournaments/final/standings.csv", "/tournaments/final/record.json", "/api/v1/tournaments/final"]
    contents = [client.get(path).getvalue() for path in paths]
    bot = tournament.entries.get(number=1).version.bot
    old_username = bot.owner.username
    rename_bot(bot.owner, bot, "renamed-bot")
    rename_account(bot.owner, "renamed-owner")

    assert [client.get(path).getvalue() for path in paths] == contents
    assert old_username in {row["owner"] for row in csv.DictReader(contents[0].decode("utf-8-sig").splitlines())}
    download_verified_record(client, tournament)
    for tab in "", "rounds/", "chart/", "details/", "projector/":
        response = client.get(f"/tournaments/final/{tab}")
        assert response.status_code == 200
        assert "renamed-" not in response.text, tab
    assert "Your receipts" in create_client(bot.owner).get("/tournaments/final/").text
