import csv
from decimal import Decimal

import pytest

from maklum_arena.common.csv_files import unescape_formula, write_csv


def read_row(*cells):
    return next(csv.reader(write_csv([cells]).decode("utf-8-sig").splitlines(keepends=True)))


@pytest.mark.parametrize("text", ["=1+1", "+66", "-x", "@SUM(A1)", "\t=1", "'=1"])
def test_formula_is_escaped_reversibly(text):
    assert read_row(text) == [f"'{text}"]
    assert unescape_formula(f"'{text}") == text


def test_other_cells_are_unchanged():
    row = read_row("0670001", "'t Hooft", 'หนึ่ง, "ก"', -2, 0.1 + 0.2, Decimal("10.00"), None)

    assert row == ["0670001", "'t Hooft", 'หนึ่ง, "ก"', "-2", "0.3", "10", ""]
    assert list(map(unescape_formula, row)) == row
