"""Raises on its third request."""

from itertools import count

from maklum_engine import run

request_counter = count()


def choose(position):
    if next(request_counter) == 2:
        raise ValueError("out of ideas")
    return position.legal_pits()[0]


run(choose)
