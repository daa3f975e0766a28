"""Protocol errors and unusual output have the same outcome on every backend, including `none`."""

import tracemalloc

import pytest

from maklum_engine.games import Ending
from maklum_engine.referee.log import RETAINED_BYTES
from maklum_engine.referee.program import MAX_COMMENT_BYTES
from maklum_engine.terms import Clock
from tests.engine.referee.opponents import FirstPitPlayer
from tests.sandbox.bot_factory import SHORT_CLOCK, play_test_leg

[REFERENCE_GAME] = play_test_leg(FirstPitPlayer())


def assert_matches_reference(game):
    assert game.diagnosis is None
    assert (game.ending, game.choices, game.stores) == (Ending.FINISHED, REFERENCE_GAME.choices, REFERENCE_GAME.stores)


def test_debug_output_is_logged_and_comments_are_stored_by_choice(any_backend):
    [game] = play_test_leg(any_backend.create_bot("prints_debug.py"))
    assert_matches_reference(game)
    notes = game.notes[0]
    assert list(notes.comments) == list(range(len(game.times[0])))
    assert notes.comments[2] == "comment 2"
    assert len(notes.comments[1]) == MAX_COMMENT_BYTES
    assert "sowing soon 2\n" in notes.logs[2]
    assert "sow 0 คิด\ufffd 0" in "".join(notes.logs.values())


def test_large_log_is_truncated_with_a_marker(any_backend):
    [game] = play_test_leg(any_backend.create_bot("megabyte_log.py"))
    assert_matches_reference(game)
    log = "".join(game.notes[0].logs.values())
    assert log.startswith("first")
    assert "bytes cut ...]" in log
    assert len(log) < 2 * RETAINED_BYTES + 100


def test_early_ready_and_loosely_formatted_answers_are_accepted(any_backend):
    assert_matches_reference(*play_test_leg(any_backend.create_bot("early_ready.py")))


def test_c_bot_needs_no_explicit_flush(any_backend):
    assert_matches_reference(*play_test_leg(any_backend.create_bot("never_flushes.c")))


def test_timeout_diagnosis_suggests_flush_in_other_languages(any_backend):
    [game] = play_test_leg(any_backend.create_bot("never_flushes.rs"), clock=SHORT_CLOCK)
    assert game.ending == Ending.TIMEOUT
    assert "flush" in game.diagnosis.render()


@pytest.mark.parametrize("answer", [b"3\n", b"sow 3"])
def test_malformed_answer_diagnosis_quotes_line_and_expected_format(any_backend, answer):
    [game] = play_test_leg(any_backend.create_bot("raw_answer.py", answer), clock=Clock(400, 0))
    assert game.ending == Ending.TIMEOUT
    assert f"line was “{answer.decode().strip()}”" in game.diagnosis.render()
    assert "like “sow 3”" in game.diagnosis.render()


@pytest.mark.parametrize(
    ("answer", "expected_quote"),
    [
        (b"sow 0", "sow 0"),
        (b"sow 8", "sow 8"),
        (b"sow", "sow"),
        ("sow ๓".encode(), "sow ๓"),
        (b"sow " + b"1" * 5000, "sow " + "1" * 196 + "…"),
        (b"sow \xff\xfe", "sow \ufffd\ufffd"),
    ],
    ids=["0", "8", "no pit", "Thai digit", "5,000 digits", "not UTF-8"],
)
def test_invalid_pit_is_illegal(any_backend, answer, expected_quote):
    [game] = play_test_leg(any_backend.create_bot("raw_answer.py", answer + b"\n"))
    assert (game.ending, game.offender, game.stores) == (Ending.ILLEGAL, 0, (0, 98))
    assert game.diagnosis.request.startswith("choose south 7 7 7 7 7 7 7 0 ")
    assert game.diagnosis.answer == expected_quote


def test_empty_pit_is_illegal(any_backend):
    [game] = play_test_leg(any_backend.create_bot("raw_answer.py", b"sow 1\n"))
    assert game.ending == Ending.ILLEGAL
    assert game.diagnosis.request.startswith("choose south 0 ")
    assert "pit 1, which is empty" in game.diagnosis.render()


@pytest.mark.parametrize("name", ["endless_line.py", "endless_log.py"])
def test_excessive_output_forfeits_with_bounded_referee_memory(any_backend, name):
    bot = any_backend.create_bot(name)
    tracemalloc.start()
    try:
        [game] = play_test_leg(bot)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert game.ending == Ending.OUTPUT
    assert peak_bytes < 8 << 20


def test_slow_unterminated_line_exceeds_output_limit(any_backend):
    [game] = play_test_leg(any_backend.create_bot("endless_dots.py"), clock=Clock(1000, 0))
    assert game.ending == Ending.OUTPUT


def test_bot_that_never_reads_times_out(any_backend):
    [game] = play_test_leg(any_backend.create_bot("never_reads.py"), clock=SHORT_CLOCK)
    assert (game.ending, game.offender, game.choices) == (Ending.TIMEOUT, 0, ())


def test_exit_before_ready_forfeits_the_leg(any_backend):
    games = play_test_leg(any_backend.create_bot("exits.py"), game_count=3)
    assert [game.ending for game in games] == [Ending.CRASH] * 3
    assert "status 1" in games[0].diagnosis.render()
    assert "no time for this" in games[0].diagnosis.log_tail


def test_crash_records_choices_and_traceback_and_restarts_bot(any_backend):
    opponent = FirstPitPlayer()
    for game in play_test_leg(any_backend.create_bot("raises.py"), opponent, game_count=2):
        assert (game.ending, len(game.times[0])) == (Ending.CRASH, 2)
        assert game.choices and game.choices == REFERENCE_GAME.choices[: len(game.choices)]
        assert game.diagnosis.log_tail.endswith("ValueError: out of ideas")
    assert opponent.results == [(98, 0)] * 2


def test_closing_stdout_is_a_crash(any_backend):
    [game] = play_test_leg(any_backend.create_bot("closes_output.py"), clock=Clock(400, 0))
    assert game.ending == Ending.CRASH
    assert "closed its standard output" in game.diagnosis.render()
