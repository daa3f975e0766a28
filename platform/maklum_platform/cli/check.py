"""`maklum check`: the site's trials, played locally."""

from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from maklum_engine.diagnosis import Diagnosis
from maklum_engine.games import Match
from maklum_engine.referee.trial import TRIAL_OPPONENT, find_trial_failure, play_trial
from maklum_engine.terms import Terms
from maklum_platform.cli import match_report, options
from maklum_platform.cli.terminal import print_json, print_output, show_progress
from maklum_sandbox.backend_names import SandboxName

OPPONENT = f"house:{TRIAL_OPPONENT}"
DEFAULT_RULESETS = ("maklum", "masters")
"""The rulesets of a new site's ladders."""


class _Trial(NamedTuple):
    rules: str
    failure: Diagnosis | None
    match: Match | None
    """None if the build failed."""


def check_bot(
    bot: options.BotArgument,
    rules: Annotated[
        list[str] | None,
        typer.Option(
            "--rules", help=f"A ruleset to test; repeat it for several. By default {' and '.join(DEFAULT_RULESETS)}."
        ),
    ] = None,
    clock: options.ClockOption = options.DEFAULT_CLOCK,
    sandbox_option: options.SandboxOption = None,
    html_path: match_report.HtmlOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Run the trials that a site runs for each upload."""
    from maklum_platform.cli.local_sandbox import SANDBOX_LIMITS

    all_terms = [options.parse_terms(ruleset, clock) for ruleset in rules or DEFAULT_RULESETS]
    match_report.check_replay_path(html_path)
    sandbox_name, trials = _run_trials(bot, sandbox_option, all_terms)
    is_ready = any(not trial.failure for trial in trials)
    untested_limits = SANDBOX_LIMITS if sandbox_name == SandboxName.NONE else {}

    if as_json:
        results = [_serialize_trial(bot, trial) for trial in trials]
        deciding_result = next((result for result in results if result["status"] == "ready"), results[0])
        print_json(
            {
                **{key: deciding_result[key] for key in ("status", "diagnosis", "trial")},
                "trials": results,
                "sandbox": sandbox_name,
                "untested_limits": list(untested_limits),
            }
        )
    else:
        print_output(f"{bot} is ready." if is_ready else f"{bot} failed the trial.")
        _print_trials(trials)
        if untested_limits:
            print_output("A site also applies these limits, which were not tested without a sandbox:")
            print_output("\n".join(f"- {description}" for description in untested_limits.values()))
    if match := next((trial for trial in trials if trial.failure), trials[0]).match:
        match_report.save_replay(match, (bot, OPPONENT), html_path)
    if not is_ready:
        raise typer.Exit(1)


def _run_trials(bot: str, sandbox_name: str | None, all_terms: list[Terms]) -> tuple[str, list[_Trial]]:
    """Return the name of the sandbox that was used, and one trial for each of `all_terms`."""
    from maklum_platform.cli.local_bots import BuildError, build_bots
    from maklum_sandbox.intake import read_path

    if Path(bot).is_dir():
        read_path(Path(bot)).build_zip()  # Raises InputError if `submit` would exceed the upload size limit.
    trials = []
    try:
        with build_bots(sandbox_name, bot, OPPONENT) as (sandbox, (candidate, opponent)):
            for terms in all_terms:
                with show_progress(f"Playing the trial for {terms.rules}"):
                    match = play_trial(
                        candidate.get_player_factory(sandbox),
                        opponent.get_player_factory(sandbox),
                        terms.rules,
                        terms.clock,
                    )
                trials.append(_Trial(str(terms.rules), find_trial_failure(match), match))
    except BuildError as error:
        return error.sandbox_name, [_Trial(str(terms.rules), error.diagnosis, None) for terms in all_terms]
    return sandbox.name, trials


def _serialize_trial(bot: str, trial: _Trial) -> dict[str, object]:
    return {
        "rules": trial.rules,
        "status": "failed" if trial.failure else "ready",
        "diagnosis": trial.failure and trial.failure.render(),
        "trial": trial.match and match_report.serialize_match(trial.match, (bot, OPPONENT)),
    }


def _print_trials(trials: list[_Trial]) -> None:
    """Print a diagnosis once for all rulesets that failed for the same reason."""
    failures: dict[str, list[_Trial]] = {}
    for trial in trials:
        if trial.failure:
            failures.setdefault(str(trial.failure.reason), []).append(trial)
        elif trial.match:
            print_output(f"{trial.rules}: passed. {_describe_match(trial.match)}")
    for group in failures.values():
        assert group[0].failure
        print_output(f"{' and '.join(trial.rules for trial in group)}: failed.\n{group[0].failure.render().rstrip()}")


def _describe_match(match: Match) -> str:
    own_seeds, opponent_seeds = match.seeds
    max_choice_ms = max((ms for game in match.games for ms in game.times[game.get_seat(0)]), default=0)
    game_count = len(match.games)
    return (
        f"It stored {own_seeds} seeds to {OPPONENT}'s {opponent_seeds} in {game_count} games; "
        f"its slowest choice took {max_choice_ms} ms."
    )
