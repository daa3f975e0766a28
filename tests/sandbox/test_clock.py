"""A sandboxed bot is charged its own CPU time, and nothing that the host or its opponent causes."""

import os
import time
from contextlib import ExitStack, closing, contextmanager
from functools import partial

import pytest

from maklum_engine.games import Ending
from maklum_engine.referee.player import PlatformFault
from maklum_engine.referee.program import ProgramPlayer, StartLimits
from maklum_engine.terms import Clock
from tests.engine.referee.opponents import FirstPitPlayer
from tests.requirements import require_dependency
from tests.sandbox.bot_factory import SHORT_CLOCK, play_test_leg, query_first_choice

LOAD_PROCESS_COUNT = 8


def test_slow_start_is_not_charged_to_the_clock(isolated):
    [game] = play_test_leg(isolated.create_bot("slow_start.py"), clock=Clock())
    assert game.ending == Ending.FINISHED
    assert game.times[0][0] < 80


def test_start_timeout_forfeits_the_leg(isolated):
    bot = partial(ProgramPlayer, isolated.create_launcher("slow_start.py"), start_limits=StartLimits(cpu_ms=300))
    games = play_test_leg(bot, game_count=2)
    assert [game.ending for game in games] == [Ending.TIMEOUT] * 2
    assert "0.3 s of CPU" in games[0].diagnosis.render()


@pytest.mark.parametrize(("name", "expected_text"), [("sleeps.py", "sleeping"), ("spins.py", "used up its clock")])
def test_sleep_or_busy_loop_times_out_only_the_offender(isolated, name, expected_text):
    [game] = play_test_leg(isolated.create_bot("valid.py"), isolated.create_bot(name), clock=SHORT_CLOCK)
    assert (game.ending, game.offender) == (Ending.TIMEOUT, 1)
    assert expected_text in game.diagnosis.render()
    assert sum(game.times[0]) < 50


def test_cpu_time_on_opponent_turn_is_charged(isolated):
    [game] = play_test_leg(
        isolated.create_bot("computes_off_turn.py"), FirstPitPlayer(delays=[0.5] * 10), clock=SHORT_CLOCK
    )
    assert (game.ending, game.offender) == (Ending.TIMEOUT, 0)


def test_charged_time_equals_cpu_time(isolated):
    assert 390 <= query_first_choice(isolated.create_bot("computes_once.py")).elapsed_ms < 490


@contextmanager
def create_contended_launcher(isolated, name, seconds):
    """Yield a launcher that pins the bot `name` to one core, shared with CPU-bound processes for `seconds`."""
    require_dependency(os.geteuid() == 0, "root, to pin sandboxed processes to a core")
    core = [max(os.sched_getaffinity(0))]
    launch_load, launch_bot = isolated.create_launcher("cpu_load.py"), isolated.create_launcher(name)

    def launch_pinned_bot():
        process = launch_bot()
        os.sched_setaffinity(process.connect().pid, core)
        for load_process in load_processes:
            load_process.send(b"%f\n" % seconds)
        return process

    with ExitStack() as stack:
        load_processes = [stack.enter_context(closing(launch_load())) for _ in range(LOAD_PROCESS_COUNT)]
        for load_process in load_processes:
            os.sched_setaffinity(load_process.connect().pid, core)
        yield launch_pinned_bot


def test_cpu_contention_causes_no_forfeit(isolated):
    with create_contended_launcher(isolated, "computes_once.py", seconds=3.5) as launch:
        player_factory = partial(ProgramPlayer, launch)
        start_time = time.monotonic()
        result = query_first_choice(player_factory, Clock(480, 0))
        assert result.diagnosis is None
        assert time.monotonic() - start_time > 2 * 0.48 + 1


def test_cpu_starvation_is_a_platform_fault(isolated):
    with (
        create_contended_launcher(isolated, "slow_start.py", seconds=15) as launch,
        pytest.raises(PlatformFault, match="Host overloaded"),
    ):
        play_test_leg(partial(ProgramPlayer, launch, start_limits=StartLimits(cpu_ms=1500, wall_ms=200)))
