"""Busy-loops for 10 s of CPU time, exceeding its clock."""

import time

from maklum_engine import run


def choose(position):
    while time.process_time() < 10:
        pass
    return position.legal_pits()[0]


run(choose)
