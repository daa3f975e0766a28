"""Prints 100 MB of lines on standard error."""

import sys

from maklum_engine import run


def choose(position):
    for _ in range(1600):
        sys.stderr.write(("x" * 63 + "\n") * 1024)
    return position.legal_pits()[0]


run(choose)
