"""Sleeps on its turn."""

import time

from maklum_engine import run


def choose(position):
    time.sleep(20)
    return position.legal_pits()[0]


run(choose)
