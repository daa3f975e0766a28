"""Waits for a compiler process, enforces the build limits and returns the result."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from maklum_engine.failure_reasons import FailureReason, FailureType
from maklum_engine.referee.log import Log
from maklum_engine.referee.process import Process
from maklum_sandbox import limits
from maklum_sandbox.build_timer import BuildTimer

COMPILE_ERROR = FailureReason(FailureType.COMPILE_ERROR)
_POLL_INTERVAL_MS = 100


@dataclass(frozen=True)
class Build:
    log: str = ""
    failure: FailureReason | None = None


def wait_for_build(process: Process, on_output: Callable[[bytes], object] | None = None) -> Build:
    """Wait for `process` and close it. Its stdout goes to `on_output`, or by default to the build log."""
    log = Log()
    with closing(process):
        failure = _monitor_build(process, log, on_output or log.write)
        process.kill()
    return Build(log.get_text(), failure)


def _monitor_build(process: Process, log: Log, on_output: Callable[[bytes], object]) -> FailureReason | None:
    timer = BuildTimer(process.connect())
    output_size = 0
    while not timer.has_expired():
        try:
            data = process.receive(_POLL_INTERVAL_MS, log.write) or b""
        except EOFError:
            process_exit = process.wait()
            if process_exit.status == 0:
                return None
            if process_exit.out_of_memory:
                values = {"megabytes": limits.BUILD_LIMITS.memory_mb}
                return FailureReason(FailureType.BUILD_MEMORY_LIMIT, values)
            return COMPILE_ERROR
        on_output(data)
        output_size += len(data)
        if max(output_size, log.size) > limits.BUILD_OUTPUT_MB * limits.MB:
            values = {"megabytes": limits.BUILD_OUTPUT_MB}
            return FailureReason(FailureType.BUILD_OUTPUT_LIMIT, values)
    return FailureReason(FailureType.BUILD_TIMEOUT, {"seconds": limits.BUILD_SECONDS})
