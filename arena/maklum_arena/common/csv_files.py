"""Writes CSV files that a spreadsheet opens as UTF-8, without evaluating any cell as a formula."""

import csv
import io
from collections.abc import Iterable
from decimal import Decimal

from django.http import HttpResponse

from maklum_arena.common.http import build_attachment_headers

type Cell = str | int | float | Decimal | None

_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")


def write_csv(rows: Iterable[Iterable[Cell]]) -> bytes:
    """None is an empty cell. Pass a number as a number, or a negative one is escaped like any other text."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(_format_cell, row) for row in rows)
    # Excel reads a file as UTF-8 only if it starts with a byte order mark.
    return buffer.getvalue().encode("utf-8-sig")


def build_csv_response(rows: Iterable[Iterable[Cell]], filename: str) -> HttpResponse:
    return HttpResponse(write_csv(rows), "text/csv; charset=utf-8", headers=build_attachment_headers(filename))


def unescape_formula(text: str) -> str:
    """Return the text of a cell as it was before `write_csv` escaped it."""
    return text.removeprefix("'") if _needs_escaping(text) else text


def _needs_escaping(text: str) -> bool:
    # Text that already looks escaped is escaped again, so that `unescape_formula` is an exact inverse.
    return text.lstrip("'").startswith(_FORMULA_PREFIXES)


def _format_cell(cell: Cell) -> Cell:
    if isinstance(cell, str) and _needs_escaping(cell):
        return f"'{cell}"
    return f"{float(cell):.10g}" if isinstance(cell, float | Decimal) else cell
