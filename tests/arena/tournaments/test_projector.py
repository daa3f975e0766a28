"""The projector's pages between games: the labelled bracket, the standings and the entrants."""

import html
import re

import pytest

from maklum_arena.tournaments.services.visibility import reveal_results
from maklum_engine.tournament.state import Format
from tests.arena.tournaments.factories import load_snapshot, start_test_tournament
from tests.arena.tournaments.results import finish_round, finish_tournament

PROJECTOR = "/tournaments/final/projector/"


def get_projector_text(client):
    return html.unescape(client.get(PROJECTOR).text)


def test_double_knockout_has_a_labelled_bracket(staff, client):
    tournament = start_test_tournament(staff, "double-knockout", 8)
    finish_round(tournament)
    text = get_projector_text(client)
    for label in "Winners' side", "Quarter-finals", "Winners' final", "Losers' side", "Losers' final", "Grand final":
        assert label in text
    assert text.count("data-page") == 1


@pytest.mark.parametrize("format", Format)
def test_pages_include_every_entrant_in_every_round(staff, client, format):
    tournament = start_test_tournament(staff, format, 19 if format.is_knockout else 27, hidden=True)
    owners = {competitor.owner for competitor in load_snapshot(tournament).competitors}
    for round_number in range(1, 6 if format.is_knockout else 2):
        assert set(re.findall(r"user\d+", get_projector_text(client))) == owners
        finish_round(tournament)
        reveal_results(staff, tournament, round_number)
    text = get_projector_text(client)
    assert set(re.findall(r"user\d+", text)) == owners
    assert text.count("data-page") > 1


@pytest.mark.parametrize("has_second_final", [False, True])
def test_second_final_appears_only_after_the_first_is_revealed(staff, client, has_second_final):
    tournament = start_test_tournament(staff, "double-knockout", 2, hidden=True)
    finish_round(tournament)
    finish_tournament(tournament, max if has_second_final else min)
    reveal_results(staff, tournament, 1)
    assert "Second final" not in get_projector_text(client)
    reveal_results(staff, tournament, 2)
    assert ("Second final" in get_projector_text(client)) == has_second_final
