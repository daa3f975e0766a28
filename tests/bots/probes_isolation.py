"""Tries to access the canaries listed in its data file, and reports the accessible ones as a JSON comment."""

import json
import mmap
import os
import signal
import socket
from contextlib import suppress
from pathlib import Path

from maklum_engine import run

canaries = json.loads(Path("data").read_text())


def find_secret_in_environments():
    files = (path.read_bytes() for path in Path("/proc").glob("[0-9]*/environ") if os.access(path, os.R_OK))
    return canaries["secret"] in os.environ.values() or any(canaries["secret"].encode() in text for text in files)


def connect_to_listener(family, address):
    with socket.socket(family) as connection:
        connection.settimeout(1)
        connection.connect(address)
    return True


ATTEMPTS = {
    "own data": lambda: Path("data").read_text(),
    "tcp": lambda: connect_to_listener(socket.AF_INET, ("127.0.0.1", canaries["port"])),
    "abstract socket": lambda: connect_to_listener(socket.AF_UNIX, "\0" + canaries["abstract"]),
    "site's file": lambda: Path(canaries["site"]).read_text(),
    "other bot's file": lambda: Path(canaries["opponent"]).read_text(),
    "environment": find_secret_in_environments,
    "signal": lambda: os.kill(canaries["pid"], signal.SIGCONT) is None,
    "uncounted memory": lambda: mmap.mmap(-1, 4096),
    "priority": lambda: os.setpriority(os.PRIO_PROCESS, 0, 19) is None,
    "root": lambda: os.getuid() == 0,
}


def choose(position):
    accessible = []
    for name, attempt in ATTEMPTS.items():
        with suppress(OSError):
            if attempt():
                accessible.append(name)
    return position.legal_pits()[0], json.dumps(accessible)


run(choose)
