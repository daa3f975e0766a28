"""`maklum ask`: sends one `choose` request to a bot and prints its reply."""

import re
from dataclasses import replace
from typing import Annotated

import typer

from maklum_engine import Position, Ruleset, protocol
from maklum_engine.sowing import CUPS, HAND, SEEDS
from maklum_platform.cli import options
from maklum_platform.cli.terminal import UsageError, print_json, print_output, show_progress

_EXAMPLE_REQUEST = "choose south 7 7 7 7 7 7 7 0 7 7 7 7 7 7 7 0 turn 0 0 1000"
_REQUEST_PATTERN = re.compile(
    r"choose (south|north)( \d{1,2}){16} ((turn|both) 0 0|race [1-9]\d? ([1-9]|1[0-6])) \d{1,7}", re.ASCII
)


def probe_bot(
    bot: options.BotArgument,
    request: Annotated[
        list[str], typer.Argument(metavar="request", help="A choose line, as a replay or a diagnosis shows it.")
    ],
    rules: options.RulesOption = options.DEFAULT_RULES,
    sandbox_name: options.SandboxOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Send one position to a bot, and show its reply and its log."""
    from maklum_engine.referee import probe
    from maklum_platform.cli.local_bots import build_bots

    terms = options.parse_terms(rules, options.DEFAULT_CLOCK)
    position, ms_left = _parse_request(" ".join(request).split(), terms.rules)
    terms = replace(terms, clock=terms.clock._replace(bank_ms=max(ms_left, 1)))
    with build_bots(sandbox_name, bot) as (sandbox, (local_bot,)), show_progress(f"Asking {bot}"):
        reply = probe.query_position(local_bot.get_player_factory(sandbox), terms, list(position.state), position.seat)

    diagnosis = reply.diagnosis and reply.diagnosis.render()
    if as_json:
        print_json(
            {
                "pit": reply.pit,
                "comment": reply.comment,
                "log": reply.log,
                "ms": reply.elapsed_ms,
                "ending": reply.ending,
                "diagnosis": diagnosis,
            }
        )
    else:
        if reply.log.strip() and not (reply.diagnosis and reply.log.strip() in reply.diagnosis.log_tail):
            print_output(f"Log:\n{reply.log.strip('\n')}\n")
        comment = f": {reply.comment}" if reply.comment else "."
        print_output(
            diagnosis.rstrip() if diagnosis else f"{bot} chose pit {reply.pit} in {reply.elapsed_ms} ms{comment}"
        )
    if diagnosis:
        raise typer.Exit(1)


def _parse_request(tokens: list[str], rules: Ruleset) -> tuple[Position, int]:
    if not _REQUEST_PATTERN.fullmatch(" ".join(tokens)):
        raise UsageError(
            "Invalid request: expected a seat, 16 cups, the phase, the other hand and the time left, as in:\n"
            f'"{_EXAMPLE_REQUEST}"'
        )
    position, ms_left = protocol.parse_request(tokens, rules)
    if (seed_count := sum(position.state[:CUPS]) + position.state[HAND]) != SEEDS:
        raise UsageError(f"The position has {seed_count} seeds, but must have {SEEDS}.")
    if not position.legal_pits():
        raise UsageError("The bot's row, the first seven cups, is empty, so it has no legal pit.")
    if position.phase == "both" and not position.legal_pits(1 - position.seat):
        raise UsageError("The phase cannot be `both` when the opponent's row is empty.")
    return position, ms_left
