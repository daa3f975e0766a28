"""Code common to bubblewrap and Docker: the bot's mount point and user, the start barrier and compilation."""

import os
import re
import tarfile
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from maklum_engine.failure_reasons import FailureReason, FailureType
from maklum_engine.referee.log import Log
from maklum_engine.referee.player import PlatformFault
from maklum_engine.referee.process import Process
from maklum_sandbox.build_runner import COMPILE_ERROR, Build, wait_for_build
from maklum_sandbox.intake.manifest import Recipe
from maklum_sandbox.languages import Language, expand_command
from maklum_sandbox.limits import BUILD_LIMITS, BUILD_OUTPUT_MB, MB, SIGKILL_STATUS, Limits
from maklum_sandbox.sandbox import Sandbox
from maklum_sandbox.working_directory import WorkingDirectory, plan_working_directory, round_up_to_page

ROOT = "/bot"
"""The build directory, read-only."""
WORKING_DIRECTORY = "/tmp/bot/source"
"""The same for a build and a bot, so that a path that is compiled in stays valid."""
PACKAGES_MOUNT = "/packages"
CACHE_MOUNT = "/cache"
SCRATCH_CACHE = "/tmp/cache"
"""A build's own copy of CACHE_MOUNT."""
PRECOMPILED_MOUNT = "/precompiled"
BOT_ID = 65533
"""A uid and gid that no distribution allocates. `nobody` is often shared with other services."""

EXTERNAL_KILL_MESSAGE = (
    "A process within its limits received SIGKILL from outside the sandbox. Is the host out of memory?"
)

_START_TIMEOUT_SECONDS = 30
_MAX_OUTPUT_DEPTH, _MAX_OUTPUT_PATH_BYTES = 64, 1024
_OUTPUT_DIRECTORY = "/tmp/out"
# A build cannot write to any host directory, so its output is returned as a tar archive on stdout.
_BUILD_SCRIPT = (
    f"cp -R {ROOT}/. {WORKING_DIRECTORY}/.. && mkdir {_OUTPUT_DIRECTORY} {SCRATCH_CACHE}"
    f" && {{ [ ! -d {CACHE_MOUNT} ] || cp -R {CACHE_MOUNT}/. {SCRATCH_CACHE}; }}"
    f' && cd "$1" && shift && "$@" </dev/null >&2 && exec tar -c -C {_OUTPUT_DIRECTORY} .'
)
# How gcc, collect2 and rustc report a killed subprocess. They then exit with 1, as for a compile error.
_KILLED_SUBPROCESS = re.compile(r"Killed signal terminated program|terminated with signal 9\b|signal: 9\b")


class SigkillFault(PlatformFault):
    """A process ended with SIGKILL_STATUS. That proves an external kill for a bot, but not for a build."""


def add_start_barrier(command: Sequence[str]) -> list[str]:
    """Wrap `command` so that it writes a line to stdout and reads one from stdin before it is executed.

    A failure before the barrier is a platform fault, and one after it is the bot's. If the worker dies while the
    sandbox is being created, stdin reaches EOF and the bot never runs.
    """
    return ["/bin/sh", "-c", 'echo && read -r _ && exec "$@"', "sh", *command]


def wait_for_start_barrier(process: Process) -> None:
    log = Log()
    deadline = time.monotonic() + _START_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        try:
            if process.receive(100, log.write):
                return
        except EOFError:
            break
    raise PlatformFault(f"The sandbox did not start: {log.get_tail() or 'it gave no reason'}")


def plan_scratch_space(source_directory: Path, limits: Limits) -> tuple[WorkingDirectory, Limits]:
    """Return what the backend must put in WORKING_DIRECTORY, and `limits` with room for the bot's own files."""
    if limits.may_fork:  # _BUILD_SCRIPT copies every file, because some compilers reject symlinks.
        paths = [parent / name for parent, _, names in source_directory.walk() for name in names]
        size = sum(round_up_to_page(path.lstat().st_size) for path in paths)
        return WorkingDirectory([], [], [], 0), limits.add_preloaded_files(size, len(paths))
    plan = plan_working_directory(source_directory)
    return plan, limits.add_preloaded_files(plan.copied_bytes, plan.count_inodes() + WORKING_DIRECTORY.count("/") - 1)


