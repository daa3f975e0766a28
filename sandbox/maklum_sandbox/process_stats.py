"""Reads another Linux process's CPU time, scheduling delay and state."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def is_output_closed(pid: int) -> bool:
    """Whether `pid` has closed its stdout. False if permission to inspect it is denied."""
    try:
        Path(f"/proc/{pid}/fd/1").lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def has_exited(pid: int) -> bool:
    """Whether `pid` no longer exists, or has only one thread, which has released its memory."""
    try:
        status = Path(f"/proc/{pid}/status").read_bytes()
    except FileNotFoundError, ProcessLookupError:
        return True
    return b"\nThreads:\t1\n" in status and b"\nVmSize:" not in status


def read_thread_files(pid: int, filename: str) -> Iterator[tuple[str, bytes]]:
    """Yield each thread id of `pid` with the content of its /proc file `filename`. Skip threads that exit."""
    with suppress(OSError):
        for thread_id in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
            with suppress(OSError), open(f"/proc/{pid}/task/{thread_id}/{filename}", "rb", 0) as file:  # noqa: PTH123
                yield thread_id, file.read()


def list_descendants(pid: int) -> Iterator[int]:
    """Yield the descendants of `pid`, parents before their children."""
    for _, children in read_thread_files(pid, "children"):
        for child in map(int, children.split()):
            yield child
            yield from list_descendants(child)


def read_schedstats(pid: int) -> dict[str, tuple[int, int]]:
    """Return each thread's CPU time and scheduling delay, in nanoseconds, by thread id."""
    rows = ((thread_id, text.split()) for thread_id, text in read_thread_files(pid, "schedstat"))
    return {thread_id: (int(row[0]), int(row[1])) for thread_id, row in rows if row}


class ProcessMeter:
    def __init__(self, pid: int) -> None:
        self.pid = pid
        self._clock_id = ~pid << 3 | 2  # The result of clock_getcpuclockid(3), which some Pythons lack.
        self._cpu_ns = self._baseline_cpu_ns = 0
        self._baseline_samples: dict[str, tuple[int, int]] = {}

    def read_cpu_ns(self) -> int:
        try:  # noqa: SIM105
            self._cpu_ns = time.clock_gettime_ns(self._clock_id)
        except OSError:
            pass  # The process has exited, so its clock no longer exists.
        return self._cpu_ns

    def reset_delay(self) -> None:
        self._baseline_cpu_ns = self.read_cpu_ns()
        self._baseline_samples = read_schedstats(self.pid)

    def read_delay_ns(self) -> int:
        """Return the longest scheduling delay of any thread since `reset_delay`.

        The CPU time of the bot's other threads is subtracted, because they may have caused the delay.
        """
        samples = read_schedstats(self.pid)
        total_cpu = self.read_cpu_ns() - self._baseline_cpu_ns
        max_delay = 0
        for thread_id, (cpu, delay) in samples.items():
            baseline_cpu, baseline_delay = self._baseline_samples.get(thread_id, (0, 0))
            max_delay = max(max_delay, delay - baseline_delay - (total_cpu - (cpu - baseline_cpu)))
        return max_delay

    def is_runnable(self) -> bool:
        """Whether any thread is in state R or D. Disk wait counts, as a bot reads only its files and toolchain."""
        states = (stat.rpartition(b") ")[2][:1] for _, stat in read_thread_files(self.pid, "stat"))
        return any(state in (b"R", b"D") for state in states)
