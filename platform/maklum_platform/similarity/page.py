"""Renders a similarity report as one HTML page that has no scripts and loads nothing."""

from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from maklum_platform.similarity.report import Report
from maklum_sandbox.intake import read_path
from maklum_sandbox.similarity import Code, Pair, read_code
from maklum_sandbox.similarity.excerpts import escape_text, render_regions

_STYLESHEET = files("maklum_sandbox.similarity") / "static/matching-code.css"
_PAGE_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Matching code</title>
<style>
:root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
body { max-width: 100rem; margin: auto; padding: 0 0.75rem 2rem; }
details { border-top: 1px solid #8888; }
summary { padding: 0.6rem 0; cursor: pointer; }
summary b { display: inline-block; min-width: 3em; }
"""


def render_page(report: Report, limit: int) -> str:
    """Show the first `limit` pairs of `report`. Their submissions are read again."""

    @lru_cache(maxsize=2)
    def read_submission(path: Path) -> Code:
        return read_code(read_path(path))

    def render_pair(rank: int, pair: Pair) -> str:
        codes = [read_submission(report.paths[index]) for index in pair.indexes]
        labels = report.get_pair_paths(pair)
        return (
            f"<details{' open' if rank == 0 else ''}><summary><b>{pair.score:.0%}</b> "
            f"{' and '.join(map(escape_text, labels))} "
            f"<small>({pair.shared_count} shared fingerprints)</small></summary>\n"
            + render_regions(report.find_regions(pair), codes, labels)
            + "</details>\n"
        )

    paragraphs = [
        report.format_summary(limit),
        "Names, literals, comments and formatting are ignored. Starter code and code common to the class are not "
        "scored, but can appear inside a region.",
        *report.list_warnings(),
    ]
    return (
        f"{_PAGE_HEAD}{_STYLESHEET.read_text(encoding='utf-8')}</style>\n<h1>Matching code</h1>\n"
        + "".join(f"<p>{escape_text(paragraph)}</p>\n" for paragraph in paragraphs)
        + "".join(render_pair(rank, pair) for rank, pair in enumerate(report.comparison.pairs[:limit]))
    )
