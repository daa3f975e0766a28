"""Interrupts the builds and bots of a job: the sandbox and the referee poll a process while they wait for it."""

import copy
from collections.abc import Callable
from typing import Any, cast

from maklum_engine.referee.process import OnLog, Process
from maklum_sandbox.sandbox import Sandbox


class _InterruptibleProcess:
    def __init__(self, process: Process, on_poll: Callable[[], None]) -> None:
        self._process = process
        self._on_poll = on_poll
        self.send = process.send  # Called for each choice, where `__getattr__` is too slow.

    def receive(self, timeout_ms: int, on_log: OnLog) -> bytes | None:
        self._on_poll()
        return self._process.receive(timeout_ms, on_log)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._process, name)


def create_interruptible_sandbox(sandbox: Sandbox, on_poll: Callable[[], None]) -> Sandbox:
    """A view of `sandbox` whose processes call `on_poll` at each poll. An exception from it closes the process."""

    def launch_process(*arguments: Any, **options: Any) -> Process:
        return cast(Process, _InterruptibleProcess(sandbox.launch_process(*arguments, **options), on_poll))

    view = copy.copy(sandbox)
    view.launch_process = launch_process  # type: ignore[method-assign]
    return view
