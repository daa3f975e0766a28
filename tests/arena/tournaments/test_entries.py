from datetime import timedelta

import pytest
from django.utils import timezone

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Bot, Tournament
from maklum_arena.tournaments.services.entries import enter_tournament, withdraw_entry
from maklum_arena.tournaments.services.timing import reschedule_tournament, start_tournament
from maklum_arena.tournaments.services.transitions import advance_tournaments
from tests.arena.factories import create_client, create_user, upload_bot
from tests.arena.tournaments.factories import create_test_tournament, create_versions, get_audit_events, load_snapshot
from tests.samples import CRASHING


@pytest.fixture
def entry(staff, author, run_pending_jobs):
    """An author's first version, entered with two other bots."""
    version = upload_bot(author)
    run_pending_jobs()
    return enter_tournament(author, create_test_tournament(staff, versions=create_versions(2)), version.bot)


def trigger_scheduled_start():
    now = timezone.now()
    Tournament.objects.update(deadline=now, starts_at=now)
    advance_tournaments()


def get_entered_version(entry):
    entry.refresh_from_db()
    return entry.version


def test_upload_that_is_still_building_at_the_deadline_counts(entry, author, worker_process):
    on_time_version = upload_bot(author)
    trigger_scheduled_start()
    assert (load_snapshot(entry.tournament).status, load_snapshot(entry.tournament).visible_round_count) == (
        "closed",
        0,
    )
    worker_process.run_next_job()
    advance_tournaments()
    assert get_entered_version(entry) == on_time_version
    assert load_snapshot(entry.tournament).status == "running"


def test_upload_after_the_deadline_affects_only_the_ladder(entry, author, run_pending_jobs):
    first_version = entry.version
    Tournament.objects.update(deadline=timezone.now())
    late_version = upload_bot(author)
    run_pending_jobs()
    advance_tournaments()
    assert get_entered_version(entry) == first_version
    assert Bot.objects.get(owner=author).playing == late_version
    for change in (
        lambda: enter_tournament(author, entry.tournament, late_version.bot),
        lambda: withdraw_entry(author, entry),
    ):
        with pytest.raises(ServiceError, match="Entries have closed"):
            change()


def test_failed_or_held_upload_does_not_change_the_entry(entry, author, run_pending_jobs):
    first_version = entry.version
    upload_bot(author, code=CRASHING)
    upload_bot(author, hold=True)
    run_pending_jobs()
    trigger_scheduled_start()
    assert get_entered_version(entry) == first_version


def test_fixed_entry_ignores_later_uploads(entry, author, run_pending_jobs):
    first_version = entry.version
    assert enter_tournament(author, entry.tournament, first_version.bot, first_version) == entry
    upload_bot(author)
    run_pending_jobs()
    trigger_scheduled_start()
    assert get_entered_version(entry) == first_version


def test_entry_whose_only_version_fails_is_removed_at_the_start(staff, author, run_pending_jobs):
    tournament = create_test_tournament(staff, versions=create_versions(2))
    enter_tournament(author, tournament, upload_bot(author, code=CRASHING).bot)
    start_tournament(staff, tournament)
    run_pending_jobs()
    advance_tournaments()
    assert len(load_snapshot(tournament).standings) == 2
    assert get_audit_events(tournament, "unplayable") == [(None, "")]


def test_extending_reopens_entries(staff):
    [version] = create_versions(1)
    tournament = create_test_tournament(staff)
    trigger_scheduled_start()
    with pytest.raises(ServiceError, match="deadline must be in the future"):
        reschedule_tournament(staff, tournament, timezone.now() - timedelta(hours=1), None, "Power cut")
    reschedule_tournament(staff, tournament, timezone.now() + timedelta(hours=1), None, "Power cut")
    assert enter_tournament(version.bot.owner, tournament, version.bot).version == version


def test_author_enters_with_the_join_code_gets_a_receipt_and_withdraws(staff):
    [version] = create_versions(1)
    tournament, client = create_test_tournament(staff, admission="code"), create_client(version.bot.owner)
    assert tournament.join_code not in client.get("/tournaments/final/").text
    form = {"choice": f"bot-{version.bot_id}", "code": "รหัส"}
    assert "not the join code" in client.post("/tournaments/final/enter/", form).text
    receipt = client.post("/tournaments/final/enter/", form | {"code": tournament.join_code.upper()}, follow=True)
    assert version.sha256 in receipt.text and tournament.entries.get().receipt in receipt.text
    assert create_client(create_user("other")).get(receipt.request["PATH_INFO"]).status_code == 403
    client.post(f"{receipt.request['PATH_INFO']}withdraw/")
    assert not tournament.entries.exists()


def test_entries_per_user_limit_is_enforced(staff, author):
    tournament = create_test_tournament(staff)
    enter_tournament(author, tournament, upload_bot(author, "one").bot)
    with pytest.raises(ServiceError, match="all your entries"):
        enter_tournament(author, tournament, upload_bot(author, "two").bot)
