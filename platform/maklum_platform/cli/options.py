"""The arguments and options that several commands share."""

from typing import Annotated

import typer

from maklum_engine.rules import RULESETS, Ruleset
from maklum_engine.terms import SEED_BITS, Clock, Starts, Terms, generate_seed
from maklum_platform.cli.terminal import UsageError
from maklum_sandbox.backend_names import SandboxName
from maklum_sandbox.languages import LANGUAGES

DEFAULT_RULES = str(Ruleset())
DEFAULT_CLOCK = str(Clock())
BOT_HELP = "A source file, a directory, an archive or house:NAME."

BotArgument = Annotated[str, typer.Argument(metavar="bot", help=BOT_HELP)]
RulesOption = Annotated[str, typer.Option("--rules", help=f"{', '.join(RULESETS)}, with any changes: sungka,race=0.")]
ClockOption = Annotated[str, typer.Option("--clock", help="Seconds per game + increment per choice.")]
SeedOption = Annotated[int | None, typer.Option("--seed", help="The random seed of the starts. Default: random.")]
SandboxOption = Annotated[
    SandboxName | None,
    typer.Option(
        "--sandbox",
        help="By default bubblewrap or Docker if one works, else none. With none, bots run with your privileges.",
    ),
]
JobsOption = Annotated[int | None, typer.Option("--jobs", min=1, help="Concurrent matches. Default: one per core.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


def parse_terms(
    rules: str, clock: str, pairs: int = 1, seed: int | None = None, starts: Starts = Starts.MIXED
) -> Terms:
    if seed is not None and not 0 <= seed < 2**SEED_BITS:
        raise UsageError(f"--seed must be an integer from 0 to {2**SEED_BITS - 1}, but is {seed}.")
    try:
        return Terms(
            Ruleset.parse(rules), Clock.parse(clock), pairs, starts, seed=generate_seed() if seed is None else seed
        )
    except ValueError as error:
        raise UsageError(str(error)) from None


def parse_language(name: str) -> str:
    if name not in LANGUAGES:
        raise UsageError(f"Unknown language {name!r}. Use one of {', '.join(LANGUAGES)}.")
    return name
