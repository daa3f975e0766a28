"""Answers immediately, but uses CPU time on a thread during the opponent's turn."""

import threading
import time

from maklum_engine import run


def consume_cpu():
    time.sleep(0.02)
    while time.process_time() < 5:
        pass


cpu_thread = threading.Thread(target=consume_cpu, daemon=True)


def choose(position):
    if not cpu_thread.ident:
        cpu_thread.start()
    return position.legal_pits()[0]


run(choose)
