"""`maklum similarity`: ranks pairs of submissions by their matching code."""

from pathlib import Path
from typing import Annotated

import typer

from maklum_platform.cli import options
from maklum_platform.cli.terminal import UsageError, print_error, print_json, print_output, print_table, show_progress


def rank_similar_submissions(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", readable=False, help="One submission each: a file, directory or archive."),
    ],
    starter_paths: Annotated[
        list[Path] | None,
        typer.Option("--starter", metavar="PATH", help="Code to exclude in addition to the starter kits. Repeatable."),
    ] = None,
    html_path: Annotated[
        Path | None,
        typer.Option("--html", metavar="FILE", dir_okay=False, help="Save the matching code side by side as one page."),
    ] = None,
    limit: Annotated[int, typer.Option("--limit", min=1, help="The number of pairs in the table and the page.")] = 50,
    as_json: options.JsonOption = False,
) -> None:
    """Rank pairs of submissions by their matching code."""
    from maklum_platform.similarity.page import render_page
    from maklum_platform.similarity.report import build_report

    paths = list({path.resolve(): path for path in paths}.values())
    if len(paths) < 2:
        raise UsageError("Expected at least two different paths, one for each submission, such as submissions/*.")
    if html_path and not html_path.parent.is_dir():
        raise UsageError(f"Invalid --html {html_path}: there is no directory {html_path.parent}.")
    with show_progress("Comparing") as update_progress:
        report = build_report(paths, starter_paths or [], update_progress)
    for warning in report.list_warnings():
        print_error(warning)
    if len(report.paths) < 2:
        raise UsageError(f"Expected at least two readable submissions, but found {len(report.paths)}.")

    if as_json:
        print_json(report.to_json())
    else:
        if pairs := report.comparison.pairs[:limit]:
            rows = [(f"{pair.score:.0%}", pair.shared_count, *report.get_pair_paths(pair)) for pair in pairs]
            print_table([("Score", "Shared", "First", "Second"), *rows], right_aligned=(0, 1))
        print_output(report.format_summary(limit))
    if html_path:
        html_path.write_text(render_page(report, limit), encoding="utf-8", errors="replace")
        print_error(f"Saved the matching code: {html_path.resolve().as_uri()}")
