"""The bot languages: one TOML file each, built in or added by an operator. docs/languages.md has the format."""

from maklum_sandbox.languages.commands import expand_command
from maklum_sandbox.languages.definition import Language
from maklum_sandbox.languages.registry import LANGUAGES

__all__ = ["LANGUAGES", "Language", "expand_command"]
