"""Measures a sandbox's memory usage through /proc, because a cgroup would require privileges."""

import re
from pathlib import Path

from maklum_sandbox.process_stats import read_thread_files

# File-backed pages are excluded: the host can evict them, and a large runtime would count against its bots.
_MEMORY_FIELDS = re.compile(rb"^(?:RssAnon|VmPTE|VmSwap):\s+(\d+)", re.MULTILINE)
_SOCKET_BUFFER_KB = 256
"""A little over the default send buffer, which sandboxed code cannot enlarge."""


def read_socket_memory_kb(pid: int) -> int:
    """Return the most kernel memory that the sockets in the network namespace of `pid` can hold."""
    try:
        match = re.match(rb"sockets: used (\d+)", Path(f"/proc/{pid}/net/sockstat").read_bytes())
    except OSError:
        return 0
    return int(match[1]) * _SOCKET_BUFFER_KB if match else 0


def read_memory_kb(pid: int) -> int | None:
    """Return the memory usage of `pid`, or None if no thread reports any.

    Threads share their memory, but the main thread reports none after it exits.
    """
    for _, status in read_thread_files(pid, "status"):
        if sizes_kb := _MEMORY_FIELDS.findall(status):
            return sum(map(int, sizes_kb))
    return None
