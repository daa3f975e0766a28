"""A bot's clock, and the wall-time limit that stops a bot that blocks without using CPU time."""

import time
from enum import Enum, auto

from maklum_engine.referee.player import PlatformFault
from maklum_engine.referee.process import Meter

NS_PER_MS = 1_000_000
POLL_INTERVAL_MS = 10
"""The interval between limit checks while a request is pending."""
_NS_PER_LOGGED_BYTE = 100
"""Extra wall time per byte of log, because a bot blocks while the host reads its output."""
_STARVATION_FACTOR = 5
"""A wall time above this multiple of the limit means that the host is overloaded."""


class Overrun(Enum):
    CLOCK = auto()
    WALL = auto()


class Timer:
    """Times are in nanoseconds. `read_clock` returns the charged time: CPU time with a `meter`, else wall time."""

    def __init__(self, meter: Meter | None) -> None:
        self.meter = meter
        self.read_clock = meter.read_cpu_ns if meter else time.perf_counter_ns
        self.charged_until = self.read_clock()
        self.remaining = self.wall_limit = self._wall_time = self._last_poll_time = 0
        self._last_cpu_time = self._wall_time_at_last_run = 0

    def reset(self, bank: int, wall_limit: int) -> None:
        """Set the limits for a new game. Uncharged CPU time carries over, so computing between games is charged too."""
        self.remaining, self.wall_limit = bank, wall_limit
        self._wall_time = self._wall_time_at_last_run = 0
        if self.meter:
            self.meter.reset_delay()

    def begin_wait(self, elapsed_ms: int) -> None:
        self._last_poll_time = time.perf_counter_ns() - elapsed_ms * NS_PER_MS

    def check_overrun(self, logged_bytes: int) -> Overrun | None:
        """Return the exceeded limit, if any. Call at least every `POLL_INTERVAL_MS` while waiting for the bot."""
        clock_time = self.read_clock()
        if clock_time - self.charged_until > self.remaining:
            return Overrun.CLOCK
        if not self.meter:
            return None
        now = time.perf_counter_ns()
        # A longer interval means that the referee was delayed, which is not charged to the bot.
        self._wall_time += min(now - self._last_poll_time, 2 * POLL_INTERVAL_MS * NS_PER_MS)
        self._last_poll_time = now
        if clock_time != self._last_cpu_time:
            self._last_cpu_time, self._wall_time_at_last_run = clock_time, self._wall_time
        limit = self.wall_limit + logged_bytes * _NS_PER_LOGGED_BYTE
        if self._wall_time <= limit:
            return None
        # The kernel reports a run-queue delay only after it ends, so for a runnable bot use the wall time at which it
        # last ran.
        wall_time = self._wall_time_at_last_run if self.meter.is_runnable() else self._wall_time
        if wall_time - self.meter.read_delay_ns() > limit:
            return Overrun.WALL
        if self._wall_time > _STARVATION_FACTOR * limit:
            raise PlatformFault(
                f"Host overloaded: waited {self._wall_time // NS_PER_MS} ms, over {_STARVATION_FACTOR} times "
                f"the wall-time limit of {limit // NS_PER_MS} ms."
            )
        return None
