"""A tournament keeps its match slots between rounds, and a round change takes a constant number of queries."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from maklum_arena.jobs.services import claim_job
from maklum_arena.models import Job, Match, Tournament, Worker
from maklum_arena.tournaments.services import transitions
from tests.arena.jobs.test_queue import enqueue_test_match
from tests.arena.tournaments.factories import download_verified_record, start_test_tournament


def test_double_knockout_finishes_before_a_ladder_match_without_the_scheduler(staff, worker_process, client):
    ladder_match = enqueue_test_match(Match.Kind.LADDER)
    tournament = start_test_tournament(staff, "double-knockout", 6)

    while Job.objects.filter(priority=Job.Priority.TOURNAMENT).exists():
        assert worker_process.run_next_job()

    tournament.refresh_from_db()
    assert tournament.status == "finished"
    assert Job.objects.get().match == ladder_match
    download_verified_record(client, tournament)


def test_result_is_stored_if_the_round_change_fails(staff, run_pending_jobs, monkeypatch):
    tournament = start_test_tournament(staff, "knockout", 2)
    monkeypatch.setattr(transitions, "advance_rounds", lambda _: 1 / 0)

    run_pending_jobs()

    assert tournament.tables.get().pending_match.status == "finished"


@pytest.mark.parametrize(
    ("slot_count", "status", "expected_ladder_count"), [(2, "running", 0), (3, "running", 1), (2, "paused", 3)]
)
def test_ladder_matches_take_only_unreserved_slots(staff, slot_count, status, expected_ladder_count):
    worker, *_ = Worker.objects.bulk_create(Worker(lane="slot") for _ in range(slot_count))
    start_test_tournament(staff, "round-robin", 4)
    Tournament.objects.update(status=status)
    for _ in range(3):
        enqueue_test_match(Match.Kind.LADDER)
    first_job, _ = claim_job(worker), claim_job(worker)
    first_job.delete()

    assert len(list(iter(lambda: claim_job(worker), None))) == expected_ladder_count


def test_query_counts_of_a_result_and_a_round_change_do_not_depend_on_the_entrant_count(staff, worker_process):
    def count_queries(entrant_count):
        Job.objects.all().delete()
        start_test_tournament(staff, "swiss", entrant_count)
        query_counts = []
        for _ in range(entrant_count // 2):
            with CaptureQueriesContext(connection) as queries:
                worker_process.run_next_job()
            query_counts.append(len(queries))
        assert Job.objects.count() == entrant_count // 2
        return query_counts[-2:]

    assert count_queries(4) == count_queries(30)
