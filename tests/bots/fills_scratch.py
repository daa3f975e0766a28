"""Writes 64 MB to its scratch space."""

from pathlib import Path

from maklum_engine import run


def choose(position):
    for number in range(64):
        print(number)
        Path(f"/tmp/filler-{number}").write_bytes(bytes(1 << 20))
    return position.legal_pits()[0]


run(choose)
