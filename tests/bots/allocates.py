"""Allocates 600 MB."""

import time

from maklum_engine import run

buffers = []


def choose(position):
    buffers.extend(b"x" * (20 << 20) for _ in range(30))
    time.sleep(2)
    return position.legal_pits()[0]


run(choose)
