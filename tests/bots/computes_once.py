"""Uses 0.4 s of CPU time on its first choice, then sleeps for 0.1 s."""

import time

from maklum_engine import run

cpu_durations = [0.4]


def choose(position):
    if cpu_durations:
        deadline = time.process_time() + cpu_durations.pop()
        while time.process_time() < deadline:
            pass
        time.sleep(0.1)
    return position.legal_pits()[0]


run(choose)
