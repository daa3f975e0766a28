"""`maklum league`: rates local bots against each other, as a site's ladder would."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from maklum_engine.rating.matchmaker import MATCH_PAIRS, MAX_PAIRS
from maklum_engine.terms import Starts, Terms
from maklum_platform.cli import options
from maklum_platform.cli.terminal import CommandError, UsageError, print_error, show_progress
from maklum_sandbox.languages import LANGUAGES

_ARCHIVE_SUFFIXES = ".zip", ".tar.gz", ".tgz", ".tar"
_IGNORED_DIRECTORY_NAMES = "__pycache__", "__MACOSX", "node_modules"


def rate_bots(
    arguments: Annotated[
        list[str], typer.Argument(metavar="BOT...", help=f"{options.BOT_HELP} A single directory: each bot in it.")
    ],
    rules: options.RulesOption = options.DEFAULT_RULES,
    seed: options.SeedOption = None,
    clock: options.ClockOption = options.DEFAULT_CLOCK,
    max_pairs: Annotated[
        int, typer.Option("--max-pairs", min=1, max=MAX_PAIRS, help="A bot needs no more matches after this many.")
    ] = MAX_PAIRS,
    sandbox_name: options.SandboxOption = None,
    job_count: options.JobsOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Rate bots against each other, on all cores."""
    terms = options.parse_terms(rules, clock, MATCH_PAIRS, seed, Starts.DRAWN)
    names = _list_bots(Path(arguments[0])) if len(arguments) == 1 else arguments
    _run_league(names, terms, max_pairs, sandbox_name, job_count, as_json)


def _run_league(
    names: Sequence[str], terms: Terms, max_pairs: int, sandbox_name: str | None, job_count: int | None, as_json: bool
) -> None:
    from maklum_engine.house.roster import ANCHOR
    from maklum_engine.rating.league import League
    from maklum_platform.cli.league_report import LeagueReport
    from maklum_platform.cli.local_bots import HOUSE_PREFIX, build_bots
    from maklum_platform.cli.match_pool import MatchPool

    errors: dict[str, str] = {}

    def report_failure(name: str, error: Exception) -> None:
        errors[name] = str(error)
        print_error(f"Skipping {name}: {error}".rstrip())

    with build_bots(sandbox_name, *names, on_failure=report_failure) as (sandbox, bots):
        if len(bots) < 2:
            raise CommandError(f"A league needs at least 2 bots, but {len(bots)} of {len(names)} could be built.")
        labels = _number_duplicates([bot.name for bot in bots])
        anchor = labels.index(HOUSE_PREFIX + ANCHOR) if HOUSE_PREFIX + ANCHOR in labels else None
        league = League(len(bots), anchor, terms.seed, max_pairs)
        report = LeagueReport(labels, anchor, terms, errors)
        try:
            with (
                MatchPool(sandbox.name, bots, terms, job_count, league.schedule_matches) as pool,
                show_progress("Starting") as update_progress,
            ):
                for result in pool.poll_matches():
                    if result:
                        league.record_match(*result)
                        report.record_diagnoses(*result)
                    update_progress(league.progress, f"{pool.game_count} games; Ctrl-C prints the table so far")
        except KeyboardInterrupt:
            report.print_standings(league.compute_standings(), "interrupted", as_json)
            raise
        report.print_standings(league.compute_standings(), "finished", as_json)


def _list_bots(directory: Path) -> list[str]:
    """The paths of the subdirectories, source files and archives in `directory`."""
    from maklum_sandbox.intake.exclusions import is_skipped_directory

    if not directory.is_dir():
        raise UsageError(f"A league needs at least 2 bots or a directory of them, but {directory} is no directory.")
    suffixes = (*_ARCHIVE_SUFFIXES, *LANGUAGES.index_by_suffix())

    def is_bot(path: Path) -> bool:
        if path.is_dir():
            return path.name not in _IGNORED_DIRECTORY_NAMES and not is_skipped_directory(path)
        return path.name.lower().endswith(suffixes)

    names = [str(path) for path in sorted(directory.iterdir()) if not path.name.startswith(".") and is_bot(path)]
    if len(names) < 2:
        raise UsageError(f"A league needs at least 2 bots, but the directory {directory} contains {len(names)}.")
    return names


def _number_duplicates(names: Sequence[str]) -> list[str]:
    """Append ` (2)`, ` (3)` and so on to the repetitions of a name."""
    labels: list[str] = []
    counts: Counter[str] = Counter()
    for name in names:
        counts[name] += 1
        while counts[name] > 1 and f"{name} ({counts[name]})" in names:
            counts[name] += 1
        labels.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return labels
