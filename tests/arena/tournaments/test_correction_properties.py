"""Random corrections, interleaved with play, through the real services and database."""

import random
from contextlib import suppress
from functools import partial

import pytest
from django.utils import timezone

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.matches.table_matches import get_match_ids
from maklum_arena.models import Match, User
from maklum_arena.tournaments.services.corrections import disqualify_entry, rerun_tables
from maklum_arena.tournaments.services.entries import add_entries
from maklum_arena.tournaments.services.management import pause_tournament, resume_tournament
from maklum_arena.tournaments.services.transitions import advance_tournaments
from maklum_engine.tournament.state import Format
from tests.arena.tournaments.factories import (
    create_versions,
    download_verified_record,
    load_snapshot,
    start_test_tournament,
)
from tests.arena.tournaments.results import finish_table, get_pending_tables, get_void_match_ids

SEED_COUNT = 6
STEP_COUNT = 24


def get_played_tables(tournament):
    """Maps the first match of each table with a result to the table."""
    return {table.match_id: table for table in tournament.tables.all() if table.results}


def dump_rows(tournament):
    querysets = tournament.tables, tournament.entries, tournament.standings, tournament.audit, tournament.corrections
    return [list(rows.order_by("pk").values()) for rows in (*querysets, Match.objects, type(tournament).objects)]


def assert_results_preserved(tournament, played_tables, rerun_keys=()):
    """Each table of `played_tables` is intact, unless it was rerun or a rerun changed its pairing."""
    tables = {table.key: table for table in tournament.tables.all()}
    pairings = {(table.round, frozenset(table.pairing.sides)) for table in tables.values()}
    is_knockout = tournament.pairing_system.is_knockout
    for match_id, old in played_tables.items():
        new = tables.get(old.key)
        if old.key in rerun_keys:
            continue
        if new is None or new.match_id != match_id:
            assert tournament.corrections.filter(kind="rerun", round__lt=old.round).exists()
            if is_knockout:
                assert new is None or set(new.pairing.sides) != set(old.pairing.sides)
            else:
                assert (old.round, frozenset(old.pairing.sides)) not in pairings
            continue
        assert (new.pairing.sides, new.results[: len(old.results)]) == (old.pairing.sides, old.results)
        if old.reason and (new.winner, new.reason) != (old.winner, old.reason):
            winner = tournament.entries.get(number=old.winner)
            assert (is_knockout, new.reason, winner.disqualified_in) == (True, "walkover", old.round)


def apply_random_correction(staff, tournament, rng):
    """Return the ids of the matches that the correction may void later."""
    if rng.random() < 0.35:
        entry = rng.choice(list(tournament.entries.order_by("number")))
        run_correction, rerun_keys = partial(disqualify_entry, staff, tournament, entry.pk, "Reason"), ()
    else:
        table = rng.choice(list(tournament.tables.all()))
        number = rng.choice([table.number, table.number, None])
        run_correction = partial(rerun_tables, staff, tournament, table.round, number, "Reason")
        rerun_keys = [row.key for row in tournament.tables.filter(round=table.round) if number in (None, row.number)]
    rows, played_tables, void_ids = dump_rows(tournament), get_played_tables(tournament), get_void_match_ids()
    try:
        preview = run_correction(dry_run=True)
    except ServiceError:
        with pytest.raises(ServiceError):
            run_correction()
        return []
    finally:
        assert dump_rows(tournament) == rows

    assert run_correction(expected_digest=preview.digest) == preview
    assert load_snapshot(tournament).standings == preview.standings
    assert get_void_match_ids() - void_ids == set(preview.voided_matches)
    assert_results_preserved(tournament, played_tables, rerun_keys)
    return preview.dependent_matches


def play_random_matches(tournament, rng, previewed_ids):
    played_tables, tables = get_played_tables(tournament), list(tournament.tables.all())
    match_ids, void_ids = get_match_ids(tournament, tables), get_void_match_ids()
    for table in get_pending_tables(tournament):
        if rng.random() < 0.8:
            finish_table(table, rng=rng)
    advance_tournaments()
    tournament.refresh_from_db()
    assert_results_preserved(tournament, played_tables)
    # A walkover voids a pending match. Any other must have been announced by a preview.
    pending_ids = {table.pending_match_id for table in tables}
    existing_ids = {match_id for ids in match_ids.values() for match_id in ids}
    assert (get_void_match_ids() - void_ids) & existing_ids <= previewed_ids | pending_ids


@pytest.mark.parametrize("seed", range(SEED_COUNT))
@pytest.mark.parametrize("format", Format)
def test_corrections_change_only_dependent_tables(staff, client, format, seed):
    rng = random.Random(f"{format} {seed}")
    entrant_count = rng.randint(3, 6 if format == Format.ROUND_ROBIN else 9)
    options = {"swiss_rounds": rng.choice([None, entrant_count - 1]), "max_pairs": rng.choice([None, 2, 4])}
    tournament = start_test_tournament(staff, format, entrant_count, **options)
    previewed_ids = set()
    for _ in range(STEP_COUNT):
        random_value = rng.random()
        if random_value < 0.35:
            previewed_ids.update(apply_random_correction(staff, tournament, rng))
        elif random_value < 0.38:
            owner_id = rng.choice(list(tournament.entries.order_by("number"))).version.bot.owner_id
            User.objects.filter(pk=owner_id).update(banned_at=timezone.now())
        elif random_value < 0.42 and not format.is_knockout:
            with suppress(ServiceError):
                add_entries(staff, tournament, create_versions(1), "Reason")
        elif random_value < 0.48 and tournament.is_in_progress:
            (pause_tournament if tournament.status == "running" else resume_tournament)(staff, tournament, "Reason")
        else:
            play_random_matches(tournament, rng, previewed_ids)
        if load_snapshot(tournament).is_finished:
            download_verified_record(client, tournament)
    if tournament.status == "paused":
        resume_tournament(staff, tournament, "Reason")
    while get_pending_tables(tournament):
        play_random_matches(tournament, rng, previewed_ids)

    assert len(download_verified_record(client, tournament)["matches"]) == Match.objects.exclude(status="void").count()
