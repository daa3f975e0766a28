import pytest
from django import forms
from pytest_django.asserts import assertHTMLEqual

from maklum_arena.common.widgets import LongSelect


@pytest.mark.parametrize("value", [None, 1, '"><b>'])
def test_long_select_renders_like_select(value):
    choices = [("", ""), (1, "<script>"), ('"><b>', "ก & ข")]
    arguments = "entry", value, {"id": "id_entry", "required": True}

    assertHTMLEqual(LongSelect(choices=choices).render(*arguments), forms.Select(choices=choices).render(*arguments))
