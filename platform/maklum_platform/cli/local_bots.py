"""Builds the bots that are named on the command line, with the same intake and build steps as a site."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from maklum_engine.diagnosis import Diagnosis
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.messages import InputError
from maklum_engine.referee.player import PlayerFactory
from maklum_platform.cli.local_sandbox import open_default_sandbox
from maklum_platform.cli.terminal import CommandError, UsageError, show_progress
from maklum_sandbox.backends import open_sandbox
from maklum_sandbox.intake import Source, read_path
from maklum_sandbox.sandbox import Sandbox, SandboxUnavailable

HOUSE_PREFIX = "house:"
_SANDBOX_OWNER = "command"
"""Shared by all commands, so that each removes the orphans of one that was killed."""

type FailureCallback = Callable[[str, Exception], None]


class BuildError(CommandError):
    def __init__(self, name: str, diagnosis: Diagnosis, sandbox_name: str) -> None:
        super().__init__(f"{name} could not be built. {diagnosis.render()}")
        self.diagnosis = diagnosis
        self.sandbox_name = sandbox_name


class LocalBot(NamedTuple):
    """Picklable, so that a worker process can run the same build."""

    name: str
    directory: Path | None = None
    """The build directory; None for a house bot."""
    language: str = ""

    def get_player_factory(self, sandbox: Sandbox) -> PlayerFactory:
        if self.directory is None:
            return HOUSE_BOTS[self.name.removeprefix(HOUSE_PREFIX)].entrant
        return sandbox.get_player_factory(self.directory, self.language)


def open_local_sandbox(name: str) -> Sandbox:
    try:
        return open_sandbox(name, _SANDBOX_OWNER)
    except SandboxUnavailable as error:
        raise CommandError(str(error)) from None


def clean_up_on_signals() -> None:
    """Raise KeyboardInterrupt on SIGTERM and SIGHUP, so that cleanup code runs."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it.
        signal.signal(signal.SIGHUP, _handle_sighup)


def _handle_sighup(signal_number: int, _: object) -> None:
    signal.signal(signal_number, signal.SIG_IGN)  # Both the shell and the kernel send one.
    raise KeyboardInterrupt


@contextmanager
def build_bots(
    sandbox_name: str | None, *names: str, on_failure: FailureCallback | None = None
) -> Iterator[tuple[Sandbox, list[LocalBot]]]:
    """Yield the sandbox and one bot for each of `names`. If `sandbox_name` is None, use the default sandbox.

    Bots run from a copy, so their source can be edited during a match. If `on_failure` is given, a bot that cannot be
    read or built is reported to it and omitted.
    """
    clean_up_on_signals()
    sources = {}
    for name in dict.fromkeys(names):
        with _report_failure(name, on_failure):
            sources[name] = _read_source(name)
    languages = {source.language for source in sources.values() if source}
    with (
        TemporaryDirectory(prefix="maklum-") as build_directory,
        closing(
            open_local_sandbox(sandbox_name) if sandbox_name else open_default_sandbox(_SANDBOX_OWNER, languages)
        ) as sandbox,
    ):
        sandbox.remove_orphans()
        bots = {}
        for index, (name, source) in enumerate(sources.items()):
            directory = Path(build_directory, str(index))
            with _report_failure(name, on_failure):
                bots[name] = _build_bot(sandbox, name, source, directory) if source else LocalBot(name)
        yield sandbox, [bots[name] for name in names if name in bots]


@contextmanager
def _report_failure(name: str, on_failure: FailureCallback | None) -> Iterator[None]:
    try:
        yield
    except (InputError, BuildError) as error:
        if on_failure is None:
            raise
        on_failure(name, error)


def _read_source(name: str) -> Source | None:
    """Return the source at the path `name`, or None if `name` is a house bot."""
    if not name.startswith(HOUSE_PREFIX):
        return read_path(Path(name))
    if name.removeprefix(HOUSE_PREFIX) not in HOUSE_BOTS:
        raise UsageError(f"Unknown house bot {name!r}. The house bots, weakest first, are {', '.join(HOUSE_BOTS)}.")
    return None


def _build_bot(sandbox: Sandbox, name: str, source: Source, directory: Path) -> LocalBot:
    with show_progress(f"Building {name}"):
        build = sandbox.build_source(source, directory)
    if build.failure:
        raise BuildError(name, Diagnosis(build.failure, log_tail=build.log), sandbox.name)
    return LocalBot(name, directory, source.language)
