"""`GET games?cursor=` returns each game exactly once, in completion order."""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module

import pytest
from django.db import connection, transaction
from django.test import Client

from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.matches.services.lifecycle import create_match, store_result
from maklum_arena.models import Match, StreamCounter
from maklum_arena.tournaments.services.transitions import advance_tournaments
from maklum_arena.tournaments.services.visibility import hide_results, reveal_results
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.match import play_match
from maklum_engine.terms import Terms
from tests.arena.factories import create_client, create_user
from tests.arena.tournaments.factories import start_test_tournament
from tests.requirements import ROOT

TERMS = Terms(pairs=1, seed=1)


class Poller:
    def __init__(self, client=None, cursor=0):
        self.client, self.cursor = client or Client(), cursor

    def fetch_lines(self):
        response = self.client.get("/api/v1/games", {"cursor": self.cursor})
        lines = [json.loads(line) for line in response.getvalue().splitlines()]
        self.cursor = lines[-1]["cursor"] if lines else self.cursor
        return lines

    def fetch_match_ids(self):
        """One id for each pair of games."""
        match_ids = [line["match"] for line in self.fetch_lines()]
        assert match_ids[::2] == match_ids[1::2]
        return match_ids[::2]


@cache
def play_sample_match():
    return play_match(HOUSE_BOTS["greedy"].entrant, HOUSE_BOTS["random"].entrant, TERMS)


def create_matches(count, **options):
    versions = get_house_version("greedy"), get_house_version("random")
    return [create_match(Match.Kind.CHALLENGE, *versions, TERMS, **options) for _ in range(count)]


@transaction.atomic
def finish_match(match):
    store_result(match, play_sample_match(), 1)


def run_in_thread(executor, function):
    def run_and_disconnect():
        try:
            return function()
        finally:
            connection.close()

    return executor.submit(run_and_disconnect)


def test_match_that_finishes_after_a_later_one_is_returned_once(site):
    first, second, third = create_matches(3)
    poller = Poller()

    finish_match(third)
    assert poller.fetch_match_ids() == [third.pk]
    finish_match(second)
    finish_match(first)
    assert poller.fetch_match_ids() == [second.pk, first.pk]
    assert poller.fetch_match_ids() == []
    assert Poller().fetch_match_ids() == [third.pk, second.pk, first.pk]


def test_download_resumes_after_any_line(site):
    for match in create_matches(2):
        finish_match(match)

    lines = Poller().fetch_lines()

    assert len(lines) == 4
    for index, line in enumerate(lines):
        assert Poller(cursor=line["cursor"]).fetch_lines() == lines[index + 1 :]


@pytest.mark.parametrize("cursor", ["-1", "abc", str(2**70)])
def test_invalid_cursor_is_rejected(site, client, cursor):
    response = client.get("/api/v1/games", {"cursor": cursor})

    assert response.status_code == 422
    assert response.json()["detail"].startswith("cursor")


def test_private_match_is_returned_only_to_its_requester(site):
    requester = create_user()
    (match,) = create_matches(1, audience=Match.Audience.REQUESTER, requester_id=requester.pk)
    finish_match(match)

    assert Poller().fetch_match_ids() == []
    assert Poller(create_client(requester)).fetch_match_ids() == [match.pk]


@pytest.mark.parametrize("is_hidden_from_start", [True, False])
def test_hidden_match_is_returned_to_staff_immediately_and_to_others_when_revealed(
    run_pending_jobs, is_hidden_from_start
):
    staff = create_user("staff", admin=True)
    staff_poller, public_poller = Poller(create_client(staff)), Poller()
    tournament = start_test_tournament(staff, "round-robin", 2, hidden=is_hidden_from_start)
    run_pending_jobs()
    advance_tournaments()
    hidden_id = Match.objects.get().pk
    (public_match,) = create_matches(1)
    finish_match(public_match)
    assert staff_poller.fetch_match_ids() == [hidden_id, public_match.pk]
    if not is_hidden_from_start:
        hide_results(staff, tournament)
    assert public_poller.fetch_match_ids() == [public_match.pk]

    reveal_results(staff, tournament)

    assert public_poller.fetch_match_ids() == [hidden_id]
    assert public_poller.fetch_match_ids() == staff_poller.fetch_match_ids() == []


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time")
@pytest.mark.django_db(transaction=True)
def test_result_that_commits_after_a_later_one_was_read_is_returned(site):
    slow_match, fast_match = create_matches(2)
    poller = Poller()

    with ThreadPoolExecutor(1) as executor, transaction.atomic():
        finish_match(slow_match)
        run_in_thread(executor, lambda: finish_match(fast_match)).result(60)
        assert run_in_thread(executor, poller.fetch_match_ids).result(60) == [fast_match.pk]

    assert poller.fetch_match_ids() == [slow_match.pk]


@pytest.mark.django_db(transaction=True)
def test_concurrent_writers_and_readers_agree_on_one_order(site):
    matches = create_matches(30)

    def poll_until_written():
        poller, match_ids = Poller(), []
        while not all(writer.done() for writer in writers):
            match_ids += poller.fetch_match_ids()
        return match_ids + poller.fetch_match_ids()

    with ThreadPoolExecutor(3) as writer_pool, ThreadPoolExecutor(2) as reader_pool:
        writers = [run_in_thread(writer_pool, lambda match=match: finish_match(match)) for match in matches]
        readers = [run_in_thread(reader_pool, poll_until_written) for _ in range(2)]

    assert readers[0].result() == readers[1].result()
    assert sorted(readers[0].result()) == [match.pk for match in matches]


def test_migration_indexes_stored_matches_in_completion_order(site):
    (path,) = (ROOT / "arena/maklum_arena/migrations").glob("*_fill_stream_indexes.py")
    migration = import_module(f"maklum_arena.migrations.{path.stem}")
    first, second, pending = create_matches(3)
    (hidden,) = create_matches(1, audience=Match.Audience.STAFF)
    for match in (second, hidden, first):
        finish_match(match)
    StreamCounter.objects.all().delete()

    with connection.cursor() as cursor:
        for statement in migration.Migration.operations[0].sql:
            cursor.execute(statement)

    indexes = Match.objects.order_by("pk").values_list("completion_index", "publication_index")
    assert list(indexes) == [(3, 3), (1, 1), (None, None), (2, None)]
    finish_match(pending)
    assert Poller().fetch_match_ids() == [second.pk, first.pk, pending.pk]
