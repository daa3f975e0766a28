"""Closes standard output, then sleeps for 20 s."""

import os
import time

from maklum_engine import run


def choose(position):
    os.close(1)
    time.sleep(20)
    return position.legal_pits()[0]


run(choose)
