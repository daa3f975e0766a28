"""Entries of a tournament whose ruleset no open ladder has."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Match, Tournament
from maklum_arena.tournaments.services.entries import enter_tournament
from maklum_arena.tournaments.services.timing import start_tournament
from tests.arena.factories import create_client, finish_trials, upload_bot
from tests.arena.tournaments.factories import create_test_tournament, create_versions, upload_ready_version

CRASHES_WITHOUT_RACE = """
from maklum_engine import run
run(lambda position: position.legal_pits()[0 if position.rules.race else 99])
"""


@pytest.fixture
def tournament(staff):
    return create_test_tournament(staff, versions=create_versions(2), rules="championship")


def test_upload_that_crashes_on_tournament_ruleset_does_not_replace_entry(tournament, author, run_pending_jobs):
    first_version = upload_bot(author)
    entry = enter_tournament(author, tournament, first_version.bot)
    run_pending_jobs()

    second_version = upload_bot(author, code=CRASHES_WITHOUT_RACE)
    run_pending_jobs()

    entry.refresh_from_db()
    second_version.refresh_from_db()
    assert (entry.version, second_version.status) == (first_version, "ready")
    client = create_client(author)
    assert "IndexError" in client.get(entry.get_absolute_url()).text
    assert "IndexError" in client.get(f"/api/v1/tournaments/{tournament.slug}/entries/{entry.pk}").json()["diagnosis"]


def test_start_waits_for_trial_of_fallback_version(tournament, staff, author, run_pending_jobs, play_tournaments):
    first_version = upload_bot(author)
    upload_bot(author, code=CRASHES_WITHOUT_RACE)
    upload_bot(author, code=CRASHES_WITHOUT_RACE)
    run_pending_jobs()
    entry = enter_tournament(author, tournament, first_version.bot)

    start_tournament(staff, tournament)
    assert tournament.status == Tournament.Status.CLOSED
    play_tournaments()

    entry.refresh_from_db()
    sides = first_version.sides.filter(match__kind=Match.Kind.TOURNAMENT)
    assert (entry.version, [side.forfeits for side in sides]) == (first_version, [0, 0])


def test_fixed_entry_gets_trial_and_reupload_repeats_it(tournament, author):
    version = upload_ready_version(author)
    enter_tournament(author, tournament, version.bot, version)
    finish_trials(version, ["championship"])
    with pytest.raises(ServiceError, match="failed its trial"):
        enter_tournament(author, tournament, version.bot, version)

    with version.upload.open() as file:
        upload_version(author, version.bot.name, SimpleUploadedFile("bot.py", file.read()))

    assert [str(trial.ruleset) for trial in version.trials.filter(status="pending")] == ["championship"]
