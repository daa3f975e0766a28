from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from maklum_arena.accounts.services.management import ban_user
from maklum_arena.bots.services.management import delete_bot
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.matches.services.lifecycle import void_match
from maklum_arena.models import Job, Ladder, Match, Pairing, Rating, Version
from maklum_arena.tournaments.services.corrections import disqualify_entry, rerun_tables
from maklum_arena.tournaments.services.entries import add_entries
from maklum_arena.tournaments.services.management import cancel_tournament, pause_tournament, resume_tournament
from maklum_arena.tournaments.services.timing import start_tournament
from maklum_arena.tournaments.services.transitions import advance_tournaments
from maklum_engine.tournament.commitment import EXTRA_PAIRS
from maklum_engine.tournament.state import Format
from tests.arena.factories import create_client, upload_bot
from tests.arena.tournaments.factories import (
    create_test_tournament,
    create_versions,
    download_verified_record,
    get_audit_events,
    load_snapshot,
    start_test_tournament,
)
from tests.arena.tournaments.results import finish_table, get_pending_tables


@pytest.mark.parametrize(
    ("format", "entrant_count"),
    [*((format, entrant_count) for format in Format for entrant_count in (2, 3)), ("knockout", 37)],
)
def test_tournament_finishes_automatically_and_its_record_verifies(
    staff, play_tournaments, client, format, entrant_count
):
    tournament = start_test_tournament(staff, format, entrant_count)
    play_tournaments()
    assert load_snapshot(tournament).is_finished
    assert len(download_verified_record(client, tournament)["matches"]) == Match.objects.count()
    assert not Pairing.objects.exists()


@pytest.mark.parametrize("entrant_count", [0, 1])
def test_fewer_than_two_entrants_cannot_start(staff, entrant_count):
    with pytest.raises(ServiceError, match=f"at least 2 entrants, and this one has {entrant_count}"):
        start_test_tournament(staff, "swiss", entrant_count)


def test_scheduled_start_with_too_few_entrants_waits_for_the_organiser(staff):
    tournament = create_test_tournament(staff, versions=create_versions(1))
    tournament.deadline = tournament.starts_at = timezone.now()
    tournament.save()
    advance_tournaments()
    advance_tournaments()
    assert get_audit_events(tournament, "no-start") == [(None, "")]
    assert load_snapshot(tournament).status == "closed"


def test_entrants_are_numbered_by_the_ladder_of_the_same_rules(staff):
    unrated, weak, strong = create_versions(3)
    for version, elo in (weak, 1000), (strong, 2000):
        for slug, sign in ("masters", 1), ("maklum", -1):
            ladder = Ladder.objects.get(slug=slug)
            Rating.objects.create(ladder=ladder, version=version, elo=sign * elo, margin=30, pairs=99)
    tournament = create_test_tournament(staff, "knockout", [unrated, weak, strong], rules="masters")
    start_tournament(staff, tournament)
    assert [competitor.version_id for competitor in load_snapshot(tournament).competitors] == [
        strong.pk,
        weak.pk,
        unrated.pk,
    ]


def test_drawn_knockout_match_gets_extra_pairs_and_then_the_tie_break(staff, play_tournaments, client):
    # Two copies of a deterministic bot draw every pair.
    upload_bot(staff, "one")
    upload_bot(staff, "two")
    play_tournaments()
    tournament = create_test_tournament(staff, "knockout", Version.objects.filter(bot__owner=staff))
    start_tournament(staff, tournament)
    play_tournaments()
    table = tournament.tables.get()
    assert (table.extensions.get().match.pairs, table.reason, table.winner) == (EXTRA_PAIRS, "number", 1)
    assert "on ladder rating" in client.get("/tournaments/final/chart/").text
    download_verified_record(client, tournament)


def test_concurrent_schedulers_pair_a_round_once(transactional_db, staff):
    def run_scheduler_iteration(_):
        try:
            barrier.wait()
            advance_tournaments()
        finally:
            connection.close()

    tournament, barrier = start_test_tournament(staff, "swiss", 6), Barrier(4)
    for table in get_pending_tables(tournament):
        finish_table(table)
    with ThreadPoolExecutor(4) as schedulers:
        list(schedulers.map(run_scheduler_iteration, range(4)))
    assert (load_snapshot(tournament).visible_round_count, Job.objects.count()) == (2, 3)


def test_paused_tournament_plays_nothing_until_it_is_resumed(staff, worker_process, play_tournaments, client):
    tournament = start_test_tournament(staff, "swiss", 6)
    worker_process.run_next_job()
    pause_tournament(staff, tournament, "Lunch")
    play_tournaments()
    assert Match.objects.filter(status="finished").count() == 1
    resume_tournament(staff, tournament, "Back")
    play_tournaments()
    download_verified_record(client, tournament)
    assert get_audit_events(tournament, "pause") == [(staff, "Lunch")]


