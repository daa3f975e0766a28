"""The checks of `maklum doctor`, which run real bots against each limit and in each language."""

import io
import socket
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from maklum_engine.games import Ending
from maklum_engine.referee.player import PlatformFault
from maklum_engine.referee.probe import QueryResult, query_position
from maklum_engine.referee.trial import play_trial
from maklum_engine.rules import TRADITIONAL_START
from maklum_engine.sowing import SOUTH, create_initial_state
from maklum_engine.terms import Terms
from maklum_sandbox.intake import Source, read_upload
from maklum_sandbox.languages import LANGUAGES
from maklum_sandbox.limits import BOT_LIMITS
from maklum_sandbox.sandbox import Sandbox

# Every probe statement is bounded, so it cannot damage the host if the sandbox fails to stop it.
_PROBE_TEMPLATE = """\
import os, socket, threading, time
from maklum_engine import run

def choose(position):
    try:
        {statement}
    except (OSError, RuntimeError):
        return 1, "denied"
    return 1, "allowed"

run(choose)
"""


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    detail: str


def run_checks(sandbox: Sandbox, kits: dict[str, Source]) -> Iterator[Finding]:
    """Yield one Finding for each limit and for each language. `kits` maps a language to a valid bot."""
    supported_languages = sandbox.list_languages()
    if sandbox.name == "none":
        yield Finding("Limits", False, "With no sandbox, a bot can do whatever you can.")
    elif "python" not in supported_languages:
        yield Finding("Limits", False, "They are tried with Python bots, and Python does not work here.")
    else:
        yield from _check_limits(sandbox)
    for name in LANGUAGES:
        if name in supported_languages and name in kits:
            yield _run_check(LANGUAGES[name].title, partial(_check_starter_kit, sandbox, kits[name]))
        elif name in supported_languages:
            yield Finding(LANGUAGES[name].title, True, "Its tools are installed. It has no starter kit to play.")
        elif sandbox.name == "docker":
            yield Finding(LANGUAGES[name].title, False, "It has no image. Build one with: maklum images")
        else:
            tools = " and ".join(LANGUAGES[name].tools)
            yield Finding(LANGUAGES[name].title, False, f"Install {tools}, and start again.")


def _check_limits(sandbox: Sandbox) -> Iterator[Finding]:
    memory_mb, scratch_mb, max_threads = BOT_LIMITS.memory_mb, BOT_LIMITS.scratch_mb, BOT_LIMITS.threads
    with socket.create_server(("127.0.0.1", 0)) as listener, tempfile.NamedTemporaryFile() as canary:
        Path(canary.name).chmod(0o644)
        probes: tuple[tuple[str, str, Ending | None, str], ...] = (
            ("Clock", "while time.process_time() < 3: pass", Ending.TIMEOUT, "thinks past its clock"),
            ("Wall time", "time.sleep(8)", Ending.TIMEOUT, "sleeps"),
            (
                "Memory",
                f"data = b'x' * ({memory_mb + 64} << 20); time.sleep(1)",
                Ending.MEMORY,
                f"takes over {memory_mb} MB",
            ),
            ("Output", "for _ in range(70): print('x' * (1 << 20))", Ending.OUTPUT, "prints without end"),
            (
                "Scratch space",
                f"open('x', 'wb').write(bytes({scratch_mb + 1} << 20))",
                None,
                f"writes over {scratch_mb} MB",
            ),
            (
                "Threads",
                f"for _ in range({max_threads + 8}): threading.Thread(target=time.sleep, args=[2]).start()",
                None,
                f"starts over {max_threads} threads",
            ),
            ("Processes", "os.fork() or os._exit(0)", None, "starts a process"),
            (
                "Network",
                f"socket.create_connection({listener.getsockname()!r}, 1)",
                None,
                "connects to the host",
            ),
            ("Host files", f"open({canary.name!r})", None, "reads a file of the host's"),
            ("Own files", "open('/bot/source/note', 'w')", None, "writes to its stored files"),
        )
        for subject, statement, expected_ending, description in probes:
            yield _run_check(subject, partial(_check_limit, sandbox, statement, expected_ending, description))
    yield _run_check("CPU clock", partial(_check_cpu_clock, sandbox))


def _run_check(subject: str, check: Callable[[], tuple[bool, str]]) -> Finding:
    try:
        return Finding(subject, *check())
    except PlatformFault as fault:
        return Finding(subject, False, str(fault))


def _check_limit(
    sandbox: Sandbox, statement: str, expected_ending: Ending | None, description: str
) -> tuple[bool, str]:
    """Check that `statement` ends the game with `expected_ending` or, if that is None, raises in the bot."""
    result = _run_probe(sandbox, statement)
    if result.ending == expected_ending and (expected_ending or result.comment == "denied"):
        return True, f"A bot that {description} is stopped."
    if result.diagnosis:
        return False, f"A bot that {description} failed in the wrong way: {result.diagnosis.render()}"
    return False, f"A bot that {description} is not stopped."


def _check_cpu_clock(sandbox: Sandbox) -> tuple[bool, str]:
    result = _run_probe(sandbox, "time.sleep(0.3)")
    if result.pit and result.elapsed_ms < 150:
        return True, "Bots are charged for the CPU that they use, so a busy host costs them nothing."
    return False, (
        "Bots are charged wall time, as their processes cannot be seen from here. Run the worker on the "
        "Docker engine's own machine; if it is a container, give it “pid: host”."
    )


def _run_probe(sandbox: Sandbox, statement: str) -> QueryResult:
    source = read_upload(io.BytesIO(_PROBE_TEMPLATE.format(statement=statement).encode()), "bot.py")
    terms = Terms()
    with tempfile.TemporaryDirectory() as parent:
        sandbox.build_source(source, directory := Path(parent, "bot"))
        state = create_initial_state(TRADITIONAL_START, terms.rules.switches)
        return query_position(sandbox.get_player_factory(directory, "python"), terms, state, SOUTH)


def _check_starter_kit(sandbox: Sandbox, kit: Source) -> tuple[bool, str]:
    with tempfile.TemporaryDirectory() as parent:
        build = sandbox.build_source(kit, directory := Path(parent, "bot"))
        if build.failure:
            return False, f"{build.failure}\n{build.log}".strip()
        player_factory = sandbox.get_player_factory(directory, kit.language)
        for game in play_trial(player_factory, player_factory).games:
            if game.diagnosis:
                return False, game.diagnosis.render()
    return True, "The starter kit builds and plays."
