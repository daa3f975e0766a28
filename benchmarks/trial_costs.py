"""Measures the CPU time of an upload's build and trials in each language, under bubblewrap. A busy machine will do."""

import ctypes
import os
import re
import resource
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.process import Launcher, Process
from maklum_engine.referee.program import ProgramPlayer
from maklum_engine.referee.trial import TRIAL_OPPONENT, find_trial_failure, play_trial
from maklum_engine.rules import RULESETS
from maklum_platform.starter_kits import write_kit
from maklum_sandbox.backends import open_sandbox
from maklum_sandbox.intake import read_path, read_upload
from maklum_sandbox.languages import LANGUAGES
from maklum_sandbox.sandbox import Sandbox

BITS_VARIANT = "cpp+bits"
"""The C++ kit with <bits/stdc++.h>, which many contestants include."""
_LADDER_RULES = ("maklum", "masters")
_PR_SET_CHILD_SUBREAPER = 36


class Cost(NamedTuple):
    build_seconds: float
    trial_seconds: float


def create_distinct_archive(variant: str, number: int) -> bytes:
    """The kit of `variant`, with `number` in a constant and in every source file."""
    language = LANGUAGES[variant.partition("+")[0]]
    with tempfile.TemporaryDirectory() as directory:
        write_kit(language.name, Path(directory))
        for path in Path(directory).iterdir():
            if path.suffix in language.suffixes:
                text = re.sub(r"(?i)(bonus\b[^=\n]*= )10\b", rf"\g<1>{10 + number}", path.read_text())
                header = "#include <bits/stdc++.h>\n" if variant == BITS_VARIANT else ""
                path.write_text(f"{header}{text}{'#' if language.name == 'python' else '//'} Upload {number}\n")
        return read_path(Path(directory)).build_zip()


def measure_costs() -> dict[str, Cost]:
    """Call this while the process has no children, because it reaps them all."""
    with open_sandbox("bubblewrap", "benchmark") as sandbox, _adopt_orphans():
        variants = sandbox.list_languages()
        for language in variants:
            sandbox.precompile_toolchain(language)
        variants += [BITS_VARIANT] * ("cpp" in variants)
        return {variant: _measure_cost(sandbox, variant) for variant in variants}


def _measure_cost(sandbox: Sandbox, variant: str) -> Cost:
    source = read_upload(BytesIO(create_distinct_archive(variant, 0)), "bot.zip")
    bot_seconds: list[float] = []
    with tempfile.TemporaryDirectory() as parent:
        directory = Path(parent, "build")
        start_seconds = _read_cpu_seconds()
        build = sandbox.build_source(source, directory)
        assert not build.failure, build.log
        built_seconds = _read_cpu_seconds()
        launch = partial(_launch_metered, sandbox.create_launcher(directory, source.language), bot_seconds)
        for rules in _LADDER_RULES:
            match = play_trial(partial(ProgramPlayer, launch), HOUSE_BOTS[TRIAL_OPPONENT].entrant, RULESETS[rules])
            assert not find_trial_failure(match)
        return Cost(built_seconds - start_seconds, _read_cpu_seconds() - built_seconds + sum(bot_seconds))


def _launch_metered(launch: Launcher, bot_seconds: list[float]) -> Process:
    """A bot is killed with its namespace, and so is missing from the resource usage of its ancestors."""
    process = launch()
    meter, close = process.connect(), process.close

    def close_metered() -> None:
        assert meter
        bot_seconds.append(meter.read_cpu_ns() / 1e9)
        close()

    process.close = close_metered  # type: ignore[method-assign]
    return process


def _read_cpu_seconds() -> float:
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime + time.process_time()


@contextmanager
def _adopt_orphans() -> Iterator[None]:
    """A build's CPU time is in the resource usage of the sandbox's init, which outlives `bwrap`."""
    prctl = ctypes.CDLL(None).prctl
    prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    try:
        yield
    finally:
        prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(0))


def main() -> None:
    for variant, cost in measure_costs().items():
        print(f"{variant:12}build {cost.build_seconds:5.2f} s, trials {cost.trial_seconds:5.2f} s of CPU")


if __name__ == "__main__":
    main()
