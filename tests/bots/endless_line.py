"""Prints 100 MB with no newline."""

import sys

from maklum_engine import run


def choose(position):
    for _ in range(1600):
        sys.stdout.write("x" * 65536)
    return position.legal_pits()[0]


run(choose)
