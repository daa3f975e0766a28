"""The town race and its tie-break rules."""

from maklum_engine.sowing import BOTH, NOBODY, NORTH, SOUTH
from tests.engine.boards import apply_choices, parse_board

SOUTH_PIT_1, NORTH_PIT_2 = 0, 9

# fmt: off


def test_both_choose_again_after_landing_in_stores_on_same_tick():
    before = parse_board("""
           1  .  .  .  .  .  1
        .                       .
           1  .  .  .  .  .  1
    """, BOTH)
    assert apply_choices(before, "7/7") == parse_board("""
           1  .  .  .  .  .  .
        1                       1
           .  .  .  .  .  .  1
    """, BOTH)


def test_sowing_hand_waits_while_opponent_chooses():
    before = parse_board("""
           3  .  .  .  .  .  .
        .                       .
           1  .  .  .  .  .  1
    """, BOTH)
    assert apply_choices(before, "7/1") == parse_board("""
           .  1  .  .  .  .  .
        1                       .
           .  .  .  .  .  .  1
    """, SOUTH, hand=2, hand_at=NORTH_PIT_2)


def test_stopped_player_chooses_after_opponent_finishes_sowing():
    before = parse_board("""
           .  1  .  .  .  .  .
        1                       .
           .  .  .  .  .  .  1
    """, SOUTH, hand=2, hand_at=NORTH_PIT_2)
    assert apply_choices(before, "S1") == parse_board("""
           .  1  1  1  .  .  .
        1                       .
           .  .  .  .  .  1  .
    """, SOUTH)


def test_remaining_hand_retains_extra_choice():
    before = parse_board("""
           1  .  .  .  .  2  .
        .                       .
           .  .  .  .  .  .  1
    """, BOTH)
    assert apply_choices(before, "1/6") == parse_board("""
           1  .  .  .  .  .  1
        .                       1
           .  .  .  .  .  1  .
    """, NORTH)


def test_south_chooses_after_both_hands_stop_on_same_tick():
    before = parse_board("""
           1  .  .  .  .  .  .
        .                       .
           .  .  .  .  .  .  1
    """, BOTH)
    assert apply_choices(before, "1/1") == parse_board("""
           .  1  .  .  .  .  .
        .                       .
           .  .  .  .  .  1  .
    """, SOUTH)


def test_south_lifts_after_collision_in_south_pit():
    before = parse_board("""
           3  .  .  .  .  .  .
        .                       .
           .  .  .  .  .  .  1
    """, SOUTH, hand=1, hand_at=SOUTH_PIT_1)
    assert apply_choices(before, "S1") == parse_board("""
           3  .  .  .  .  .  .
        .                       .
           .  .  .  1  1  .  .
    """, NORTH)


def test_north_lifts_after_collision_in_north_pit():
    before = parse_board("""
           .  1  .  .  .  .  .
        .                       .
           .  .  .  .  .  .  3
    """, NORTH, hand=1, hand_at=NORTH_PIT_2)
    assert apply_choices(before, "N2") == parse_board("""
           .  .  .  1  1  .  .
        .                       .
           .  .  .  .  .  .  3
    """, SOUTH)


def test_opponent_drop_on_same_tick_causes_relay():
    before = parse_board("""
           .  .  .  .  .  .  .
        .                       .
           .  .  .  .  .  .  1
    """, SOUTH, hand=2, hand_at=SOUTH_PIT_1)
    assert apply_choices(before, "S1") == parse_board("""
           1  1  .  .  .  .  .
        1                       .
           .  .  .  .  .  .  .
    """, NOBODY)


def test_relay_lift_precedes_capture():
    before = parse_board("""
           .  .  .  .  1  2  .
        .                       .
           .  .  .  .  .  .  1
    """, BOTH)
    assert apply_choices(before, "1/5") == parse_board("""
           .  .  .  .  .  .  1
        .                       1
           .  .  .  .  .  1  1
    """, SOUTH)


def test_opposite_dead_seeds_capture_each_other():
    before = parse_board("""
           1  .  .  .  1  .  .
        .                       .
           1  .  .  .  .  .  1
    """, BOTH)
    assert apply_choices(before, "1/5") == parse_board("""
           1  .  .  .  .  .  .
        1                       1
           1  .  .  .  .  .  .
    """, BOTH)
    assert apply_choices(before, "1/5", "sungka") == parse_board("""
           1  .  .  .  .  .  .
        1                       1
           1  .  .  .  .  .  .
    """, SOUTH)


def test_hand_stops_if_it_must_choose_from_empty_row():
    before = parse_board("""
           .  .  .  .  .  .  2
        .                       .
           1  .  .  .  .  .  .
    """, BOTH)
    assert apply_choices(before, "7/7") == parse_board("""
           .  .  .  .  .  .  .
        1                       1
           .  .  .  .  .  .  1
    """, SOUTH)
