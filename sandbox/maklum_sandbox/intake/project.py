"""What the entry and recipe rules see of an upload."""

import posixpath
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from maklum_sandbox.languages import Language

HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx")

_TEST_PATH = re.compile(
    r"""
      (?i: (?:^|/) (?:tests?|__tests__|testdata|unit_?tests?) /
         | (?:^|/) (?:tests?|conftest|tests?[_-][^/]*) \.\w+$
         | [_.-] (?:tests?|unittest|spec) \.\w+$ )
    | (?:Tests?|/Test[A-Z]\w*|^Test[A-Z]\w*) \.\w+$
    """,
    re.VERBOSE,
)


def get_suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def get_stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def is_test_path(path: str) -> bool:
    return bool(_TEST_PATH.search(path))


def is_in_test_directory(path: str) -> bool:
    return is_test_path(f"{posixpath.dirname(path)}/")


def join_path(directory: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(directory, path))


class Project(NamedTuple):
    paths: Collection[str]
    """Every file, relative to the root."""
    texts: Mapping[str, str]
    """The text of source files, headers and project files, except in libraries. A long one lacks its middle."""
    languages_by_suffix: Mapping[str, Language]

    def get_language(self, path: str) -> Language | None:
        return self.languages_by_suffix.get(get_suffix(path))

    def find_files(self, name: str) -> list[str]:
        """Return the paths of the project files called `name`, shallowest first."""
        paths = (path for path in self.texts if posixpath.basename(path) == name)
        return sorted(paths, key=lambda path: (path.count("/"), path))

    def is_free(self, path: str) -> bool:
        """Whether `path` can be created."""
        return not any(f"{other}/".startswith(f"{path}/") or path.startswith(f"{other}/") for other in self.paths)
