"""Creates 5,000 empty files, which use no file space but do use memory."""

import time
from pathlib import Path

from maklum_engine import run


def choose(position):
    for number in range(5000):
        Path(f"/tmp/empty-{number}").touch()
    time.sleep(1)
    return position.legal_pits()[0]


run(choose)
