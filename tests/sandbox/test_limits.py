"""A bot that exceeds a resource limit forfeits, without affecting its opponent."""

import pytest

from maklum_engine.games import Ending
from tests.engine.referee.opponents import FirstPitPlayer
from tests.sandbox.bot_factory import play_test_leg, query_first_choice


@pytest.mark.parametrize(
    ("name", "expected_endings", "expected_text"),
    [
        ("allocates.py", [Ending.MEMORY], "more memory"),
        ("allocates_headless.py", [Ending.MEMORY], "more memory"),
        ("fills_scratch.py", [Ending.CRASH], "No space left"),
        ("makes_empty_files.py", [Ending.MEMORY, Ending.CRASH], "/tmp"),
        ("starts_threads.py", [Ending.CRASH], "can't start new thread"),
        ("forks.py", [Ending.CRASH], "os.fork"),
    ],
)
def test_bot_over_resource_limit_forfeits_without_affecting_opponent(isolated, name, expected_endings, expected_text):
    [game] = play_test_leg(isolated.create_bot("valid.py"), isolated.create_bot(name))
    assert (game.offender, game.stores) == (1, (98, 0))
    assert game.ending in expected_endings
    assert expected_text in game.diagnosis.render()


def test_memory_limit_applies_on_opponent_turn(isolated):
    [game] = play_test_leg(isolated.create_bot("allocates_off_turn.py"), FirstPitPlayer(delays=[0.5] * 20))
    assert (game.ending, game.offender) == (Ending.MEMORY, 0)


def test_thread_limit_is_per_bot(isolated):
    bot = isolated.create_bot("runs_40_threads.py")
    assert play_test_leg(bot, bot)[0].ending == Ending.FINISHED


ALLOCATES_140_MB = {
    "bot.py": 'table = b"x" * (140 << 20)\nprint("ready")\ninput(), input(), input()\nprint("sow 1")',
    "bot.js": """const table = Buffer.alloc(140 << 20, 1);
console.log("ready");
process.stdin.on("data", (text) => text.includes("choose") && console.log("sow " + table[5]));""",
    "Bot.java": """public class Bot { public static void main(String[] arguments) {
    byte[][] table = new byte[140][];
    for (int i = 0; i < table.length; i++) java.util.Arrays.fill(table[i] = new byte[1 << 20], (byte) 1);
    System.out.println("ready");
    var input = new java.util.Scanner(System.in);
    while (!input.nextLine().startsWith("choose"));
    System.out.println("sow " + table[5][5]);
} }""",
}


@pytest.mark.parametrize("name", ALLOCATES_140_MB)
def test_bot_can_allocate_140_mb_in_each_runtime(isolated, name):
    result = query_first_choice(isolated.get_player_factory({name: ALLOCATES_140_MB[name]}))
    assert (result.pit, result.diagnosis) == (1, None)
