"""Uses 2 s of CPU time at startup, then sleeps once for 80 ms, like a JVM."""

import time

from maklum_engine import run

delays = [0.08]
while time.process_time() < 2:
    pass


def choose(position):
    time.sleep(delays.pop() if delays else 0)
    return position.legal_pits()[0]


run(choose)
