"""Finds the file and line of each error in a compiler's output or a traceback."""

import posixpath
from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

from maklum_sandbox.languages import LANGUAGES

_MAX_LOG_CHARACTERS = 64 * 1024
_MAX_LINE_CHARACTERS = 400
_MAX_MATCHES = 200
_MAX_MESSAGE_CHARACTERS = 200
_MAX_LINE_NUMBER_DIGITS = 9


class ErrorLocation(NamedTuple):
    path: str
    line: int
    message: str
    """Empty if the log has none."""


def truncate_log(log: str) -> str:
    """A bot writes its own log, so this bounds the time that a pattern can take on it."""
    lines = (line[:_MAX_LINE_CHARACTERS] for line in log.replace("\r\n", "\n").split("\n"))
    return "\n".join(lines)[-_MAX_LOG_CHARACTERS:]


def get_relative_path(name: str) -> str:
    """Return the path `name` from a log, without the part up to the working directory."""
    path = name.replace("\\", "/")
    if path.startswith(("/", "file:")) or path[1:3] == ":/":
        path = path.partition("/source/")[2] or path
    return posixpath.normpath(path)


def find_error_locations(language: str, text: str, paths: Collection[str]) -> list[ErrorLocation]:
    """Return the locations in the files `paths` that the log `text` names, the most relevant first."""
    if language not in LANGUAGES:
        return []
    definition, text = LANGUAGES[language], truncate_log(text)
    messages = (
        [match["message"] for match in definition.message_pattern.finditer(text)] if definition.message_pattern else []
    )
    locations: dict[tuple[str, int], ErrorLocation] = {}
    for pattern in definition.location_patterns:
        matches = list(pattern.finditer(text))
        for match in islice(reversed(matches) if definition.is_innermost_last else matches, _MAX_MATCHES):
            path, digits = _resolve_path(match["file"] or "", paths), match["line"] or ""
            if path and digits.isdecimal() and len(digits) <= _MAX_LINE_NUMBER_DIGITS:
                message = match.groupdict().get("message") or (messages or [""])[-1] or ""
                location = ErrorLocation(path, int(digits), message[:_MAX_MESSAGE_CHARACTERS])
                locations.setdefault(location[:2], location)
    return list(locations.values())


def _resolve_path(name: str, paths: Collection[str]) -> str | None:
    """A Java stack trace has only file names, and Cargo and Go give paths relative to a package."""
    path = get_relative_path(name)
    if path in paths:
        return path
    return min(
        (other for other in paths if other.endswith(f"/{path}")), key=lambda path: (len(path), path), default=None
    )
