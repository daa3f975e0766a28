"""The ruleset field of the ladder and tournament forms."""

import pytest
from django.utils.html import escape

from maklum_arena.common.ruleset_field import get_ruleset_summaries
from maklum_arena.models import Ladder
from maklum_engine.rules import RULESETS
from tests.arena.factories import create_client, create_user

ADD_LADDER_PATH = "/admin/arena/ladder/add/"


@pytest.fixture
def staff_client(site):
    return create_client(create_user("admin", admin=True))


@pytest.mark.parametrize("path", [ADD_LADDER_PATH, "/tournaments/new/", "/rules/"])
def test_each_ruleset_has_a_summary_on_the_page(staff_client, path):
    html = staff_client.get(path).text

    for name in RULESETS:
        assert f"<code>{name}</code>: {escape(get_ruleset_summaries()[name])}" in html


@pytest.mark.parametrize(
    ("text", "expected"),
    [("championship", "championship"), (" Masters, race=0", "championship"), ("sungka,race=0", "sungka,race=0")],
)
def test_ladder_stores_canonical_spelling(staff_client, text, expected):
    staff_client.post(ADD_LADDER_PATH, {"name": "New", "slug": "new", "rules": text, "clock": "1+0", "is_open": "on"})

    assert Ladder.objects.get(slug="new").rules == expected


def test_unknown_ruleset_is_rejected_with_the_valid_names(staff_client):
    response = staff_client.post(ADD_LADDER_PATH, {"name": "New", "slug": "new", "rules": "chess", "clock": "1+0"})

    (error,) = response.context["adminform"].form.errors["rules"]
    assert "maklum, masters, sungka, championship" in error
