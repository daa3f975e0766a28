"""Typed access to a table of a language file. Each error names the file and the key."""

import re
import shlex
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from maklum_engine.messages import InputError, Message
from maklum_sandbox.languages.commands import PLACEHOLDER

_TYPE_NAMES = {str: "a string", int: "an integer", bool: "true or false", list: "an array", dict: "a table"}


class LanguageFileError(InputError):
    def __init__(self, path: Path, problem: str) -> None:
        values = {"path": str(path), "problem": problem}
        super().__init__(Message("The language file %(path)s is invalid: %(problem)s", values))


class Table:
    def __init__(self, path: Path, data: dict[str, Any], prefix: str = "") -> None:
        self._path, self._data, self._prefix = path, data, prefix
        self._known_keys: list[str] = []
        self._children: list[Table] = []

    def __contains__(self, key: str) -> bool:
        return key in self._data

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def build_error(self, key: str, problem: str) -> LanguageFileError:
        return LanguageFileError(self._path, f"the key `{self._prefix}{key}` {problem}.")

    def get_value[T](self, key: str, value_type: type[T], default: T | None = None) -> T:
        """`key` is required, and may not be empty, if `default` is None."""
        self._known_keys.append(key)
        value = self._data.get(key, default)
        if value is None:
            raise self.build_error(key, "is missing")
        if type(value) is not value_type:
            raise self.build_error(key, f"must be {_TYPE_NAMES[value_type]}, not {value!r}")
        if default is None and not value:
            raise self.build_error(key, "is empty")
        return value

    def get_integer(self, key: str, default: int, minimum: int, maximum: int) -> int:
        if not minimum <= (value := self.get_value(key, int, default)) <= maximum:
            raise self.build_error(key, f"must be from {minimum} to {maximum}, not {value}")
        return value

    def get_strings(self, key: str, default: list[str] | None = None, pattern: str = r"(?s).+") -> tuple[str, ...]:
        values = self.get_value(key, list, default)
        for value in values:
            if not isinstance(value, str) or not re.fullmatch(pattern, value):
                raise self.build_error(key, f"must contain strings that match {pattern}, not {value!r}")
        return tuple(values)

    def get_table(self, key: str) -> Table:
        return self._add_child(self.get_value(key, dict, {}), key)

    def get_tables(self, key: str) -> list[Table]:
        values = self.get_value(key, list, [])
        if not all(isinstance(value, dict) for value in values):
            raise self.build_error(key, "must be an array of tables")
        return [self._add_child(value, f"{key}[{index}]") for index, value in enumerate(values)]

    def get_command(self, key: str, placeholders: Collection[str], default: str | None = "") -> str:
        command = self.get_value(key, str, default)
        self.validate_command(key, command, placeholders)
        return command

    def validate_command(self, key: str, command: str, placeholders: Collection[str]) -> None:
        try:
            if command and not shlex.split(command):
                raise self.build_error(key, "is empty")
        except ValueError as error:
            raise self.build_error(key, f"is not a valid command: {error}") from None
        self.validate_placeholders(key, command, placeholders)

    def validate_placeholders(self, key: str, text: str, placeholders: Collection[str]) -> None:
        for name in PLACEHOLDER.findall(text):
            if name not in placeholders:
                expected = ", ".join(f"{{{placeholder}}}" for placeholder in placeholders) or "none"
                raise self.build_error(key, f"has the unknown placeholder {{{name}}}; expected {expected}")

    def get_pattern(self, key: str, groups: Collection[str] = ()) -> re.Pattern[str] | None:
        pattern = self.get_value(key, str, "")
        return self.compile_pattern(key, pattern, groups) if pattern else None

    def compile_pattern(self, key: str, pattern: str, groups: Collection[str]) -> re.Pattern[str]:
        try:
            compiled_pattern = re.compile(pattern, re.MULTILINE)
        except re.PatternError as error:
            raise self.build_error(key, f"is not a valid regular expression: {error}") from None
        for group in groups:
            if group not in compiled_pattern.groupindex:
                raise self.build_error(key, f"needs the group (?P<{group}>...)")
        return compiled_pattern

    def reject_unknown_keys(self) -> None:
        """Call this after reading every key."""
        for key in self._data:
            if key not in self._known_keys:
                raise self.build_error(key, f"is unknown; expected one of {', '.join(self._known_keys)}")
        for child in self._children:
            child.reject_unknown_keys()

    def _add_child(self, data: dict[str, Any], key: str) -> Table:
        self._children.append(Table(self._path, data, f"{self._prefix}{key}."))
        return self._children[-1]
