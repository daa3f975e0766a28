"""Factories for test tournaments, whose entrants are copies of the fast house bots."""

import itertools
import json

from maklum_arena.bots.services.management import activate_version
from maklum_arena.common.database import get_database_time
from maklum_arena.models import Bot, Match, Tournament, User, Version
from maklum_arena.models.constants import HOUSE
from maklum_arena.tournaments.selectors import TournamentSnapshot
from maklum_arena.tournaments.services.management import create_tournament
from maklum_arena.tournaments.services.timing import start_tournament
from maklum_arena.tournaments.services.transitions import advance_tournaments
from maklum_engine.tournament.archive import check_tournament_record
from tests.arena.bots.course_helpers import finish_match
from tests.arena.factories import pass_trials, upload_bot

_serial_numbers = itertools.count(1)


def create_versions(count):
    """Ready versions, each with its own owner. A worker plays them as the house bot of the same name."""
    versions = []
    for name in itertools.islice(itertools.cycle(["greedy", "raft", "random"]), count):
        serial_number = next(_serial_numbers)
        bot = Bot.objects.create(owner=User.objects.create(username=f"user{serial_number}"), name=name)
        version = bot.versions.create(
            number=1, language=HOUSE, sha256=f"{serial_number:064x}", status=Version.Status.READY
        )
        activate_version(version)
        bot.refresh_from_db()
        versions.append(version)
    return versions


def upload_ready_version(user, name="mine", *, hold=False):
    """A version whose trials passed without a worker."""
    version = upload_bot(user, name, hold=hold)
    pass_trials(version)
    version.refresh_from_db()
    return version


def create_test_tournament(staff, format="round-robin", versions=(), **fields):
    fields = {"name": "Final", "pairs": 1, "starts": "drawn", "seed": "5eed" * 16, **fields}
    return create_tournament(staff, Tournament(format=format, **fields), versions)


def start_test_tournament(staff, format, entrant_count, **fields):
    tournament = create_test_tournament(staff, format, create_versions(entrant_count), **fields)
    start_tournament(staff, tournament)
    return tournament


def load_snapshot(tournament):
    return TournamentSnapshot(Tournament.objects.get(pk=tournament.pk), can_see_hidden=True)


def get_audit_events(tournament, action):
    return [(event.actor, event.reason) for event in tournament.audit.filter(action=action)]


def download_verified_record(client, tournament):
    """Download the record, verify it offline, compare its standings with the site's, and return it."""
    record = json.loads(client.get(f"{tournament.get_absolute_url()}record.json").getvalue())
    check_tournament_record(record)
    assert record["standings"] == [vars(row) for row in load_snapshot(tournament).standings]
    return record


def expire_deadline(tournament):
    """Set the deadline of `tournament` to now, without running the scheduler."""
    Tournament.objects.filter(pk=tournament.pk).update(deadline=get_database_time())
    tournament.refresh_from_db()


def finish_tournament(tournament):
    """Store a result for each match of the started `tournament`, without a worker."""
    while matches := list(Match.objects.filter(pending_table__tournament=tournament)):
        for match in matches:
            finish_match(match)
        advance_tournaments()
    tournament.refresh_from_db()