class IsolatedSandbox(Sandbox):
    def get_root(self, directory: Path) -> str:
        return ROOT

    def get_cache_path(self, language: Language) -> str:
        return SCRATCH_CACHE

    def list_package_paths(self, packages: Sequence[str]) -> list[str]:
        return [f"{PACKAGES_MOUNT}/{package}" for package in packages]

    def get_environment(self, language: Language, directory: Path) -> dict[str, str]:
        return {"LANG": "C.UTF-8", "HOME": "/tmp", **super().get_environment(language, directory)}

    def has_precompiled_files(self, language: Language) -> bool:
        """Whether a build of `language` finds the output of its `precompile_script` at PRECOMPILED_MOUNT."""
        return bool(language.precompile_script)

    def run_compiler(self, language: Language, directory: Path, recipe: Recipe) -> Build:
        """Source code can forge a report of a killed subprocess, and a build script can forge exit status 137.

        So the build is repeated. A second such result is a platform fault only if the kernel also counted an OOM kill.
        """
        for _ in range(2):
            oom_kill_count = read_oom_kill_count()
            try:
                build = self._run_compiler_once(language, directory, recipe)
            except SigkillFault:
                build = Build(f"The build ended with exit status {SIGKILL_STATUS}.\n", COMPILE_ERROR)
                continue
            if not _has_killed_subprocess_report(build):
                return build
        if read_oom_kill_count() > oom_kill_count:
            raise PlatformFault(EXTERNAL_KILL_MESSAGE)
        return build

    def _run_compiler_once(self, language: Language, directory: Path, recipe: Recipe) -> Build:
        options_template = language.precompiled_options if self.has_precompiled_files(language) else ""
        options = expand_command(options_template, {}, {"directory": PRECOMPILED_MOUNT})
        compiler_command = recipe.build_compile_command(ROOT, _OUTPUT_DIRECTORY, options)
        command = ["sh", "-c", _BUILD_SCRIPT, "sh", f"./{recipe.directory}", *compiler_command]
        with tempfile.TemporaryFile() as tar_file:
            build = wait_for_build(self.launch_process(language, directory, command, BUILD_LIMITS), tar_file.write)
            if build.failure:
                return build
            tar_file.seek(0)
            try:
                with tarfile.open(fileobj=tar_file, mode="r:") as archive:
                    members = list(islice(archive, BUILD_LIMITS.scratch_files + 1))
                    if len(members) > BUILD_LIMITS.scratch_files:
                        raise tarfile.ReadError("too many members")
                    archive.extractall(directory / "built", members, filter=_filter_build_output)
            # A build script can write the archive itself.
            except tarfile.TarError, ValueError, RecursionError, FileExistsError, IsADirectoryError, NotADirectoryError:
                return Build(build.log, FailureReason(FailureType.BUILD_SPECIAL_FILE))
        return build


def read_oom_kill_count() -> int:
    """Return the number of OOM kills on this host since boot, or 0 where the kernel does not report it."""
    with suppress(OSError):
        if counter := re.search(r"^oom_kill (\d+)", Path("/proc/vmstat").read_text(), re.MULTILINE):
            return int(counter[1])
    return 0


def _has_killed_subprocess_report(build: Build) -> bool:
    return build.failure == COMPILE_ERROR and bool(_KILLED_SUBPROCESS.search(build.log))


def _filter_build_output(member: tarfile.TarInfo, directory: str) -> tarfile.TarInfo | None:
    """Extraction filter that raises TarError for a link, a device, a sparse or oversized file, or a long path."""
    if not (member.isfile() or member.isdir()) or member.issparse() or member.size > BUILD_OUTPUT_MB * MB:
        raise tarfile.SpecialFileError(member)
    parts = os.fsencode(member.name).split(b"/")
    if len(parts) > _MAX_OUTPUT_DEPTH or max(map(len, parts)) > 255 or sum(map(len, parts)) > _MAX_OUTPUT_PATH_BYTES:
        raise tarfile.SpecialFileError(member)
    return tarfile.data_filter(member, directory).replace(mtime=0, deep=False)
