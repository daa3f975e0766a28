"""A losing bot cannot force a retry by making its own failure look like a platform fault."""

from contextlib import closing
from pathlib import Path

import pytest

from maklum_engine.games import Ending
from maklum_engine.referee.player import Forfeit
from maklum_engine.rules import TRADITIONAL_START
from maklum_engine.sowing import SOUTH, create_initial_state
from maklum_engine.terms import Terms
from tests.sandbox.bot_factory import SHORT_CLOCK, play_test_leg


def test_bot_cannot_imitate_disk_wait(isolated):
    [game] = play_test_leg(isolated.create_bot("vfork_wait.c"), clock=SHORT_CLOCK)
    assert (game.ending, game.offender) == (Ending.CRASH, 0)
    assert "clone: " in game.diagnosis.log_tail


def test_bot_that_stops_all_sandbox_processes_times_out(isolated):
    [game] = play_test_leg(
        isolated.create_bot("stops_others.py", str(Path("/proc/self/ns/pid").readlink())), clock=SHORT_CLOCK
    )
    assert (game.ending, game.offender) == (Ending.TIMEOUT, 0)


@pytest.mark.parametrize(
    "statement",
    [
        "os._exit(137)",
        "os.closerange(0, 3); time.sleep(10)",
        "os.kill(os.getpid(), signal.SIGSTOP); time.sleep(10)",
    ],
    ids=["sigkill-status", "closed-streams", "stopped"],
)
def test_bot_that_imitates_external_kill_forfeits(isolated, statement):
    code = f"import os, signal, time\nprint('ready')\ninput(), input(), input()\n{statement}"
    [game] = play_test_leg(isolated.get_player_factory({"bot.py": code}), clock=SHORT_CLOCK)
    assert (game.offender, game.stores) == (0, (0, 98))


def test_bot_that_closes_stdin_and_continues_to_answer_forfeits(isolated):
    code = """import os, time
print("ready")
input(), input(), input()
os.close(0)
for _ in range(10):
    print("sow 1")
    time.sleep(0.03)
time.sleep(30)"""
    terms = Terms(clock=SHORT_CLOCK)
    with closing(isolated.get_player_factory({"bot.py": code})(terms)) as player, pytest.raises(Forfeit):
        player.begin_game(SOUTH)
        for _ in range(11):
            player.choose(create_initial_state(TRADITIONAL_START, terms.rules.switches), SOUTH)
