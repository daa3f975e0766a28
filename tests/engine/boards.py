"""Parses board diagrams in the layout of the rules page.

North's pits run from 1 to 7 along the top and South's from 7 to 1 along the bottom, so opposite pits share a column.
South's store is on the left and North's on the right. A dot is an empty cup.
"""

from maklum_engine import notation
from maklum_engine.rules import Ruleset
from maklum_engine.sowing import SOUTH


def parse_board(diagram, chooser=SOUTH, hand=0, hand_at=0):
    north, (south_store, north_store), south = (
        [0 if cup == "." else int(cup) for cup in line.split()] for line in diagram.strip().splitlines()
    )
    assert len(north) == len(south) == 7
    return [*reversed(south), south_store, *north, north_store, chooser, hand, hand_at]


def apply_choices(state, choices, rules="maklum"):
    state = state.copy()
    for choice in choices.split():
        notation.play_choice(state, Ruleset.parse(rules).switches, choice)
    return state
