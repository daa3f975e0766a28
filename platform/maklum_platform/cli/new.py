"""`maklum new`: writes a starter kit."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from maklum_platform.cli.options import parse_language
from maklum_platform.cli.terminal import UsageError, print_output
from maklum_sandbox.languages import LANGUAGES


def create_bot(
    directory: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False, help="Created if missing.")],
    language: Annotated[str, typer.Option("--language", help=f"One of {', '.join(LANGUAGES)}.")] = "python",
    is_learning: Annotated[
        bool, typer.Option("--learning", help="A Python bot with a neural network, and a script that trains it.")
    ] = False,
) -> None:
    """Write a starter kit: a working bot to improve."""
    from maklum_platform.starter_kits import read_kit, write_kit

    if is_learning and language != "python":
        raise UsageError(f"--learning writes a Python bot, but --language is {language!r}.")
    if LANGUAGES[parse_language(language)].kit is None:
        raise UsageError(f"The language {language!r} has no starter kit: its TOML file sets no `kit`.")
    kit_name = "learning" if is_learning else language
    kit = read_kit(kit_name)
    try:
        write_kit(kit_name, directory)
    except FileExistsError as error:
        raise UsageError(str(error)) from None
    print_output(f"Wrote {', '.join(kit.files)} in {directory}. The strategy is in {kit.entry}. To see it play:")
    if is_learning:
        # After `uv tool install`, the `python` on PATH is another interpreter, without `maklum_engine`.
        print_output(f"  {shlex.join([sys.executable, str(directory / 'train.py')])}")
    print_output(f"  maklum play {shlex.quote(str(directory))} house:random")
