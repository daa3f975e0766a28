"""The interface of all backends: build a bot once, then start a new process of it for each leg."""

import hashlib
import json
import os
import platform
import shutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Self

from maklum_engine.messages import Message
from maklum_engine.referee.player import PlatformFault, PlayerFactory
from maklum_engine.referee.process import Launcher, Process
from maklum_engine.referee.program import ProgramPlayer
from maklum_sandbox.build_runner import Build
from maklum_sandbox.diagnoses import Diagnostician
from maklum_sandbox.intake import Source
from maklum_sandbox.intake.manifest import Recipe
from maklum_sandbox.languages import LANGUAGES, Language, expand_command
from maklum_sandbox.languages.commands import expand_text
from maklum_sandbox.limits import BOT_LIMITS, Limits
from maklum_sandbox.python_kit import PACKAGES_VARIABLE, build_kit_archive, read_kit_sources

__all__ = ["Build", "Sandbox", "SandboxUnavailable"]

_LAUNCH_FILE = "launch.json"
_ARCHITECTURES = {"x86_64": "x86-64", "amd64": "x86-64", "aarch64": "Arm64", "arm64": "Arm64"}


class SandboxUnavailable(Exception):
    """The backend cannot run on this host. `message` contains a setup hint."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message


class Sandbox(ABC):
    """Building and playing raise PlatformFault for a failure that the host caused, and not the bot.

    A build directory contains `source/` (the upload), `built/` (the compiler's output) and the support files.
    """

    name: str

    @abstractmethod
    def list_languages(self) -> list[str]:
        """Return the names of the languages that this backend can run on this host."""

    def supports_language(self, language: str) -> bool:
        return language in self.list_languages()

    def get_machine(self) -> str:
        """Return the `uname -m` of the host that runs the bots."""
        return platform.machine()

    def get_architecture(self) -> str:
        """Return the processor family that bots run on, such as `x86-64` or `Arm64`."""
        return _ARCHITECTURES.get(self.get_machine().lower(), self.get_machine())

    def get_toolchain_key(self, language: str) -> str:
        """Return the build cache key of `language`. A build is valid on any host with the same key."""
        definition = _get_language(language)
        key_parts: list[object] = [_LAUNCH_FILE, definition.build_command, definition.environment]
        key_parts += [path.read_bytes() for path in definition.support_files]
        if definition.build_command:
            key_parts += [self.name, self.get_machine(), self.get_version(definition)]
        if definition.python_packages is not None:
            key_parts += [sys.implementation.cache_tag, read_kit_sources()]
        return f"{language}-{hashlib.sha256(repr(key_parts).encode()).hexdigest()[:12]}"

    def build_source(self, source: Source, directory: Path) -> Build:
        """Build `source` in the new `directory`. The output consists of regular files and is relocatable."""
        language, recipe = _get_language(source.language), source.manifest.recipe
        directory = directory.absolute()
        source.write_files(directory / "source")
        recipe.arrange_files(directory / "source")
        for path in language.support_files:
            shutil.copyfile(path, directory / path.name)
        if language.python_packages is not None:
            (directory / "kit.zip").write_bytes(build_kit_archive())
        launch_values = [recipe.run_command, recipe.run_options, recipe.entry_argument]
        (directory / _LAUNCH_FILE).write_text(json.dumps(launch_values), "utf-8")
        if not recipe.compile_command:
            return Build()
        (directory / "built").mkdir()
        build = self.run_compiler(language, directory, recipe)
        return Diagnostician(language, directory, self.get_architecture()).explain_build(build, recipe)

    def get_player_factory(self, directory: Path, language: str) -> PlayerFactory:
        """Return a factory for the bot built in `directory`, which must exist while the bot plays."""
        diagnostician = Diagnostician(_get_language(language), directory.absolute(), self.get_architecture())
        return partial(ProgramPlayer, self.create_launcher(directory, language), explain=diagnostician.explain_forfeit)

    def create_launcher(self, directory: Path, language: str) -> Launcher:
        definition, directory = _get_language(language), directory.absolute()
        run_command, options, entry = json.loads((directory / _LAUNCH_FILE).read_bytes())
        root = self.get_root(directory)
        command = expand_command(
            run_command or definition.run_command,
            {"options": [expand_text(option, {"root": root}) for option in options]},
            {"root": root, "entry": entry},
        )
        limits = BOT_LIMITS._replace(stack_mb=definition.stack_mb, reserved_memory_mb=definition.reserved_memory_mb)
        return partial(self.launch_process, definition, directory, command, limits)

    def get_environment(self, language: Language, directory: Path) -> dict[str, str]:
        uses_cache = any("{cache}" in value for value in language.environment.values())
        values = {"root": self.get_root(directory), "cache": self.get_cache_path(language) if uses_cache else ""}
        environment = {name: expand_text(value, values) for name, value in language.environment.items()}
        if language.python_packages is not None:
            environment[PACKAGES_VARIABLE] = os.pathsep.join(self.list_package_paths(language.python_packages))
        return environment

    @abstractmethod
    def get_cache_path(self, language: Language) -> str:
        """Return the value of `{cache}`: a directory that a build of `language` may write."""

    @abstractmethod
    def list_package_paths(self, packages: Sequence[str]) -> list[str]:
        """Return the directory of each of the Python `packages` as a bot sees it."""

    @abstractmethod
    def get_root(self, directory: Path) -> str:
        """Return the path of the build `directory` as the sandboxed program sees it."""

    @abstractmethod
    def get_version(self, language: Language) -> str:
        """Return a string that changes whenever the toolchain of `language` does."""

    @abstractmethod
    def launch_process(self, language: Language, directory: Path, command: Sequence[str], limits: Limits) -> Process:
        """Start `command` with the toolchain of `language`, in a temporary copy of `source/` of `directory`."""

    @abstractmethod
    def run_compiler(self, language: Language, directory: Path, recipe: Recipe) -> Build:
        """Compile `recipe` into `built/` of the build `directory`."""

    def precompile_toolchain(self, language: str) -> None:  # noqa: B027
        """Create the precompiled files of `language` on this host, if they are missing. Builds do not wait for them."""

    def discard_build(self, directory: Path) -> None:  # noqa: B027
        """Remove the backend's cached copies of the build `directory`, which need not exist any more."""

    def remove_orphans(self) -> None:  # noqa: B027
        """Remove the resources of this owner's dead workers, and none that a running worker uses."""

    def close(self) -> None:  # noqa: B027
        """Release all of the backend's resources."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _get_language(name: str) -> Language:
    if name not in LANGUAGES:
        raise PlatformFault(f"This host has no language file {name}.toml.")
    return LANGUAGES[name]
