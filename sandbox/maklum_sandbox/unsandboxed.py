"""The `none` backend: runs bots as the current user on any operating system, and charges wall time."""

import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from platformdirs import user_cache_path

from maklum_engine.failure_reasons import FailureReason, FailureType
from maklum_engine.referee.child_process import ChildProcess
from maklum_engine.referee.player import PlatformFault
from maklum_engine.referee.process import Process
from maklum_sandbox.build_runner import Build, wait_for_build
from maklum_sandbox.intake.manifest import Recipe
from maklum_sandbox.languages import LANGUAGES, Language
from maklum_sandbox.limits import MB, Limits
from maklum_sandbox.python_kit import find_package_directories
from maklum_sandbox.sandbox import Sandbox

# The same locale as in a sandbox. Without it, Java cannot open a file with a Thai name.
_LOCALE_ENVIRONMENT = {"LC_ALL": "C.UTF-8"} if sys.platform == "linux" else {}


def find_tool(name: str) -> str | None:
    """Return the path of the executable `name`. `python3` is this interpreter, outside any virtual environment."""
    return getattr(sys, "_base_executable", sys.executable) if name == "python3" else shutil.which(name)


def get_cache_directory() -> Path:
    try:
        return user_cache_path("maklum") / "compilers"
    except RuntimeError as error:
        raise PlatformFault(f"There is no directory for the compiler cache: {error}") from error


def get_stack_limit(limits: Limits) -> int:
    """Return the stack size of `limits` in bytes, reduced to this process's hard limit. Requires POSIX."""
    import resource

    hard_limit = resource.getrlimit(resource.RLIMIT_STACK)[1]
    return limits.stack_mb * MB if hard_limit == resource.RLIM_INFINITY else min(limits.stack_mb * MB, hard_limit)


class _ProcessInCopy(ChildProcess):
    """Runs in a temporary copy of the bot's files, so that what it writes is gone with the leg."""

    def __init__(self, command: Sequence[str], source_directory: Path, environment: Mapping[str, str]) -> None:
        self._parent = tempfile.TemporaryDirectory(prefix="maklum-", ignore_cleanup_errors=True)
        try:
            copy = shutil.copytree(source_directory, Path(self._parent.name, "source"))
            super().__init__(command, copy, environment)
        except BaseException:
            self._parent.cleanup()
            raise

    def close(self) -> None:
        with self._parent:
            super().close()


class Unsandboxed(Sandbox):
    name = "none"

    def list_languages(self) -> list[str]:
        return [name for name, language in LANGUAGES.items() if all(map(find_tool, language.tools))]

    def get_root(self, directory: Path) -> str:
        return str(directory)

    def get_cache_path(self, language: Language) -> str:
        return str(get_cache_directory() / f"{language.name}-unsandboxed")

    def list_package_paths(self, packages: Sequence[str]) -> list[str]:
        return list(map(str, find_package_directories(packages)))

    def get_environment(self, language: Language, directory: Path) -> dict[str, str]:
        return os.environ | _LOCALE_ENVIRONMENT | super().get_environment(language, directory)

    def get_version(self, language: Language) -> str:
        return wait_for_build(ChildProcess(shlex.split(language.self_test[0]))).log

    def launch_process(self, language: Language, directory: Path, command: Sequence[str], limits: Limits) -> Process:
        if not (program := find_tool(command[0])):
            raise PlatformFault(f"{command[0]} could not be started: it is not installed, or not on PATH.")
        command = [program, *command[1:]]
        if sys.platform != "win32":
            command = ["/bin/sh", "-c", f'ulimit -S -s {get_stack_limit(limits) // 1024}; exec "$@"', "sh", *command]
        return _ProcessInCopy(command, directory / "source", self.get_environment(language, directory))

    def run_compiler(self, language: Language, directory: Path, recipe: Recipe) -> Build:
        tool, *arguments = recipe.build_compile_command(str(directory), str(directory / "built"))
        if not (program := find_tool(tool)):
            return Build(failure=FailureReason(FailureType.COMPILER_MISSING, {"tool": tool}))
        environment = self.get_environment(language, directory)
        # Cargo would write beside the sources, which each leg copies.
        environment["CARGO_TARGET_DIR"] = str(directory / "target")
        return wait_for_build(ChildProcess([program, *arguments], directory / "source" / recipe.directory, environment))
