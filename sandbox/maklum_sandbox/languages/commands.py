"""Expands the command templates of language files and stored recipes."""

import re
import shlex
from collections.abc import Mapping, Sequence

PLACEHOLDER = re.compile(r"\{(\w+)\}")


def expand_text(template: str, values: Mapping[str, str]) -> str:
    """Replace each `{name}` that is a key of `values`. Other braces stay, as a command may contain code."""
    return PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), template)


def expand_command(template: str, lists: Mapping[str, Sequence[str]], values: Mapping[str, str]) -> list[str]:
    """Return the arguments of `template`. It is split before substitution, so a file name stays one argument.

    A key of `lists` is a whole argument of `template`, and expands to any number of arguments.
    """
    arguments: list[str] = []
    for argument in shlex.split(template):
        match = PLACEHOLDER.fullmatch(argument)
        arguments += lists[match[1]] if match and match[1] in lists else [expand_text(argument, values)]
    return arguments
