"""Measures the referee's latency against a bare pipe, a bot's startup time, and games per second in each sandbox.

python -m benchmarks.referee [bubblewrap] [docker]
"""

import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from maklum_engine import protocol
from maklum_engine.notation import iterate_states
from maklum_engine.referee.match import play_match
from maklum_engine.referee.player import PlayerFactory
from maklum_engine.sowing import CHOOSER, NORTH, SOUTH
from maklum_engine.terms import Terms
from maklum_sandbox.backends import open_sandbox
from maklum_sandbox.intake import read_upload
from maklum_sandbox.sandbox import Sandbox, SandboxUnavailable

BARE_BOT = """\
import os
RESPONSES = [b"sow %d\\n" % pit for pit in range(8)]
for line in open(0, "rb"):
    if line.startswith(b"choose"):
        fields = line.split(None, 9)
        pit = 1
        while fields[pit + 1] == b"0":
            pit += 1
        os.write(1, RESPONSES[pit])
    elif line.startswith(b"maklum"):
        os.write(1, b"ready\\n")
"""
KIT_BOT = "from maklum_engine import run\nrun(lambda position: position.legal_pits()[0])\n"
RUN_COUNT = 7
LONG_MATCH = Terms(pairs=500, seed=1)


def build_player_factory(sandbox: Sandbox, code: str, parent_directory: Path) -> PlayerFactory:
    directory = Path(tempfile.mkdtemp(dir=parent_directory), "bot")
    sandbox.build_source(read_upload(io.BytesIO(code.encode()), "bot.py"), directory)
    return sandbox.get_player_factory(directory, "python")


def measure_referee_latency(bot: PlayerFactory) -> tuple[float, list[tuple[int, bytes]]]:
    """The mean microseconds per request, excluding bot startup, and each request with its seat."""
    end_times: list[float] = []
    match = play_match(bot, bot, LONG_MATCH, lambda game: end_times.append(time.perf_counter()))
    assert not any(game.diagnosis for game in match.games)
    pairs = LONG_MATCH.pairs
    seconds = end_times[pairs - 1] - end_times[0] + end_times[-1] - end_times[pairs]
    requests = [
        (seat, protocol.format_request(state, seat, 1000))
        for game in match.games[2:]
        for state in list(iterate_states(game.start, LONG_MATCH.rules.switches, game.choices))[:-1]
        for seat in (SOUTH, NORTH)
        if state[CHOOSER] != 1 - seat
    ]
    assert len(requests) == sum(len(times) for game in match.games[2:] for times in game.times)
    return seconds / len(requests) * 1e6, requests


def measure_pipe_latency(requests: list[tuple[int, bytes]]) -> float:
    """The mean microseconds per request when `requests` are sent with only one write and one blocking read each."""
    command = [sys.executable, "-c", BARE_BOT]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as south,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as north,
    ):
        pipes = [(bot.stdin.fileno(), bot.stdout.fileno()) for bot in (south, north) if bot.stdin and bot.stdout]
        for write_fd, read_fd in pipes:
            os.write(write_fd, b"maklum\n")
            os.read(read_fd, 4096)
        exchanges = [(*pipes[seat], request) for seat, request in requests]
        start_time = time.perf_counter()
        for write_fd, read_fd, request in exchanges:
            os.write(write_fd, request)
            os.read(read_fd, 4096)
        return (time.perf_counter() - start_time) / len(requests) * 1e6


def measure_startup_ms(bot: PlayerFactory) -> float:
    start_time = time.perf_counter()
    with closing(bot(Terms())) as player:
        player.begin_game(SOUTH)
        return (time.perf_counter() - start_time) * 1000


def measure_games_per_second(bot: PlayerFactory, match_count: int) -> float:
    start_time = time.perf_counter()
    games = [game for _ in range(match_count) for game in play_match(bot, bot, Terms(pairs=8)).games]
    assert not any(game.diagnosis for game in games)
    return len(games) / (time.perf_counter() - start_time)


def measure_median(measure: Callable[[], float], run_count: int) -> float:
    return statistics.median(measure() for _ in range(run_count))


def report_referee(parent_directory: Path) -> None:
    bot = build_player_factory(open_sandbox("none", "benchmark"), BARE_BOT, parent_directory)
    referee_times, pipe_times = [], []
    for _ in range(RUN_COUNT):
        microseconds, requests = measure_referee_latency(bot)
        referee_times.append(microseconds)
        pipe_times.append(measure_pipe_latency(requests))
    referee_us, pipe_us = statistics.median(referee_times), statistics.median(pipe_times)
    ratio = referee_us / pipe_us
    print(f"Referee {referee_us:.1f} µs a request; bare pipe {pipe_us:.1f} µs; ratio {ratio:.2f} (target 2)")


def report_sandbox(sandbox: Sandbox, parent_directory: Path) -> None:
    bare, kit = (
        build_player_factory(sandbox, BARE_BOT, parent_directory),
        build_player_factory(sandbox, KIT_BOT, parent_directory),
    )
    without_kit, with_kit = (
        measure_median(lambda: measure_startup_ms(bare), 21),
        measure_median(lambda: measure_startup_ms(kit), 21),
    )
    print(f"{sandbox.name}: a Python bot is ready in {without_kit:.1f} ms", end="")
    # A container's start varies by more than the kit costs.
    print("" if sandbox.name == "docker" else f"; the kit adds {with_kit - without_kit:.1f} ms (target 15)")
    for label, bot in (("bare", bare), ("kit", kit)):
        print(f"{sandbox.name}: {measure_games_per_second(bot, 15):.0f} games/s in 8-pair matches of {label} bots")


def main() -> None:
    with tempfile.TemporaryDirectory() as parent_directory:
        report_referee(Path(parent_directory))
        for name in sys.argv[1:] or ("bubblewrap", "docker"):
            try:
                with open_sandbox(name, "benchmark") as sandbox:
                    report_sandbox(sandbox, Path(parent_directory))
            except SandboxUnavailable as error:
                print(f"{name}: not measured. {error}")


if __name__ == "__main__":
    main()
