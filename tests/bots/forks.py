"""Starts 20 processes."""

import os
import time

from maklum_engine import run


def choose(position):
    for _ in range(20):
        if not os.fork():
            time.sleep(1)
            os._exit(0)
    return position.legal_pits()[0]


run(choose)
