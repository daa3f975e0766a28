"""`maklum play`: one local match."""

from itertools import count
from typing import Annotated

import typer

from maklum_engine.referee.match import play_match
from maklum_platform.cli import match_report, options
from maklum_platform.cli.terminal import print_json, show_progress


def play_bots(
    bot_a: Annotated[str, typer.Argument(metavar="a", help=options.BOT_HELP)],
    bot_b: Annotated[str, typer.Argument(metavar="b", help=options.BOT_HELP)],
    pair_count: Annotated[
        int, typer.Option("--pairs", help="A pair is two games from one start, with seats swapped.")
    ] = 8,
    rules: options.RulesOption = options.DEFAULT_RULES,
    seed: options.SeedOption = None,
    clock: options.ClockOption = options.DEFAULT_CLOCK,
    sandbox_name: options.SandboxOption = None,
    html_path: match_report.HtmlOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Play a match between two bots."""
    from maklum_platform.cli.local_bots import build_bots

    terms = options.parse_terms(rules, clock, pair_count, seed)
    match_report.check_replay_path(html_path)
    game_counter = count(1)
    label = f"{bot_a} against {bot_b}"
    with build_bots(sandbox_name, bot_a, bot_b) as (sandbox, (first, second)), show_progress(label) as update_progress:
        match = play_match(
            first.get_player_factory(sandbox),
            second.get_player_factory(sandbox),
            terms,
            lambda _: update_progress(next(game_counter) / (2 * pair_count), label),
        )
    if as_json:
        print_json(match_report.serialize_match(match, (bot_a, bot_b)))
    else:
        match_report.print_match(match, (bot_a, bot_b))
    match_report.save_replay(match, (bot_a, bot_b), html_path)