def test_cancelling_voids_queued_matches_and_is_irreversible(staff, play_tournaments):
    tournament = start_test_tournament(staff, "swiss", 6)
    with pytest.raises(ServiceError, match="Give a reason"):
        cancel_tournament(staff, tournament, " ")
    cancel_tournament(staff, tournament, "Flood")
    play_tournaments()
    assert set(Match.objects.values_list("status", flat=True)) == {"void"}
    with pytest.raises(ServiceError, match="cancelled"):
        resume_tournament(staff, tournament, "Dry again")


@pytest.mark.parametrize("format", Format)
def test_round_rerun_replaces_only_the_matches_of_that_round(staff, play_tournaments, client, format):
    tournament = start_test_tournament(staff, format, 6)
    play_tournaments()
    before = dict(tournament.tables.exclude(match=None).values_list("match", "round"))
    rerun_tables(staff, tournament, 2, None, "The clock was wrong")
    assert load_snapshot(tournament).seed is None
    play_tournaments()
    preserved_rounds = {before[match] for match in tournament.tables.values_list("match", flat=True) if match in before}
    assert preserved_rounds == set(before.values()) - {2}
    assert get_audit_events(tournament, "replay") == [(staff, "The clock was wrong")]
    assert len(download_verified_record(client, tournament)["matches"]) == Match.objects.exclude(status="void").count()


def test_void_match_blocks_the_round_until_it_is_rerun(staff, play_tournaments, client):
    tournament = start_test_tournament(staff, "knockout", 4)
    void_match(tournament.tables.get(number=2).match, "No sandbox")
    play_tournaments()
    assert "round 1, table 2 is void" in create_client(staff).get("/tournaments/final/manage/").text
    rerun_tables(staff, tournament, 1, 2, "Fixed")
    play_tournaments()
    download_verified_record(client, tournament)


@pytest.mark.parametrize("format", Format)
def test_disqualified_entrant_is_not_paired_again_and_ranks_last(staff, play_round, play_tournaments, client, format):
    tournament = start_test_tournament(staff, format, 8)
    play_round()
    advance_tournaments()
    leader = load_snapshot(tournament).standings[0].number
    disqualify_entry(staff, tournament, tournament.entries.get(number=leader).pk, "Copied code")
    play_tournaments()
    assert not any(leader in table.pairing.sides for table in tournament.tables.filter(round__gt=2))
    last_row = download_verified_record(client, tournament)["standings"][-1]
    assert (last_row["number"], last_row["disqualified"]) == (leader, True)
    assert get_audit_events(tournament, "disqualify") == [(staff, "Copied code")]
    assert "Copied code" in create_client(staff).get("/tournaments/final/details/").text


def test_bot_of_a_banned_owner_is_disqualified(staff, play_tournaments, client):
    tournament = start_test_tournament(staff, "swiss", 6)
    ban_user(tournament.entries.get(number=1).version.bot.owner)
    play_tournaments()
    assert download_verified_record(client, tournament)["standings"][-1]["number"] == 1


@pytest.mark.parametrize("format", ["round-robin", "knockout"])
def test_round_can_be_rerun_after_one_of_its_bots_is_deleted(staff, play_tournaments, client, format):
    tournament = start_test_tournament(staff, format, 4)
    play_tournaments()
    delete_bot(staff, tournament.entries.get(number=1).version.bot)
    playable_tables = tournament.tables.filter(round=1).exclude(first=1).exclude(second=1)
    old_match_ids = set(playable_tables.values_list("match", flat=True))
    rerun_tables(staff, tournament, 1, None, "The clock was wrong")
    play_tournaments()
    new_match_ids = set(playable_tables.values_list("match", flat=True))
    assert len(old_match_ids) == len(new_match_ids - {None}) == 1
    assert new_match_ids.isdisjoint(old_match_ids)
    download_verified_record(client, tournament)


@pytest.mark.parametrize(("format", "expected_match_count"), [("round-robin", 6), ("swiss", 2)])
def test_late_entry_joins_a_tournament_in_progress(staff, play_tournaments, client, format, expected_match_count):
    tournament = start_test_tournament(staff, format, 6)
    add_entries(staff, tournament, create_versions(1), "The train was late")
    play_tournaments()
    download_verified_record(client, tournament)
    assert sum(7 in table.pairing.sides for table in tournament.tables.all()) == expected_match_count
    assert get_audit_events(tournament, "admit") == [(staff, "The train was late")]
