"""A large Swiss is paired in windows, and stays as fair as with one matching of all entrants."""

import hashlib
import json
import random
from collections import Counter
from dataclasses import replace

import pytest

from maklum_engine.record import RecordError
from maklum_engine.referee.match import play_match
from maklum_engine.terms import Terms
from maklum_engine.tournament.archive import Entry, PlayedMatch, check_tournament_record, write_tournament_record
from maklum_engine.tournament.commitment import derive_match_terms
from maklum_engine.tournament.schedule import create_next_round
from maklum_engine.tournament.standings import compute_standings
from maklum_engine.tournament.state import Format, Result
from maklum_engine.tournament.swiss import WINDOW_SIZE
from tests.engine.tournament.simulation import (
    RandomPlayer,
    create_random_result_factory,
    create_tournament,
    play_all_rounds,
)


def play_swiss(entrant_count, **options):
    tournament = create_tournament(Format.SWISS, entrant_count, **options)
    return play_all_rounds(tournament, create_random_result_factory(random.Random(1)))


@pytest.mark.parametrize("entrant_count", [49, 75, 130])
def test_every_entrant_plays_each_of_24_rounds_without_a_rematch_or_second_bye(entrant_count):
    tournament = play_swiss(entrant_count, swiss_rounds=24, swiss_window=WINDOW_SIZE)

    assert len(tournament.rounds) == 24
    for pairings in tournament.rounds:
        assert sorted(side for pairing in pairings for side in pairing.sides) == list(range(1, entrant_count + 1))
    assert max(Counter(frozenset(pairing.sides) for _, pairing in tournament.iterate_pairings()).values()) == 1


def test_opponents_are_as_close_in_points_as_without_windows():
    tournament = play_swiss(151, swiss_window=WINDOW_SIZE)

    for round_count, pairings in enumerate(tournament.rounds):
        earlier = replace(tournament.truncate_rounds(round_count), swiss_window=None)
        points = {row.number: row.points for row in compute_standings(earlier)}
        windowed_cost, exact_cost = (
            sum((points[pairing.first] - points[pairing.second]) ** 2 for pairing in candidate if pairing.second)
            for candidate in (pairings, create_next_round(earlier))
        )
        assert windowed_cost == exact_cost


@pytest.mark.parametrize(
    ("swiss_window", "expected_digest"), [(None, "a6e53464d234c8dd"), (WINDOW_SIZE, "5466e6da0690904d")]
)
def test_pairings_that_records_depend_on_never_change(swiss_window, expected_digest):
    tournament = play_swiss(101, swiss_window=swiss_window)

    sides = [pairing.sides for _, pairing in tournament.iterate_pairings()]
    assert hashlib.sha256(repr(sides).encode()).hexdigest()[:16] == expected_digest


def test_format_2_record_is_verified_without_windows():
    seed, terms, player, matches = "5eed" * 16, Terms(pairs=1), RandomPlayer(random.Random(1)), []

    def play_table(number, pairing):
        match = play_match(
            lambda _: player, lambda _: player, derive_match_terms(terms, seed, number, pairing.table, 0)
        )
        matches.append(PlayedMatch(number, pairing.table, match))
        return Result.from_match(match)

    tournament = play_all_rounds(create_tournament(Format.SWISS, 101), play_table)
    entries = [Entry(f"bot{number}", None, number, f"{number:064x}") for number in range(101)]
    record = json.loads("".join(write_tournament_record("Final", tournament, terms, seed, entries, matches)))
    del record["swiss_window"]

    assert check_tournament_record(record | {"version": 2}) == tournament
    with pytest.raises(RecordError, match="the rules give"):
        check_tournament_record(record | {"swiss_window": WINDOW_SIZE})
