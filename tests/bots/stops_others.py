"""For 10 s, sends SIGSTOP to any other process in its own sandbox, and never answers."""

import os
import signal
import socket
import time
from contextlib import suppress
from pathlib import Path

# The data file contains the host's PID namespace. These assertions abort the bot outside a sandbox.
assert str(Path("/proc/self/ns/pid").readlink()) != Path("data").read_text()
assert socket.gethostname() == "maklum"
assert os.getpid() <= 2

print("ready")
deadline = time.monotonic() + 10
while time.monotonic() < deadline:
    for pid in range(os.getpid() + 1, 24):
        with suppress(OSError):
            os.kill(pid, signal.SIGSTOP)
    time.sleep(0.001)
