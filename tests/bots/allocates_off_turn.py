"""Answers immediately, and allocates 600 MB during the opponent's turn."""

import threading

from maklum_engine import run

buffers = []
allocation_timer = threading.Timer(0.05, lambda: buffers.extend(b"x" * (20 << 20) for _ in range(30)))


def choose(position):
    if not allocation_timer.ident:
        allocation_timer.start()
    return position.legal_pits()[0]


run(choose)
