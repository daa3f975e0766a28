"""Rulesets, clocks, starts and scoring."""

import pytest

from maklum_engine import NORTH, SOUTH, Position, Ruleset, sowing
from maklum_engine.games import Game, Match
from maklum_engine.rules import TRADITIONAL_START
from maklum_engine.terms import MAX_PAIRS, Clock, Scoring, Starts, Terms


@pytest.mark.parametrize(
    ("text", "switches"),
    [
        ("maklum", sowing.RACE | sowing.STORE_AGAIN | sowing.CAPTURE_AGAIN),
        ("masters", sowing.RACE | sowing.SWEEP_LEFTOVERS),
        ("sungka", sowing.RACE | sowing.STORE_AGAIN | sowing.CAPTURE_TAKES_LAST | sowing.PASS_WHEN_EMPTY),
        (" Masters , race = 0,STORE_AGAIN=1\n", sowing.STORE_AGAIN | sowing.SWEEP_LEFTOVERS),
    ],
)
def test_ruleset_parse_accepts_name_with_overrides(text, switches):
    assert Ruleset.parse(text).switches == switches


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("", "Unknown ruleset ''"),
        ("kalah", "Unknown ruleset 'kalah'"),
        ("maklum,race", "Invalid ruleset override 'race'"),
        ("maklum,race=2", "Invalid ruleset override 'race=2'"),
        ("maklum,speed=1", "Invalid ruleset override 'speed=1'"),
    ],
)
def test_invalid_ruleset_is_rejected_with_cause(text, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        Ruleset.parse(text)


def test_championship_equals_masters_without_race():
    assert Ruleset.parse("championship") == Ruleset.parse("masters,race=0")
    assert str(Ruleset.parse("masters,race=0")) == "championship"
    assert str(Ruleset.parse("championship,race=1")) == "masters"


def test_race_switch_determines_first_chooser():
    assert Position.start(Ruleset.parse("maklum")).legal_pits(NORTH) == [1, 2, 3, 4, 5, 6, 7]
    assert Position.start(Ruleset.parse("maklum,race=0")).legal_pits(NORTH) == []
    assert Position.start(Ruleset.parse("maklum,race=0")).legal_pits(SOUTH) == [1, 2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize(
    ("text", "clock"),
    [
        ("1+0.02", (1000, 20)),
        ("5", (5000, 0)),
        (" .5 + .001 ", (500, 1)),
        ("3599.999+3600", (3599999, 3600000)),
    ],
)
def test_clock_parse_accepts_bank_and_increment(text, clock):
    assert Clock.parse(text) == clock
    assert Clock.parse(str(Clock(*clock))) == clock


@pytest.mark.parametrize(
    "text", ["", "0", "-1", "1+", "1+-1", "3601", "1+3601", "inf", "1e3", "1,5", "๑", "1" + " " * 50 + "x"]
)
def test_invalid_clock_is_rejected(text):
    with pytest.raises(ValueError, match="Invalid clock"):
        Clock.parse(text)


@pytest.mark.parametrize("pairs", [0, -1, MAX_PAIRS + 1])
def test_out_of_range_pair_count_is_rejected(pairs):
    with pytest.raises(ValueError, match="1 to 10000 pairs"):
        Terms(pairs=pairs)


def test_drawn_starts_are_distinct_rows_of_49_seeds_with_no_empty_pit():
    rows = Terms(pairs=MAX_PAIRS, starts=Starts.DRAWN, seed=1).draw_start_rows()

    assert len(set(rows)) == len(rows) == MAX_PAIRS
    assert {(len(row), sum(row), min(row) > 0) for row in rows} == {(7, 49, True)}
    assert TRADITIONAL_START not in rows


def test_start_rows_are_stable_for_seed():
    expected_rows = [(6, 9, 7, 8, 4, 7, 8), (7, 8, 10, 6, 8, 4, 6), (5, 10, 6, 6, 6, 9, 7)]

    assert Terms(pairs=3, starts=Starts.DRAWN, seed=2027).draw_start_rows() == expected_rows
    assert Terms(pairs=3, starts=Starts.MIXED, seed=2027).draw_start_rows() == [TRADITIONAL_START, *expected_rows[:2]]
    assert Terms(pairs=3, starts=Starts.TRADITIONAL, seed=2027).draw_start_rows() == [TRADITIONAL_START] * 3
    assert Terms(pairs=3, starts=Starts.DRAWN, seed=2028).draw_start_rows() != expected_rows


def build_match(scoring, *stores):
    games = (
        Game(index // 2 + 1, index % 2, TRADITIONAL_START, (), final_stores)
        for index, final_stores in enumerate(stores)
    )
    return Match(Terms(pairs=len(stores) // 2, scoring=scoring), tuple(games))


def test_pair_scoring_compares_total_seeds():
    match = build_match(Scoring.PAIRS, (90, 8), (60, 38), (60, 38), (60, 38), (40, 50), (49, 49))

    assert match.get_pair_points() == [1, 0.5, 0]
    assert match.score == (1.5, 1.5)
    assert match.seeds == (90 + 38 + 60 + 38 + 40 + 49, 8 + 60 + 38 + 60 + 50 + 49)


def test_game_scoring_ignores_margins():
    assert build_match(Scoring.GAMES, (90, 8), (60, 38), (49, 49), (48, 50)).score == (2.5, 1.5)
