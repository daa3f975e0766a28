"""Opens, probes and runs bubblewrap sandboxes."""

import os
import platform
import shlex
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from maklum_engine.messages import Message
from maklum_engine.referee.player import PlatformFault
from maklum_engine.referee.process import Process
from maklum_sandbox.bubblewrap.command import build_sandbox_command, build_working_directory_options
from maklum_sandbox.bubblewrap.compiler_cache import prepare_compiler_cache
from maklum_sandbox.bubblewrap.precompiled_files import create_precompiled_files, get_precompiled_directory
from maklum_sandbox.bubblewrap.process import BubblewrapProcess
from maklum_sandbox.bubblewrap.seccomp import compile_filter
from maklum_sandbox.bubblewrap.toolchains import Toolchain, find_toolchain
from maklum_sandbox.bubblewrap.workspace import Workspace
from maklum_sandbox.build_runner import wait_for_build
from maklum_sandbox.isolated import CACHE_MOUNT, PRECOMPILED_MOUNT, IsolatedSandbox, plan_scratch_space
from maklum_sandbox.languages import LANGUAGES, Language
from maklum_sandbox.limits import BOT_LIMITS, BUILD_LIMITS, Limits
from maklum_sandbox.sandbox import SandboxUnavailable

_CLEANUP_THREAD_COUNT = 4
_APPARMOR_RESTRICTION = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


class Bubblewrap(IsolatedSandbox):
    name = "bubblewrap"

    def __init__(self, owner: str) -> None:
        _check_installed()
        self._versions: dict[str, str] = {}
        self._toolchains: dict[str, Toolchain | None] = {}
        self._workspace = Workspace(owner)
        self._cleanup_executor = ThreadPoolExecutor(_CLEANUP_THREAD_COUNT, "bubblewrap")
        try:
            self.get_version(LANGUAGES["python"])
        except PlatformFault as fault:
            self.close()
            raise SandboxUnavailable(_get_setup_hint(str(fault))) from fault

    def list_languages(self) -> list[str]:
        return [*filter(self.supports_language, LANGUAGES)]

    def supports_language(self, language: str) -> bool:
        try:
            return language in LANGUAGES and bool(self.get_version(LANGUAGES[language]))
        except PlatformFault:
            return False

    def get_version(self, language: Language) -> str:
        """Run the language's self-test in a sandbox, which also verifies that its tools work there."""
        if language.name not in self._versions:
            limits = BUILD_LIMITS if language.build_command else BOT_LIMITS  # Each filter takes time to compile.
            limits = limits._replace(reserved_memory_mb=language.reserved_memory_mb)
            outputs = []
            for command in language.self_test:
                result = wait_for_build(self.launch_process(language, None, shlex.split(command), limits))
                if result.failure:
                    raise PlatformFault(f"`{command}` fails in the sandbox: {result.log.strip()}")
                outputs.append(result.log)
            self._versions[language.name] = f"{outputs}{platform.libc_ver()}"
        return self._versions[language.name]

    def precompile_toolchain(self, language: str) -> None:
        if (definition := LANGUAGES[language]).precompile_script:
            create_precompiled_files(definition, self._get_toolchain(definition), self.get_version(definition))

    def has_precompiled_files(self, language: Language) -> bool:
        return super().has_precompiled_files(language) and self._get_precompiled_directory(language).is_dir()

    def _get_precompiled_directory(self, language: Language) -> Path:
        return get_precompiled_directory(language, self.get_version(language))

    def launch_process(
        self, language: Language, directory: Path | None, command: Sequence[str], limits: Limits
    ) -> Process:
        toolchain = self._get_toolchain(language)
        if directory and limits.may_fork and language.cache_command:
            cache_directory = prepare_compiler_cache(language, toolchain, self.get_version(language))
            toolchain = replace(toolchain, mounts={**toolchain.mounts, Path(CACHE_MOUNT): cache_directory})
        if directory and limits.may_fork and self.has_precompiled_files(language):
            mounts = {**toolchain.mounts, Path(PRECOMPILED_MOUNT): self._get_precompiled_directory(language)}
            toolchain = replace(toolchain, mounts=mounts)
        environment = self.get_environment(language, directory or Path())
        with ExitStack() as open_files, ExitStack() as on_failure:
            try:
                staging_directory = self._workspace.create_staging_directory(directory)
                on_failure.callback(shutil.rmtree, staging_directory, ignore_errors=True)
                source_directory = staging_directory / "bot/source"
                plan, limits = plan_scratch_space(source_directory, limits)
                copy_fds = [
                    open_files.enter_context((source_directory / path).open("rb", 0)).fileno() for path in plan.copies
                ]
                seccomp_fd, write_fd = os.pipe()
                open_files.callback(os.close, seccomp_fd)
                with open(write_fd, "wb") as file:  # noqa: PTH123
                    file.write(compile_filter(limits.may_fork))
                options = build_working_directory_options(plan, copy_fds)
                arguments = build_sandbox_command(
                    command, environment, toolchain, staging_directory, limits, seccomp_fd, options
                )
            except OSError as error:
                raise PlatformFault(f"The sandbox could not be prepared: {error}") from error
            descriptors = [seccomp_fd, *copy_fds]
            process = BubblewrapProcess(arguments, descriptors, staging_directory, limits, self._cleanup_executor)
            on_failure.pop_all()
        return process

    def _get_toolchain(self, language: Language) -> Toolchain:
        if language.name not in self._toolchains:
            self._toolchains[language.name] = find_toolchain(language)
        if not (toolchain := self._toolchains[language.name]):
            raise PlatformFault(f"{language.title} needs {' and '.join(language.tools)} on this host.")
        return toolchain

    def remove_orphans(self) -> None:
        self._workspace.remove_orphans()

    def close(self) -> None:
        self._cleanup_executor.shutdown()
        self._workspace.close()


def _check_installed() -> None:
    setup_hint = Message(
        "bubblewrap or libseccomp is not installed. On Debian or Ubuntu: sudo apt-get install bubblewrap libseccomp2"
    )
    if not shutil.which("bwrap"):
        raise SandboxUnavailable(setup_hint)
    try:
        compile_filter(BOT_LIMITS.may_fork)
    except RuntimeError as error:
        raise SandboxUnavailable(setup_hint) from error


def _get_setup_hint(reason: str) -> Message:
    if "Unknown option" in reason:
        return Message("This bubblewrap is too old. Install version 0.8 or later, or use Docker.")
    if _APPARMOR_RESTRICTION.exists() and _APPARMOR_RESTRICTION.read_text().strip() == "1":
        return Message(
            "bubblewrap cannot start, because AppArmor restricts user namespaces here. Use Docker, or give "
            "/usr/bin/bwrap an AppArmor profile with the rule “userns,”. (%(reason)s)",
            {"reason": reason},
        )
    return Message(
        "bubblewrap cannot start. It needs unprivileged user namespaces, which containers and some hosts "
        "turn off: run on a host that allows them, or use Docker. (%(reason)s)",
        {"reason": reason},
    )
