"""Finishes a tournament's pending matches with real games between random players, without a worker."""

import random

from maklum_arena.matches.services.lifecycle import store_result
from maklum_arena.models import Job, Match
from maklum_arena.tournaments.services.transitions import advance_tournaments
from maklum_engine.referee.match import play_match
from tests.engine.tournament.simulation import RandomPlayer


def finish_table(table, winner=None, rng=None):
    """Store a result for the table's pending match, in which entrant number `winner` wins every pair if given."""
    match = Match.objects.prefetch_sides().get(pk=table.pending_match_id)
    player = RandomPlayer(rng or random.Random(match.pk))
    while True:
        played_match = play_match(lambda _: player, lambda _: player, match.terms)
        if winner is None or played_match.score[winner == table.first] == 0:
            break
    Job.objects.filter(match=match).delete()
    store_result(match, played_match, 0.1)


def get_pending_tables(tournament):
    return list(tournament.tables.filter(pending_match__status=Match.Status.QUEUED))


def finish_round(tournament, choose_winner=min):
    """Finish every pending match. By default the lower entrant number wins."""
    for table in get_pending_tables(tournament):
        finish_table(table, choose_winner(table.pairing.sides))
    advance_tournaments()
    tournament.refresh_from_db()


def finish_tournament(tournament, choose_winner=min):
    while get_pending_tables(tournament):
        finish_round(tournament, choose_winner)
    assert tournament.status == "finished"


def get_void_match_ids():
    return set(Match.objects.filter(status=Match.Status.VOID).values_list("pk", flat=True))
