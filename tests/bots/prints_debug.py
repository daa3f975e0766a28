"""Prints debug output on both streams, and adds a comment to each answer."""

import sys
from itertools import count

from maklum_engine import run

request_counter = count()


def choose(position):
    request_index = next(request_counter)
    print(f"sowing soon {request_index}")
    print(f"sow 0 คิด\0 {request_index}", file=sys.stderr)
    print("an open line", end="")
    return position.legal_pits()[0], f"comment {request_index} " + "x" * 20_000 * (request_index == 1)


run(choose)
