"""Prints 1 MB on standard error before each answer."""

import sys

from maklum_engine import run


def choose(position):
    sys.stderr.write("first" + ("x" * 1023 + "\n") * 1024 + "last")
    return position.legal_pits()[0]


run(choose)
