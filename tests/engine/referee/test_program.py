import pickle
import select
import sys
from contextlib import closing
from functools import partial

import pytest

from maklum_engine.games import Ending
from maklum_engine.referee.child_process import ChildProcess
from maklum_engine.referee.match import play_match
from maklum_engine.referee.player import Forfeit
from maklum_engine.referee.probe import query_position
from maklum_engine.referee.program import ProgramPlayer, StartLimits
from maklum_engine.referee.trial import find_trial_failure, play_trial
from maklum_engine.rules import TRADITIONAL_START
from maklum_engine.sowing import NORTH, create_initial_state
from maklum_engine.terms import Clock, Terms
from tests.engine.referee.opponents import FirstPitPlayer
from tests.requirements import ROOT

LONG_CLOCK = Clock(20_000, 20)
TERMS = Terms(clock=LONG_CLOCK, pairs=1)
INITIAL_STATE = create_initial_state(TRADITIONAL_START, TERMS.rules.switches)


def create_file_bot(name):
    return partial(ProgramPlayer, partial(ChildProcess, [sys.executable, "-u", str(ROOT / f"tests/bots/{name}.py")]))


def create_inline_bot(code, **options):
    return partial(ProgramPlayer, partial(ChildProcess, [sys.executable, "-u", "-c", code]), **options)


def test_trial_plays_two_pairs_and_valid_bot_passes():
    match = play_trial(create_file_bot("valid"), FirstPitPlayer(), clock=LONG_CLOCK)
    assert [game.ending for game in match.games] == [Ending.FINISHED] * 4
    assert find_trial_failure(match) is None


def test_trial_fails_if_bot_exits_after_one_game():
    code = """import sys
print("ready")
for tokens in map(str.split, sys.stdin):
    if tokens[0] == "over":
        break
    if tokens[0] == "choose":
        print("sow", next(pit for pit in range(1, 8) if tokens[1 + pit] != "0"))"""
    assert (
        "must keep answering"
        in find_trial_failure(play_trial(create_inline_bot(code), FirstPitPlayer(), clock=LONG_CLOCK)).render()
    )


def test_full_input_buffer_forfeits_with_not_reading_reason():
    code = """import fcntl, termios, time
print("ready")
last_unread, deadline = None, time.monotonic() + 20
while time.monotonic() < deadline:
    if (unread := fcntl.ioctl(0, termios.FIONREAD, bytes(4))) != last_unread:
        last_unread = unread
        print("sow 1")
    time.sleep(0.0001)"""
    with closing(create_inline_bot(code)(TERMS)) as player, pytest.raises(Forfeit) as error_info:
        player.begin_game(NORTH)
        for _ in range(50_000):
            player.choose(INITIAL_STATE, NORTH)
    assert error_info.value.ending == Ending.TIMEOUT
    assert "does not read its input" in error_info.value.diagnosis.render()


def test_trial_reports_only_first_bot_failure():
    assert (
        "out of ideas"
        in find_trial_failure(play_trial(create_file_bot("raises"), FirstPitPlayer(), clock=LONG_CLOCK)).log_tail
    )
    assert find_trial_failure(play_trial(FirstPitPlayer(), create_file_bot("raises"), clock=LONG_CLOCK)) is None


def test_south_is_offender_if_both_bots_fail_to_start():
    match = play_match(create_file_bot("exits"), create_file_bot("exits"), Terms(pairs=2))
    assert [game.offender for game in match.games] == [0] * 4


def test_bot_receives_every_protocol_line(tmp_path):
    code = f"""import sys
input_log = open({str(tmp_path / "input_log")!r}, "w")
for line in sys.stdin:
    input_log.write(line)
    print("ready" if line.startswith("maklum") else "sow 1" if line.startswith("choose") else "")
input_log.write("EOF")
input_log.close()"""
    assert query_position(create_inline_bot(code), TERMS, INITIAL_STATE, NORTH).pit == 1
    assert (tmp_path / "input_log").read_text().splitlines() == [
        "maklum 1 race=1 store_again=1 capture_again=1 capture_takes_last=0 pass_when_empty=0 "
        "sweep_leftovers=0 scoring=pairs clock=20000+20",
        "game north",
        "choose north 7 7 7 7 7 7 7 0 7 7 7 7 7 7 7 0 both 0 0 20000",
        "over 0 0",
        "EOF",
    ]


def test_query_position_returns_pit_comment_and_log():
    result = query_position(create_file_bot("prints_debug"), TERMS, INITIAL_STATE, NORTH)
    assert (result.pit, result.comment, result.diagnosis) == (1, "comment 0", None)
    assert "sowing soon 0" in result.log


def test_query_position_returns_diagnosis_on_crash():
    result = query_position(create_file_bot("exits"), TERMS, INITIAL_STATE, NORTH)
    assert (result.pit, result.ending) == (None, Ending.CRASH)
    assert "no time for this" in result.diagnosis.log_tail


def test_missing_ready_line_causes_handshake_timeout():
    silent_bot = create_inline_bot("import time; time.sleep(20)", start_limits=StartLimits(wall_ms=200))
    result = query_position(silent_bot, TERMS, INITIAL_STATE, NORTH)
    assert result.ending == Ending.TIMEOUT
    assert "“ready”" in result.diagnosis.render()


def test_answer_sent_before_request_is_only_logged():
    code = """import sys, time
print("ready")
for line in sys.stdin:
    if line.startswith("choose"):
        print("sow 1")
        time.sleep(0.05)
        print("sow 0")"""
    player = create_inline_bot(code)(TERMS)
    player.begin_game(NORTH)
    assert player.choose(INITIAL_STATE, NORTH) == 1
    assert select.select([player._process._output], [], [], 10)[0]
    assert player.choose(INITIAL_STATE, NORTH) == 1
    _, notes = player.end_game(0, 0)
    player.close()
    assert "sow 0" in notes.logs[0]


def test_match_runs_without_select_poll(monkeypatch):
    monkeypatch.delattr(select, "poll")
    match = play_match(create_file_bot("prints_debug"), create_file_bot("raises"), TERMS)
    assert [(game.ending, game.offender) for game in match.games] == [(Ending.CRASH, 1), (Ending.CRASH, 0)]
    assert match.games[0].notes[0].comments[0] == "comment 0"


def test_match_result_is_picklable():
    match = play_match(create_file_bot("raises"), FirstPitPlayer(), TERMS)
    assert pickle.loads(pickle.dumps(match)) == match
