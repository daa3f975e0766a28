"""The time limit of a build, which excludes the time that its processes wait for a core."""

import time

from maklum_engine.referee.player import PlatformFault
from maklum_engine.referee.process import Meter
from maklum_sandbox import limits
from maklum_sandbox.process_stats import ProcessMeter, list_descendants, read_schedstats

_SAMPLE_INTERVAL_SECONDS = 0.05


class BuildTimer:
    """Charges wall time if `meter` does not measure a local process."""

    def __init__(self, meter: Meter | None) -> None:
        self._pid = meter.pid if isinstance(meter, ProcessMeter) else None
        self._start_time = self._sample_time = time.monotonic()
        self._thread_samples: dict[str, tuple[int, int]] = {}
        """The last sample of each thread, including those that have exited."""

    def has_expired(self) -> bool:
        """Call this throughout the build. Raise PlatformFault if the host delays the build for too long."""
        now = time.monotonic()
        if self._pid and now - self._sample_time >= _SAMPLE_INTERVAL_SECONDS:
            self._sample_time = now
            for pid in (self._pid, *list_descendants(self._pid)):
                self._thread_samples |= read_schedstats(pid)
        wall_seconds = now - self._start_time
        if wall_seconds < limits.BUILD_SECONDS:
            return False
        cpu_seconds = sum(cpu for cpu, _ in self._thread_samples.values()) / 1e9
        delay_seconds = sum(delay for _, delay in self._thread_samples.values()) / 1e9
        # A compiler's threads can delay one another, but only by using CPU time.
        if max(cpu_seconds, wall_seconds - delay_seconds) >= limits.BUILD_SECONDS:
            return True
        if wall_seconds > limits.BUILD_SECONDS + limits.BUILD_DELAY_SECONDS:
            raise PlatformFault(f"Host overloaded: a build got {cpu_seconds:.1f} s of CPU in {wall_seconds:.1f} s.")
        return False
