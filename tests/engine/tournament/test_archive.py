import json
import random
from functools import cache

import pytest

from maklum_engine.record import RecordError
from maklum_engine.referee.match import play_match
from maklum_engine.terms import Terms
from maklum_engine.tournament.archive import Entry, PlayedMatch, check_tournament_record, write_tournament_record
from maklum_engine.tournament.commitment import derive_match_terms
from maklum_engine.tournament.state import Format, Result
from tests.engine.tournament.simulation import RandomPlayer, create_tournament, play_all_rounds

SEED = "5eed" * 16
BASE_TERMS = Terms(pairs=2)


@cache
def create_tournament_record(format):
    player, matches = RandomPlayer(random.Random(1)), []

    def play_table_match(number, pairing):
        terms = derive_match_terms(BASE_TERMS, SEED, number, pairing.table, len(pairing.results))
        match = play_match(lambda _: player, lambda _: player, terms)
        matches.append(PlayedMatch(number, pairing.table, match))
        return Result.from_match(match)

    tournament = play_all_rounds(create_tournament(format, 7), play_table_match)
    entries = [Entry(f"บอท{number}", "nok", 10 + number, f"{number:064x}") for number in range(1, 8)]
    return tournament, "".join(write_tournament_record("Final", tournament, BASE_TERMS, SEED, entries, matches))


@pytest.mark.parametrize("format", Format)
def test_record_is_recomputed_from_seed_and_games(format):
    tournament, text = create_tournament_record(format)
    assert check_tournament_record(json.loads(text)) == tournament
    assert any(len(pairing.results) == 2 for _, pairing in tournament.iterate_pairings()) == format.is_knockout


def test_match_seeds_are_unique():
    seeds = [match["seed"] for match in json.loads(create_tournament_record(Format.DOUBLE_KNOCKOUT)[1])["matches"]]
    assert len(set(seeds)) == len(seeds)


@pytest.mark.parametrize(
    ("path", "value", "expected_error"),
    [
        (["seed"], "0" * 64, "hash of 'seed' is not the published 'seed_hash'"),
        (["entrants", 2, "hash"], "f" * 64, r"entrant 3 \(บอท3\): 'version' and 'hash'"),
        (["entrants", 0, "bot"], "other", "round 1, table 1: 'bots'"),
        (["entrants", 0, "out_in"], 99, "entrant 1 .* cannot have been disqualified"),
        (["rounds", 1, 0, "first"], 99, "round 2, pairing 1: 'first'"),
        (["matches", 1, "seed"], 1, "round 1, table 2: 'seed'"),
        (["matches", 1, "games", 2, "start"], [7] * 7, "round 1, table 2: game 3: it starts from"),
        (["matches", 3, "games", 0, "stores"], [98, 98], "round 2, table 1: game 1: the stores"),
        (["matches", 0, "score"], [9, 0], "round 1, table 1: the score"),
        (["matches"], [], "round 1, table 1: its match is missing"),
        (["standings", 0, "points"], 99, "standings, row 1: 'points'"),
        (["standings"], [], "standings, row 1: 0 are listed"),
        (["rounds"], [], "round 1 is missing"),
        (["swiss_rounds"], 2, "round 3 is listed"),
        (["entrants"], [], "at least 2 entrants"),
        (["version"], 4, "version 4, and this release reads 1 to 3"),
        (["swiss_window"], 1, "'swiss_window' cannot be 1"),
        (["entrants", 0, "out_in"], 1, "'disqualifications' does not list exactly"),
        (["max_pairs"], 8, "'max_pairs' cannot be 8"),
        (["rounds"], 7, "wrong value"),
    ],
)
def test_modified_record_error_names_first_difference(path, value, expected_error):
    data = container = json.loads(create_tournament_record(Format.SWISS)[1])
    for key in path[:-1]:
        container = container[key]
    container[path[-1]] = value
    with pytest.raises(RecordError, match=expected_error):
        check_tournament_record(data)


def test_extra_match_is_rejected_with_its_location():
    data = json.loads(create_tournament_record(Format.KNOCKOUT)[1])
    data["matches"].append(data["matches"][-1])
    with pytest.raises(RecordError, match="round 3, table 1: the match belongs to no pairing"):
        check_tournament_record(data)
