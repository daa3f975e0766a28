"""Finds the language files. They are parsed on first use, so that a command that needs none starts quickly."""

import os
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from platformdirs import user_data_path

from maklum_sandbox.languages.definition import Language
from maklum_sandbox.languages.parser import read_language_file
from maklum_sandbox.languages.table import LanguageFileError

BUILTIN_DIRECTORY = Path(__file__).parent / "builtin"
_BUILTIN_NAMES = ("python", "javascript", "typescript", "c", "cpp", "rust", "java", "go")
"""In the order in which lists show them."""


@cache
def _list_files(languages_directory: str | None, data_directory: str | None) -> dict[str, Path]:
    """An operator's file replaces the built-in one of the same name."""
    builtin_files = {name: BUILTIN_DIRECTORY / f"{name}.toml" for name in _BUILTIN_NAMES}
    try:
        directory = Path(languages_directory or Path(data_directory or user_data_path("maklum"), "languages"))
    except RuntimeError:  # This user has no home directory.
        return builtin_files
    return builtin_files | {path.stem: path for path in sorted(directory.absolute().glob("[!.]*.toml"))}


_read_file = cache(read_language_file)


class _Registry(Mapping[str, Language]):
    """A process lists and reads the files once. Iteration and `in` parse no file."""

    def __getitem__(self, name: str) -> Language:
        return _read_file(self._get_files()[name])

    def __contains__(self, name: object) -> bool:
        return name in self._get_files()

    def __iter__(self) -> Iterator[str]:
        return iter(self._get_files())

    def __len__(self) -> int:
        return len(self._get_files())

    def index_by_suffix(self) -> dict[str, Language]:
        """Parse every file. Raise LanguageFileError if one is invalid, or if two have the same suffix."""
        languages: dict[str, Language] = {}
        for language in self.values():
            for suffix in language.suffixes:
                if (other := languages.setdefault(suffix, language)) is not language:
                    problem = f"the key `suffixes` contains {suffix}, which {other.name}.toml also has."
                    raise LanguageFileError(self._get_files()[language.name], problem)
        return languages

    def _get_files(self) -> dict[str, Path]:
        return _list_files(os.environ.get("MAKLUM_LANGUAGES"), os.environ.get("MAKLUM_DATA"))


LANGUAGES = _Registry()
