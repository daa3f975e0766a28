"""The stored result of reading an upload: its files, entry, language and build recipe.

A version is built from its manifest alone, so a change to the intake rules affects new uploads only.
Manifests are stored as JSON: add a key only with a default that reproduces the builds of stored versions.
"""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from pathlib import Path
from typing import Any, NamedTuple, Self

from maklum_sandbox.languages.commands import expand_command

MANIFEST_FORMAT = 1


class ManifestFile(NamedTuple):
    path: str
    """Relative POSIX path in the bot's source directory."""
    member_index: int
    """Index among the upload's members, excluded ones too. Unlike a name, it needs no character encoding."""
    is_text: bool
    """Whether a leading BOM is removed and line endings become LF."""


class ExclusionReason(StrEnum):
    """Stored manifests contain the values."""

    HIDDEN = auto()
    SYSTEM_FILE = auto()
    ENVIRONMENT = auto()
    BUILD_OUTPUT = auto()
    IDE = auto()
    UNUSED_LIBRARY = auto()
    PROVIDED_LIBRARY = auto()
    REPLAY = auto()
    RECORD = auto()


class Exclusion(NamedTuple):
    path: str
    """A file, or a directory with a trailing slash."""
    reason: ExclusionReason
    file_count: int


@dataclass(frozen=True)
class Recipe:
    entry_argument: str
    """The value of `{entry}` in the compile and run commands: a path, or the name of a class, module or program."""
    compile_command: str = ""
    """A template for `languages.expand_command`; empty for an interpreted language."""
    source_arguments: tuple[str, ...] = ()
    """The value of `{sources}` in `compile_command`."""
    renames: Mapping[str, str] = field(default_factory=dict)
    """Old path to new path, applied before compiling."""
    copies: Mapping[str, str] = field(default_factory=dict)
    """New directory to the directory that it copies."""
    directory: str = ""
    """The compiler's working directory, relative to the source directory."""
    run_command: str = ""
    """Replaces the language's command, if that does not fit the output of `compile_command`."""
    run_options: tuple[str, ...] = ()
    """The value of `{options}` in the run command. They may contain `{root}`."""
    limits_static_data: bool = True
    """Whether oversized global variables fail the build. False for a version that is older than this rule."""

    def arrange_files(self, source_directory: Path) -> None:
        for old_path, new_path in self.renames.items():
            (source_directory / new_path).parent.mkdir(parents=True, exist_ok=True)
            (source_directory / old_path).rename(source_directory / new_path)
        for new_path, old_path in self.copies.items():
            shutil.copytree(source_directory / old_path, source_directory / new_path)

    def build_compile_command(
        self, root: str, output_directory: str, precompiled_options: Sequence[str] = ()
    ) -> list[str]:
        values = {"entry": self.entry_argument, "root": root, "out": output_directory}
        lists = {"sources": self.source_arguments, "precompiled": precompiled_options}
        return expand_command(self.compile_command, lists, values)


@dataclass(frozen=True)
class Manifest:
    language: str
    entry: str
    sha256: str
    container_type: str
    """`zip`, `tar`, `file` or, for local commands only, `directory`."""
    files: tuple[ManifestFile, ...]
    recipe: Recipe
    exclusions: tuple[Exclusion, ...] | None = None
    """For display, and truncated. None if the upload is older than this field."""
    test_files: tuple[str, ...] = ()
    """For display: those of `files` that are neither compiled nor the entry, because they are tests."""

    def to_json(self) -> dict[str, Any]:
        return {
            "format": MANIFEST_FORMAT,
            "language": self.language,
            "entry": self.entry,
            "sha256": self.sha256,
            "container": self.container_type,
            "files": [{"path": file.path, "member": file.member_index, "text": file.is_text} for file in self.files],
            "recipe": {
                "entry": self.recipe.entry_argument,
                "compile": self.recipe.compile_command,
                "sources": list(self.recipe.source_arguments),
                "renames": dict(self.recipe.renames),
                "copies": dict(self.recipe.copies),
                "directory": self.recipe.directory,
                "run": self.recipe.run_command,
                "options": list(self.recipe.run_options),
                "limits_static_data": self.recipe.limits_static_data,
            },
            "exclusions": None
            if self.exclusions is None
            else [[path, reason.value, count] for path, reason, count in self.exclusions],
            "tests": list(self.test_files),
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Raise ValueError for an unsupported `format`, and KeyError for a missing key."""
        if data["format"] != MANIFEST_FORMAT:
            raise ValueError(f"Manifest format {data['format']!r} is not supported; expected {MANIFEST_FORMAT}.")
        recipe = data["recipe"]
        return cls(
            language=data["language"],
            entry=data["entry"],
            sha256=data["sha256"],
            container_type=data["container"],
            files=tuple(ManifestFile(file["path"], file["member"], file["text"]) for file in data["files"]),
            recipe=Recipe(
                recipe["entry"],
                recipe["compile"],
                tuple(recipe["sources"]),
                recipe["renames"],
                recipe.get("copies", {}),
                recipe.get("directory", ""),
                recipe.get("run", ""),
                tuple(recipe.get("options", ())),
                recipe.get("limits_static_data", False),
            ),
            exclusions=None
            if (exclusions := data.get("exclusions")) is None
            else tuple(Exclusion(path, ExclusionReason(reason), count) for path, reason, count in exclusions),
            test_files=tuple(data.get("tests", ())),
        )
