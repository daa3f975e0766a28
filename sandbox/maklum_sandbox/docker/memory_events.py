"""Reads a container's cgroup v2 `memory.events`, which separates a host OOM kill from one at the container's limit.

On cgroup v2 the engine sets `OOMKilled` for both. On v1 it sets it only at the limit, so nothing is read.
"""

import os
import select
import threading
from contextlib import suppress
from pathlib import Path

_POLL_INTERVAL_MS = 100


def find_events_files(pid: int) -> list[Path]:
    """Return the paths at which the `memory.events` of `pid` may be readable, depending on this process's rights."""
    paths = [Path(f"/proc/{pid}/root/sys/fs/cgroup/memory.events")]
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/cgroup").read_text().splitlines():
            if line.startswith("0::/") and "/.." not in line:
                paths.insert(0, Path("/sys/fs/cgroup", line.removeprefix("0::/"), "memory.events"))
    return paths


class MemoryEvents:
    """The cgroup is removed when the container exits, so a thread reads the counters at each change."""

    def __init__(self, paths: list[Path]) -> None:
        self._counters: dict[str, int] = {}
        self._closed = threading.Event()
        for path in paths:
            with suppress(OSError):
                threading.Thread(target=self._poll_counters, args=[os.open(path, os.O_RDONLY)], daemon=True).start()
                break

    @property
    def reached_limit(self) -> bool:
        return self._counters.get("oom", 0) > 0

    @property
    def killed_by_host(self) -> bool:
        """`oom` is incremented before `oom_kill` when the cause is the container's own limit."""
        return self._counters.get("oom_kill", 0) > 0 and not self.reached_limit

    def close(self) -> None:
        self._closed.set()

    def _poll_counters(self, descriptor: int) -> None:
        poller = select.poll()
        poller.register(descriptor, select.POLLPRI)
        with suppress(OSError):  # ENODEV once the cgroup is removed.
            while not self._closed.is_set():
                rows = map(str.split, os.pread(descriptor, 4096, 0).decode().splitlines())
                self._counters = {name: int(count) for name, count in rows}
                poller.poll(_POLL_INTERVAL_MS)
        os.close(descriptor)
