"""Chooses the first legal pit and violates no limit."""

from maklum_engine import run


def choose(position):
    return position.legal_pits()[0]


run(choose)
