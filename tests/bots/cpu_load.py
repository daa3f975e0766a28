"""Busy-loops for the number of seconds read from standard input, at most 15."""

import time

deadline = min(float(input()), 15) + time.monotonic()
while time.monotonic() < deadline:
    pass
