"""Validates untrusted file names, and quotes names for messages."""

import re
import unicodedata
from collections.abc import Collection
from pathlib import PurePosixPath

from maklum_engine.messages import InputError, Message

_MAX_QUOTED_CHARACTERS = 80
_MAX_LISTED_PATHS = 12


def normalize_path(name: str) -> PurePosixPath:
    """Return the relative POSIX path of the member `name` from any operating system, or raise InputError."""
    path = PurePosixPath(unicodedata.normalize("NFC", name.replace("\\", "/")))
    if path.is_absolute() or ".." in path.parts or re.search(r"(^|/)[A-Za-z]:|\x00", str(path)):
        raise InputError(Message("The path %(path)s leads outside the bot's directory.", {"path": quote_name(name)}))
    return path


def quote_name(name: object) -> str:
    """Return `name` truncated to _MAX_QUOTED_CHARACTERS, with control characters escaped."""
    text = str(name)
    if len(text) > _MAX_QUOTED_CHARACTERS:
        text = text[: _MAX_QUOTED_CHARACTERS // 2] + "…" + text[-_MAX_QUOTED_CHARACTERS // 2 :]
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def format_path_list(paths: Collection[str]) -> str:
    listed_paths = sorted(paths, key=lambda path: (path.count("/"), path))[:_MAX_LISTED_PATHS]
    return ", ".join(map(quote_name, listed_paths)) + (", …" if len(paths) > _MAX_LISTED_PATHS else "")
