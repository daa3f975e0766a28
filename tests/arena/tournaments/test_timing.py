"""Deadlines, starts and seeding."""

from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from maklum_arena.accounts.services.management import ban_user
from maklum_arena.bots.services.management import delete_bot
from maklum_arena.models import AuditEvent, Entry, Ladder, Rating, Tournament
from maklum_arena.tournaments.services.entries import enter_tournament
from maklum_arena.tournaments.services.timing import start_tournament
from maklum_arena.tournaments.services.transitions import advance_tournaments
from tests.arena.factories import create_client, finish_trials, pass_trials, upload_bot
from tests.arena.tournaments.factories import (
    create_test_tournament,
    create_versions,
    load_snapshot,
    upload_ready_version,
)

YEAR = timezone.now().year + 1
END_OF_DAY = datetime(YEAR, 1, 1, 23, 59, 59, 999_999, tzinfo=UTC)
FORM = {
    "name": "Final",
    "format": "swiss",
    "rules": "maklum",
    "clock": "1+0.02",
    "pairs": 1,
    "starts": "mixed",
    "scoring": "pairs",
    "admission": "open",
    "entries_per_user": 1,
    "time_zone": "UTC",
}


def dump_state():
    return [list(model._base_manager.values()) for model in (Tournament, Entry, AuditEvent)]


def trigger_scheduled_start():
    now = timezone.now()
    Tournament.objects.update(deadline=now, starts_at=now)
    advance_tournaments()


@pytest.mark.parametrize(
    ("invalidate", "expected_cause"),
    [
        (lambda version: delete_bot(version.bot.owner, version.bot), "at least 2"),
        (lambda version: ban_user(version.bot.owner), "Entries that cannot play (1): mine v1."),
        (finish_trials, "Entries that cannot play (1): mine v1."),
    ],
)
def test_start_with_too_few_entrants_is_rejected_and_changes_nothing(staff, author, invalidate, expected_cause):
    version, client = upload_bot(author), create_client(staff)
    enter_tournament(author, create_test_tournament(staff, versions=create_versions(1)), version.bot)
    invalidate(version)
    state = dump_state()
    assert expected_cause in client.post("/tournaments/final/manage/", {"step": "start"}, follow=True).text
    assert expected_cause in client.post("/api/v1/tournaments/final/start").json()["detail"]
    assert dump_state() == state


def test_scheduled_start_with_too_few_entrants_records_the_cause_and_keeps_the_entries(staff):
    tournament = create_test_tournament(staff, versions=create_versions(2))
    ban_user(tournament.entries.first().version.bot.owner)
    trigger_scheduled_start()
    assert (load_snapshot(tournament).status, tournament.entries.count()) == ("closed", 2)
    assert "at least 2" in tournament.audit.get(action="no-start").changes["cause"]["new"]


def test_scheduled_start_is_rejected_if_the_swiss_rounds_cannot_be_played(staff):
    tournament = create_test_tournament(staff, "swiss", create_versions(2), swiss_rounds=5)
    trigger_scheduled_start()
    assert "5 were requested" in tournament.audit.get(action="no-start").changes["cause"]["new"]


def test_scheduled_start_is_audited(staff):
    tournament = create_test_tournament(staff, versions=create_versions(2))
    trigger_scheduled_start()
    event = tournament.audit.get(action="start")
    assert (event.actor, event.changes) == (None, {"status": {"old": "closed", "new": "running"}})


def test_manual_start_is_audited_with_the_old_deadline(staff):
    tournament = create_test_tournament(staff, versions=create_versions(2), deadline=datetime(YEAR, 1, 1, tzinfo=UTC))
    start_tournament(staff, tournament)
    event = tournament.audit.get(action="start")
    assert (event.actor, event.changes["status"]) == (staff, {"old": "open", "new": "running"})
    assert event.changes["deadline"]["old"] == f"{YEAR}-01-01T00:00:00Z"


def test_api_sets_exact_times_and_audits_the_old_and_new_values(staff):
    old_time, new_time = f"{YEAR}-01-01T12:00:00Z", f"{YEAR}-01-01T23:59:00Z"
    tournament = create_test_tournament(staff, deadline=datetime.fromisoformat(old_time), starts_at=END_OF_DAY)
    payload = {"deadline": new_time, "reason": "Power cut"}
    assert create_client(staff).post("/api/v1/tournaments/final/extend", payload, "application/json").status_code == 200
    tournament.refresh_from_db()
    assert (tournament.deadline, tournament.starts_at) == (datetime.fromisoformat(new_time), END_OF_DAY)
    assert tournament.audit.get(action="extend").changes == {"deadline": {"old": old_time, "new": new_time}}


def test_form_deadline_includes_its_whole_minute(staff, author, monkeypatch):
    form = FORM | {"deadline": f"{YEAR}-01-01T23:59", "starts_at": f"{YEAR}-01-01T23:59"}
    assert create_client(staff).post("/tournaments/new/", form).status_code == 302
    tournament = Tournament.objects.get()
    assert tournament.deadline == tournament.starts_at == END_OF_DAY
    entry = enter_tournament(author, tournament, upload_ready_version(author).bot)

    versions = []
    for upload_time in END_OF_DAY.replace(second=30), END_OF_DAY + timedelta(microseconds=1):
        for module in "uploads", "entry_resolution":
            monkeypatch.setattr(f"maklum_arena.bots.services.{module}.get_database_time", lambda time=upload_time: time)
        versions.append(upload_bot(author))
        pass_trials(versions[-1])
    entry.refresh_from_db()
    assert entry.frozen_at
    assert entry.version == versions[0]


@pytest.mark.parametrize(
    ("submitted_deadline", "expected_deadline"),
    [("12:00", datetime(YEAR, 1, 1, 12, 0, 20, tzinfo=UTC)), ("23:59", END_OF_DAY)],
)
def test_reschedule_form_changes_the_deadline_only_if_its_minute_changed(staff, submitted_deadline, expected_deadline):
    create_test_tournament(staff, deadline=datetime(YEAR, 1, 1, 12, 0, 20, tzinfo=UTC))
    form = {"step": "extend", "extend-deadline": f"{YEAR}-01-01T{submitted_deadline}", "extend-reason": "Power cut"}
    assert create_client(staff).post("/tournaments/final/manage/", form).status_code == 302
    assert Tournament.objects.get().deadline == expected_deadline


def test_seeding_follows_the_rank_order_of_an_open_ladder(staff):
    provisional_version, established_version = create_versions(2)
    Ladder.objects.filter(slug="maklum").update(is_open=False)
    closed_ladder, open_ladder = Ladder.objects.get(slug="maklum"), Ladder.objects.create(slug="next", name="Next")
    for ladder, version, elo, margin in [
        (closed_ladder, provisional_version, 2000, 10),
        (open_ladder, provisional_version, 2000, 600),
        (open_ladder, established_version, 1700, 80),
    ]:
        Rating.objects.create(ladder=ladder, version=version, elo=elo, margin=margin, pairs=2)
    tournament = create_test_tournament(staff, versions=[provisional_version, established_version])
    start_tournament(staff, tournament)
    assert load_snapshot(tournament).get_competitor(1).version_id == established_version.pk
