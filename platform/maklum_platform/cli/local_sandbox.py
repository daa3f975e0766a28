"""Selects the sandbox of a local command, and names the limits that are not enforced without one."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from maklum_engine.referee.player import PlatformFault
from maklum_platform.cli.terminal import print_error
from maklum_sandbox.backend_names import SandboxName
from maklum_sandbox.backends import open_sandbox
from maklum_sandbox.languages import LANGUAGES
from maklum_sandbox.limits import BOT_LIMITS, BUILD_LIMITS
from maklum_sandbox.sandbox import Sandbox, SandboxUnavailable

SANDBOX_LIMITS = {
    "memory": f"{BOT_LIMITS.memory_mb} MB of memory",
    "cpu_time": "CPU time of all threads, on both players' turns",
    "processes": "no child processes",
    "threads": f"{BOT_LIMITS.threads} threads",
    "open_files": f"{BOT_LIMITS.open_files} open files",
    "file_system": "access to the bot's files and its toolchain, and to nothing else",
    "scratch_space": f"{BOT_LIMITS.scratch_mb} MB and {BOT_LIMITS.scratch_files} new files, in all directories",
    "network": "no network",
    "system_calls": "the system call filter",
    "build": f"{BUILD_LIMITS.memory_mb} MB of memory for the build",
}
"""The keys are values of `untested_limits` in the JSON of `check`."""

_DOCKER_SOCKET = Path("/var/run/docker.sock")


def open_default_sandbox(owner: str, languages: Collection[str]) -> Sandbox:
    """Return the first sandbox that runs all `languages`, or else print a warning and return no sandbox."""
    if not languages:  # House bots run in this process.
        return open_sandbox(SandboxName.NONE, owner)
    reason = "No sandbox works here"
    for name in _iterate_candidates():
        with suppress(SandboxUnavailable, PlatformFault), ExitStack() as cleanup:
            sandbox = cleanup.enter_context(open_sandbox(name, owner))
            missing_titles = [LANGUAGES[item].title for item in languages if not sandbox.supports_language(item)]
            if not missing_titles:
                cleanup.pop_all()
                return sandbox
            reason = f"The {name} sandbox here cannot run {' or '.join(sorted(missing_titles))}"
    print_error(f"{reason}, so bots run unsandboxed, with your privileges. See `maklum doctor`.")
    return open_sandbox(SandboxName.NONE, owner)


def _iterate_candidates() -> Iterator[SandboxName]:
    """Yield bubblewrap first, as it starts faster. Skip Docker if it has no socket: its SDK is slow to import."""
    yield SandboxName.BUBBLEWRAP
    if sys.platform != "win32" and (os.environ.get("DOCKER_HOST") or _DOCKER_SOCKET.exists()):
        yield SandboxName.DOCKER
