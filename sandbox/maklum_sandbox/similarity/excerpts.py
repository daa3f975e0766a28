"""Renders matching regions side by side as HTML, for the site and the offline report."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from textwrap import dedent

from maklum_sandbox.similarity.code_files import Code
from maklum_sandbox.similarity.regions import Region, Span

MAX_EXCERPT_CHARACTERS = 20_000
MAX_EXCERPT_LINES = 500
_MAX_CONTEXT_CHARACTERS = 200
"""An excerpt is extended to whole lines only within this distance, because a minified file is one line."""
_CONTROL_CHARACTER_PATTERN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
"""Includes the bidirectional overrides, which would display code in another order than it runs."""


def render_regions(regions: Iterable[Region], codes: Sequence[Code], labels: Sequence[str]) -> str:
    """`codes` and `labels` are those of the two submissions. A submission without files is omitted."""
    rows = (
        "".join(
            _render_span(label, code, span)
            for label, code, span in zip(labels, codes, region.spans, strict=True)
            if code.files
        )
        for region in regions
    )
    return "".join(f'<div class="region">{row}</div>\n' for row in rows if row)


def escape_text(text: str) -> str:
    return escape(_CONTROL_CHARACTER_PATTERN.sub(lambda match: ascii(match[0])[1:-1], text))


def _render_span(label: str, code: Code, span: Span) -> str:
    text = code.files.get(span.file_path, "")
    prefix = text[max(0, span.start_offset - _MAX_CONTEXT_CHARACTERS) : span.start_offset].rpartition("\n")[2]
    suffix = text[span.end_offset : span.end_offset + _MAX_CONTEXT_CHARACTERS].partition("\n")[0]
    excerpt = prefix + text[span.start_offset : span.end_offset] + suffix
    lines = dedent(excerpt[:MAX_EXCERPT_CHARACTERS]).split("\n")
    if len(excerpt) > MAX_EXCERPT_CHARACTERS or len(lines) > MAX_EXCERPT_LINES:
        lines[MAX_EXCERPT_LINES:] = ["…"]
    name = label if label.rpartition("/")[2] == span.file_path else f"{label}: {span.file_path}"
    caption = escape_text(f"{name}:{span.first_line}–{span.last_line}")
    items = escape_text("\n".join(lines)).replace("\n", "</li><li>")
    return f'<figure><figcaption>{caption}</figcaption><ol start="{span.first_line}"><li>{items}</li></ol></figure>'
