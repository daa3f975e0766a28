"""Prints one dot at a time, with no newline."""

import sys

from maklum_engine import run


def choose(position):
    for _ in range(20_000_000):
        sys.stdout.write(".")
    return position.legal_pits()[0]


run(choose)
