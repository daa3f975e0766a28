"""Simulates tournaments with synthetic results."""

from dataclasses import replace

from maklum_engine.games import Notes
from maklum_engine.tournament.corrections import disqualify_entrants
from maklum_engine.tournament.schedule import create_next_round
from maklum_engine.tournament.state import Entrant, Result, Tournament

WIN, DRAW, LOSS = Result((2, 0), (120, 70)), Result((1, 1), (90, 90)), Result((0, 2), (70, 120))


class RandomPlayer:
    def __init__(self, rng):
        self.rng = rng

    def choose(self, state, seat):
        return self.rng.choice([pit for pit in range(1, 8) if state[8 * seat + pit - 1]])

    def end_game(self, own_store, opponent_store):
        return (), Notes()

    def begin_game(self, seat): ...

    def close(self): ...


def create_tournament(format, entrant_count, **options):
    return Tournament(format, tuple(map(Entrant, range(1, entrant_count + 1))), **options)


def create_result_by_seeding(number, pairing):
    return WIN if pairing.first < pairing.second else LOSS


def create_random_result_factory(rng):
    def create_result(number, pairing):
        score, seeds = rng.randint(0, 2), rng.randint(88, 92)
        return Result((score, 2 - score), (seeds, 180 - seeds))

    return create_result


def play_round(tournament, create_result):
    """The tournament after one more round with results from `create_result`, or None if it is finished."""
    pairings = create_next_round(tournament)
    if pairings is None:
        return None
    number = len(tournament.rounds) + 1
    played = []
    for pairing in pairings:
        while not tournament.get_outcome(number, pairing):
            pairing = pairing._replace(results=(*pairing.results, create_result(number, pairing)))
        played.append(pairing)
    return replace(tournament, rounds=(*tournament.rounds, tuple(played)))


def play_all_rounds(tournament, create_result):
    while next_state := play_round(tournament, create_result):
        tournament = next_state
        assert len(tournament.rounds) <= 2 * len(tournament.entrants)
    return tournament


def disqualify_entrant(tournament, number):
    return disqualify_entrants(tournament, {number})


def add_late_entrant(tournament, first_round):
    late_entrant = Entrant(len(tournament.entrants) + 1, first_round)
    return replace(tournament, entrants=(*tournament.entrants, late_entrant))
