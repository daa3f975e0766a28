"""Runs 40 threads: within its own limit, but over a limit shared with a second bot."""

import threading
import time

from maklum_engine import run

for _ in range(40):
    threading.Thread(target=time.sleep, args=[60], daemon=True).start()


def choose(position):
    return position.legal_pits()[0]


run(choose)
