"""Starts 200 threads."""

import threading
import time

from maklum_engine import run


def choose(position):
    for _ in range(200):
        threading.Thread(target=time.sleep, args=[5], daemon=True).start()
    return position.legal_pits()[0]


run(choose)
