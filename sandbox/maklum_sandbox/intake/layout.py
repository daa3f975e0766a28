"""Normalizes and validates the paths of a bot's files. They are part of its content hash."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from maklum_engine.messages import InputError, Message
from maklum_sandbox.intake import limits
from maklum_sandbox.intake.manifest import ManifestFile
from maklum_sandbox.intake.paths import quote_name
from maklum_sandbox.intake.project import HEADER_SUFFIXES, get_suffix
from maklum_sandbox.intake.selection import Selection
from maklum_sandbox.languages import Language

ALWAYS_NORMALIZED_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".c", ".cpp", ".cc", ".cxx", ".rs", ".java")
"""Fixed, so that adding or removing a language changes the content hash of no bot in another language."""


def normalize_names(selection: Selection, language: Language, entry_index: int, entry_stem: str) -> None:
    """Give source files a lower-case suffix, and give an only source file the stem `entry_stem`."""
    paths, suffixes = selection.paths, ALWAYS_NORMALIZED_SUFFIXES + language.suffixes
    indexes = [index for index in selection.list_own_indexes() if get_suffix(paths[index]) in suffixes]
    for index in indexes:
        paths[index] = str(PurePosixPath(paths[index]).with_suffix(get_suffix(paths[index])))
    if len(indexes) == 1:
        # No other file refers to it, and its own name may conflict: `random.py` would shadow the standard module.
        paths[entry_index] = str(PurePosixPath(paths[entry_index]).with_stem(entry_stem))


def describe_files(selection: Selection, language: Language) -> tuple[ManifestFile, ...]:
    """Return the manifest entries, sorted by path. Source files and headers are text, except in libraries."""
    suffixes = ALWAYS_NORMALIZED_SUFFIXES + HEADER_SUFFIXES + language.suffixes
    files = (
        ManifestFile(path, index, get_suffix(path) in suffixes and index not in selection.library_indexes)
        for index, path in selection.paths.items()
    )
    return tuple(sorted(files))


def validate_paths(paths: Iterable[str]) -> None:
    """Raise InputError if one of `paths` is too long, is a duplicate, or is both a file and a directory."""
    sorted_paths = sorted(map(PurePosixPath, paths), key=lambda path: path.parts)
    for path, next_path in zip(sorted_paths, [*sorted_paths[1:], PurePosixPath()], strict=True):
        if len(str(path).encode()) > limits.MAX_PATH_BYTES:
            raise limits.build_path_length_error(path)
        if next_path.parts[: len(path.parts)] == path.parts:
            raise _build_duplicate_path_error(path)


def _build_duplicate_path_error(path: PurePosixPath) -> InputError:
    return InputError(Message("The name %(path)s is used twice.", {"path": quote_name(path)}))
