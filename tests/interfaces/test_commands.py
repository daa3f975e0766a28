"""The names, arguments, options and defaults of the commands."""

import json
from enum import EnumType
from typing import Literal, get_args, get_origin

from typer.main import get_command

from maklum_platform.cli.main import app
from tests.interfaces.comparison import assert_matches_snapshot


def format_type(parameter):
    """An enum is listed by its values, so that its class name is not part of the snapshot."""
    annotation = parameter.type_descriptor.annotation
    if isinstance(annotation, EnumType):
        return "|".join(member.value for member in annotation)
    return "|".join(get_args(annotation)) if get_origin(annotation) is Literal else parameter.bare_type()


def format_parameter(parameter):
    is_option = parameter.param_type_name == "option"
    parts = [*parameter.opts, *parameter.secondary_opts] if is_option else [parameter.metavar or parameter.name]
    parts.append(format_type(parameter))
    if parameter.multiple or parameter.nargs == -1:
        parts.append("repeatable")
    parts.append("required" if parameter.required else f"default={json.dumps(parameter.default)}")
    return " ".join(parts)


def test_commands_match_snapshot():
    lines = []
    for name, command in sorted(get_command(app).commands.items()):
        lines += [f"maklum {name}", *(f"  {format_parameter(parameter)}" for parameter in command.params)]

    assert_matches_snapshot("commands", lines)
