"""`maklum compare`: a sequential probability ratio test of a new bot against an old one."""

from typing import Annotated

import typer

from maklum_engine.rating.sprt import BATCH_PAIRS, GAIN_ELO, MAX_GAIN_ELO, evaluate_sprt
from maklum_engine.terms import Starts
from maklum_platform.cli import match_report, options
from maklum_platform.cli.terminal import print_json, print_output, show_progress


def compare_bots(
    new: Annotated[str, typer.Argument(metavar="new", help=options.BOT_HELP)],
    old: Annotated[str, typer.Argument(metavar="old", help=options.BOT_HELP)],
    gain_elo: Annotated[
        int, typer.Option("--elo", min=1, max=MAX_GAIN_ELO, help="The gain to test for. Half takes 4 times the pairs.")
    ] = GAIN_ELO,
    rules: options.RulesOption = options.DEFAULT_RULES,
    seed: options.SeedOption = None,
    clock: options.ClockOption = options.DEFAULT_CLOCK,
    sandbox_name: options.SandboxOption = None,
    job_count: options.JobsOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Test whether NEW is stronger than OLD, on all cores."""
    from maklum_platform.cli.local_bots import build_bots
    from maklum_platform.cli.match_pool import MatchPool

    terms = options.parse_terms(rules, clock, BATCH_PAIRS, seed, Starts.DRAWN)
    wins = draws = losses = 0
    forfeited_games = []
    sprt_result = evaluate_sprt(wins, draws, losses, gain_elo)
    with (
        build_bots(sandbox_name, new, old) as (sandbox, bots),
        MatchPool(sandbox.name, bots, terms, job_count, lambda count: [(0, 1)] * count) as pool,
        show_progress("Starting") as update_progress,
    ):
        for result in pool.poll_matches():
            if result:
                _, match = result
                points = match.get_pair_points()
                wins, draws, losses = (
                    wins + points.count(1),
                    draws + points.count(0.5),
                    losses + points.count(0),
                )
                forfeited_games += [game for game in match.games if game.offender is not None]
                sprt_result = evaluate_sprt(wins, draws, losses, gain_elo)
                if sprt_result.verdict:
                    break
            estimate = f", {sprt_result.elo:+.0f} ± {sprt_result.margin:.0f} Elo" if sprt_result.pairs else ""
            update_progress(sprt_result.progress, f"{pool.game_count} games{estimate}")

    if as_json:
        print_json(
            {
                "verdict": sprt_result.verdict,
                "sentence": str(sprt_result.describe_state(new, old)),
                "elo": round(sprt_result.elo, 1),
                "margin": round(sprt_result.margin, 1),
                "tested_elo": gain_elo,
                "pairs": sprt_result.pairs,
                "wins": wins,
                "draws": draws,
                "losses": losses,
                "forfeits": [sum(game.offender == game.get_seat(bot) for game in forfeited_games) for bot in (0, 1)],
                "seed": terms.seed,
            }
        )
    else:
        match_report.print_forfeits(forfeited_games, (new, old))
        print_output(str(sprt_result.describe_state(new, old)))
        print_output(f"Won {wins}, drew {draws} and lost {losses}, with --rules {terms.rules} --seed {terms.seed}")
