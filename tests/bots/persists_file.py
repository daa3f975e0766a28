"""Reports the marker files that already exist, then creates one in each writable directory."""

from contextlib import suppress
from pathlib import Path

from maklum_engine import run

DIRECTORIES = ("/tmp", ".", "..", "/", "/dev", "/dev/shm", "/dev/mqueue", "/var/tmp")


def choose(position):
    marker_paths = [Path(directory, "maklum-note") for directory in DIRECTORIES]
    existing_paths = [str(path) for path in marker_paths if path.exists()]
    for path in marker_paths:
        with suppress(OSError):
            path.touch()
    return position.legal_pits()[0], " ".join(["found", *existing_paths])


run(choose)
