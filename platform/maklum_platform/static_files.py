"""Static files are served from the packages, under a URL prefix that is the hash of all their content.

One prefix for all files keeps relative references (ES module imports, fonts in CSS) valid without rewriting them.
"""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage

_HASH_LENGTH = 12
_HASH_PREFIX_PATTERN = re.compile(rf"[0-9a-f]{{{_HASH_LENGTH}}}/")


@cache
def list_static_files() -> dict[str, Path]:
    """Maps the name of each file to its path. As in Django's finders, the first file with a name wins."""
    paths: dict[str, Path] = {}
    for finder in finders.get_finders():
        for name, storage in finder.list([]):
            prefix = getattr(storage, "prefix", None)
            paths.setdefault(f"{prefix}/{name}" if prefix else name, Path(storage.path(name)))
    return paths


@cache
def compute_hash_prefix() -> str:
    digest = hashlib.sha256()
    for name, path in sorted(list_static_files().items()):
        digest.update(name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return f"{digest.hexdigest()[:_HASH_LENGTH]}/"


def split_hash_prefix(path: str) -> tuple[str, str]:
    """The hash prefix of `path`, which is empty if it has none, and the file's name."""
    match = _HASH_PREFIX_PATTERN.match(path)
    return (match[0], path[match.end() :]) if match else ("", path)


class HashPrefixStorage(StaticFilesStorage):
    def __init__(self) -> None:
        super().__init__()
        self._urls: dict[str | None, str] = {}

    def url(self, name: str | None) -> str:
        if settings.DEBUG:
            return super().url(name)
        if name not in self._urls:
            self._urls[name] = super().url(f"{compute_hash_prefix()}{name}")
        return self._urls[name]


class HashPrefixFinder(finders.BaseFinder):
    """Lets Django's development and test servers find a file by its URL."""

    def find(self, path: str, find_all: bool = False) -> Any:
        prefix, name = split_hash_prefix(path)
        return (prefix and finders.find(name, find_all=find_all)) or []  # type: ignore[call-overload]

    def list(self, ignore_patterns: Iterable[str] | None) -> Iterable[Any]:
        return ()
