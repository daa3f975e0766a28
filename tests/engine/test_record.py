"""Validation of untrusted records by replay."""

import json

import pytest

from maklum_engine import notation
from maklum_engine.games import FORFEIT_STORES, Ending
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.record import (
    RecordError,
    build_game_record,
    build_match_record,
    check_game_record,
    check_match_record,
)
from maklum_engine.referee.match import play_match
from maklum_engine.rules import RULESETS
from maklum_engine.terms import Terms

RULES = RULESETS["masters"]
BOTS = ("greedy", "random")
MATCH = play_match(*(HOUSE_BOTS[name].entrant for name in BOTS), Terms(RULES, pairs=2, seed=5))
GAME = MATCH.games[2]
INVALID_VALUES = [None, True, -1, 2.5, float("nan"), "junk", [None], [[None], ["x"]], {"a": 1}]


def build_match_data(**overrides):
    return json.loads(json.dumps(build_match_record(MATCH, BOTS))) | overrides


def build_game_data(**overrides):
    return json.loads(json.dumps(build_game_record(GAME, RULES, BOTS))) | overrides


def test_valid_record_round_trips():
    assert check_match_record(build_match_data()) == MATCH
    assert check_game_record(build_game_data()) == GAME


@pytest.mark.parametrize(
    ("overrides", "expected_message"),
    [
        ({"stores": [98, 0]}, "the replay ends at"),
        ({"choices": GAME.choices[:-1]}, "not over after the last choice"),
        ({"choices": [*GAME.choices, "S1"]}, f"choice {len(GAME.choices) + 1}: 'S1' is not a legal"),
        ({"choices": ["S1", *GAME.choices[1:]]}, "choice 1: 'S1' is not a legal"),
        ({"choices": ["8/1"]}, "choice 1: '8/1' is not a legal"),
        ({"rules": "masters,race=0"}, "choice 1"),
        ({"start": [8] * 7}, "is not 49 seeds"),
        ({"start": [0, 14, 7, 7, 7, 7, 7]}, "non-empty pits"),
        ({"ending": "crash"}, "inconsistent with 'offender'"),
        ({"ending": "crash", "offender": "north", "stores": [98, 0]}, "not the seat to choose"),
        ({"format": "maklum-match"}, "the format is 'maklum-match'"),
        ({"version": 2}, "has version 2"),
    ],
)
def test_modified_game_record_is_rejected_with_cause(overrides, expected_message):
    with pytest.raises(RecordError, match=expected_message):
        check_game_record(build_game_data(**overrides))


def test_forfeit_requires_chooser_as_offender_and_forfeit_stores():
    choices = GAME.choices[:4]
    chooser = 1 if notation.CHOICE_PITS[GAME.choices[4]][1] else 0

    def check_forfeit(seat, stores):
        offender = ("south", "north")[seat]
        return check_game_record(build_game_data(choices=choices, ending="timeout", offender=offender, stores=stores))

    assert check_forfeit(chooser, FORFEIT_STORES[chooser]).ending == Ending.TIMEOUT
    with pytest.raises(RecordError, match="not the seat to choose"):
        check_forfeit(1 - chooser, FORFEIT_STORES[1 - chooser])
    with pytest.raises(RecordError, match="the stores are given"):
        check_forfeit(chooser, [49, 49])


@pytest.mark.parametrize(
    ("overrides", "expected_message"),
    [
        ({"score": [0, 2]}, "the score is given as"),
        ({"scoring": "games"}, "the score is given as"),
        ({"seed": 6}, "game 3: it starts from .* but the seed generates"),
        ({"starts": "drawn"}, "game 1: it starts from"),
        ({"games": build_match_data()["games"][:2]}, "2 pairs need 4 games, but there are 2"),
        ({"games": build_match_data()["games"][::-1]}, r"game 1: \('pair', 'south'\) must be \(1, 0\)"),
        ({"games": build_match_data()["games"][:2] * 2}, r"game 3: \('pair', 'south'\) must be \(2, 0\)"),
        ({"pairs": 10**9}, "1 to 10000 pairs"),
    ],
)
def test_modified_match_record_is_rejected_with_cause(overrides, expected_message):
    with pytest.raises(RecordError, match=expected_message):
        check_match_record(build_match_data(**overrides))


parametrize_record_types = pytest.mark.parametrize(
    ("build_record", "check_record"),
    [(build_game_data, check_game_record), (build_match_data, check_match_record)],
    ids=["game", "match"],
)


@parametrize_record_types
def test_missing_field_error_names_field(build_record, check_record):
    for field in build_record().keys() - {"times"}:
        data = build_record()
        del data[field]
        with pytest.raises(RecordError, match=f"the field '{field}' is missing"):
            check_record(data)


@parametrize_record_types
@pytest.mark.parametrize("invalid_value", INVALID_VALUES, ids=repr)
def test_invalid_value_in_any_field_is_rejected(build_record, check_record, invalid_value):
    accepted_fields = []
    for field, value in build_record().items():
        try:
            check_record(build_record(**{field: invalid_value}))
        except RecordError:
            continue
        if invalid_value is not value:
            accepted_fields.append(field)

    assert accepted_fields == []


@parametrize_record_types
@pytest.mark.parametrize("data", [None, 3, "text", []], ids=repr)
def test_non_object_record_is_rejected(build_record, check_record, data):
    with pytest.raises(RecordError, match="not a JSON object"):
        check_record(data)
