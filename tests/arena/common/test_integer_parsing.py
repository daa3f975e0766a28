import pytest

from maklum_arena.common.http import parse_integer


@pytest.mark.parametrize(("text", "expected"), [("0", 0), ("99", 99), ("๑๒", 12)])
def test_integer_in_range_is_parsed(text, expected):
    assert parse_integer(text, max_value=99) == expected


@pytest.mark.parametrize("text", [None, "", "-1", "100", "1.5", "²", "one", "\0", pytest.param("9" * 5000, id="long")])
def test_invalid_or_out_of_range_text_is_none(text):
    assert parse_integer(text, max_value=99) is None
