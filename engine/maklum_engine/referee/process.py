"""The `Process` and `Meter` protocols, implemented by each sandbox backend."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

type OnLog = Callable[[bytes], object]


class ExitStatus(NamedTuple):
    status: int | None
    """The exit status in shell convention: 128 plus the number of a fatal signal. None while the process runs."""
    out_of_memory: bool = False
    too_many_files: bool = False
    """Whether scratch files caused `out_of_memory`."""


class Meter(Protocol):
    """The kernel's scheduler statistics for a process."""

    def read_cpu_ns(self) -> int:
        """Return the total CPU time of all threads."""

    def reset_delay(self) -> None:
        """Reset the value of `read_delay_ns` to zero."""

    def read_delay_ns(self) -> int:
        """Return the time spent waiting in the run queue since `reset_delay`."""

    def is_runnable(self) -> bool:
        """Return whether the process is currently running or in the run queue."""


class Process(Protocol):
    """Any method may raise PlatformFault."""

    def connect(self) -> Meter | None:
        """Wait until the program has started and return its meter. With None, the program is charged wall time."""

    def send(self, data: bytes) -> None:
        """Write `data` to standard input without blocking. Raise BlockingIOError if the input buffer is full."""

    def receive(self, timeout_ms: int, on_log: OnLog) -> bytes | None:
        """Pass any standard error to `on_log` and return the available standard output.

        Return None if neither stream has data within `timeout_ms`. Raise EOFError at the end of standard output.
        """

    def has_closed_output(self) -> bool:
        """Return whether stdout is known to be closed. `receive` gets no EOF while another process has it open."""

    def wait(self) -> ExitStatus:
        """Wait for the process to exit, with a short timeout, and return its exit status."""

    def kill(self) -> None:
        """Terminate the process immediately. `receive` still returns its buffered output."""

    def close(self) -> None:
        """Terminate the process and release all resources."""


type Launcher = Callable[[], Process]
