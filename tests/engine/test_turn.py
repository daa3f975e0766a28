"""An ordinary turn: each landing case, then each switch."""

from maklum_engine.sowing import NOBODY, NORTH, SOUTH
from tests.engine.boards import apply_choices, parse_board

# fmt: off


def test_landing_in_store_grants_extra_choice():
    before = parse_board("""
           3  .  .  .  .  .  .
        .                       .
           .  2  .  .  .  .  .
    """)
    assert apply_choices(before, "S6") == parse_board("""
           3  .  .  .  .  .  .
        1                       .
           1  .  .  .  .  .  .
    """, SOUTH)


def test_landing_in_empty_opponent_pit_ends_turn():
    before = parse_board("""
           .  .  .  .  .  .  3
        .                       .
           2  .  .  .  .  .  4
    """)
    assert apply_choices(before, "S7") == parse_board("""
           1  .  .  .  .  .  3
        1                       .
           .  .  .  .  .  .  4
    """, NORTH)


def test_landing_in_nonempty_pit_starts_relay():
    before = parse_board("""
           3  .  .  .  .  .  .
        .                       .
           .  .  .  .  .  1  1
    """)
    assert apply_choices(before, "S1") == parse_board("""
           3  .  .  .  .  .  .
        .                       .
           .  .  .  1  1  .  .
    """, NORTH)


def test_relay_can_start_in_opponent_row():
    before = parse_board("""
           1  .  .  .  .  .  .
        .                       .
           2  .  .  .  .  .  .
    """)
    assert apply_choices(before, "S7") == parse_board("""
           .  1  1  .  .  .  .
        1                       .
           .  .  .  .  .  .  .
    """, NORTH)


def test_dead_seed_in_own_row_captures_and_grants_extra_choice():
    before = parse_board("""
           3  .  .  .  .  5  .
        .                       .
           .  .  .  .  .  .  1
    """)
    assert apply_choices(before, "S1") == parse_board("""
           3  .  .  .  .  .  .
        5                       .
           .  .  .  .  .  1  .
    """, SOUTH)


def test_dead_seed_opposite_empty_pit_ends_turn():
    before = parse_board("""
           3  .  .  .  .  .  .
        .                       .
           .  .  .  .  .  .  1
    """)
    assert apply_choices(before, "S1") == parse_board("""
           3  .  .  .  .  .  .
        .                       .
           .  .  .  .  .  1  .
    """, NORTH)


def test_full_lap_skips_opponent_store_but_not_source_pit():
    before = parse_board("""
           .  .  .  .  .  .  .
        .                       .
           .  .  .  .  .  .  15
    """)
    assert apply_choices(before, "S1") == parse_board("""
           1  1  1  1  1  1  .
        2                       .
           1  1  1  1  1  1  1
    """, SOUTH)


def test_north_sows_clockwise_and_skips_south_store():
    before = parse_board("""
           .  .  .  .  .  .  9
        .                       .
           .  .  .  .  .  .  .
    """, NORTH)
    assert apply_choices(before, "N7") == parse_board("""
           1  .  .  .  .  .  .
        .                       2
           .  1  1  1  1  1  1
    """, NORTH)


def test_empty_chooser_row_ends_game_without_scoring_leftovers():
    before = parse_board("""
           3  .  .  .  .  .  .
        .                       .
           1  .  .  .  .  .  .
    """)
    assert apply_choices(before, "S7") == parse_board("""
           3  .  .  .  .  .  .
        1                       .
           .  .  .  .  .  .  .
    """, NOBODY)


def test_empty_row_of_non_chooser_does_not_end_game():
    before = parse_board("""
           .  .  .  .  .  .  2
        .                       .
           2  .  .  .  .  .  .
    """)
    assert apply_choices(before, "S7 N7") == parse_board("""
           1  .  .  .  .  .  .
        1                       1
           .  .  .  .  .  .  1
    """, SOUTH)


def test_game_continues_after_store_exceeds_half():
    before = parse_board("""
           3  .  .  .  .  .  .
        49                      44
           1  .  .  .  .  .  1
    """)
    assert apply_choices(before, "S7") == parse_board("""
           3  .  .  .  .  .  .
        50                      44
           .  .  .  .  .  .  1
    """, SOUTH)


def test_store_again_off_ends_turn_in_store():
    before = parse_board("""
           3  .  .  .  .  .  .
        .                       .
           .  2  .  .  .  .  .
    """)
    assert apply_choices(before, "S6", "maklum,store_again=0") == parse_board("""
           3  .  .  .  .  .  .
        1                       .
           1  .  .  .  .  .  .
    """, NORTH)


def test_capture_again_off_ends_turn_after_capture():
    before = parse_board("""
           3  .  .  .  .  5  .
        .                       .
           .  .  .  .  .  .  1
    """)
    assert apply_choices(before, "S1", "maklum,capture_again=0") == parse_board("""
           3  .  .  .  .  .  .
        5                       .
           .  .  .  .  .  1  .
    """, NORTH)


def test_capture_takes_last_stores_capturing_seed():
    before = parse_board("""
           3  .  .  .  .  5  .
        .                       .
           2  .  .  .  .  .  1
    """)
    assert apply_choices(before, "S1", "maklum,capture_takes_last=1") == parse_board("""
           3  .  .  .  .  .  .
        6                       .
           2  .  .  .  .  .  .
    """, SOUTH)


def test_capture_takes_last_leaves_seed_that_captures_nothing():
    before = parse_board("""
           3  .  .  .  .  .  .
        .                       .
           .  .  .  .  .  .  1
    """)
    assert apply_choices(before, "S1", "maklum,capture_takes_last=1") == parse_board("""
           3  .  .  .  .  .  .
        .                       .
           .  .  .  .  .  1  .
    """, NORTH)


def test_pass_when_empty_continues_until_both_rows_are_empty():
    before = parse_board("""
           .  .  .  .  .  .  1
        .                       .
           1  .  .  .  .  .  .
    """)
    assert apply_choices(before, "S7", "maklum,pass_when_empty=1") == parse_board("""
           .  .  .  .  .  .  1
        1                       .
           .  .  .  .  .  .  .
    """, NORTH)
    assert apply_choices(before, "S7 N7", "maklum,pass_when_empty=1") == parse_board("""
           .  .  .  .  .  .  .
        1                       1
           .  .  .  .  .  .  .
    """, NOBODY)


def test_sweep_leftovers_moves_seeds_to_row_owner():
    before = parse_board("""
           3  .  .  .  .  .  2
        .                       .
           1  .  .  .  .  .  .
    """)
    assert apply_choices(before, "S7", "maklum,sweep_leftovers=1") == parse_board("""
           .  .  .  .  .  .  .
        1                       5
           .  .  .  .  .  .  .
    """, NOBODY)
