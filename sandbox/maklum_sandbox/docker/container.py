"""A program in a container. Engine requests are slow, so it is started and removed asynchronously."""

import time
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import docker

from maklum_engine.referee.player import PlatformFault
from maklum_engine.referee.process import ExitStatus, Meter, OnLog
from maklum_sandbox.docker.client import ENGINE_ERRORS, create_container, remove_container, translate_engine_errors
from maklum_sandbox.docker.memory_events import MemoryEvents, find_events_files
from maklum_sandbox.docker.stream import AttachedStream
from maklum_sandbox.isolated import EXTERNAL_KILL_MESSAGE, SigkillFault, wait_for_start_barrier
from maklum_sandbox.limits import SIGKILL_STATUS
from maklum_sandbox.process_stats import ProcessMeter, has_exited, is_output_closed

type PrepareContainer = Callable[[], dict[str, Any]]
"""Creates the resources that a container requires, and returns its settings."""

_EXIT_TIMEOUT_SECONDS = 20
_SIGNAL_STATUS_BASE = 128
_OOM_EVENT_TIMEOUT_SECONDS = 2


class Container:
    def __init__(self, api: docker.APIClient, executor: Executor, prepare_container: PrepareContainer) -> None:
        self._api = api
        self._executor = executor
        self._id = ""
        self._pid: int | None = None
        self._stream: AttachedStream
        self._memory_events = MemoryEvents([])
        self._start_future = executor.submit(self._start_container, prepare_container)

    def connect(self) -> Meter | None:
        return self._start_future.result()

    def send(self, data: bytes) -> None:
        self._stream.send(data)

    def receive(self, timeout_ms: int, on_log: OnLog) -> bytes | None:
        return self._stream.receive(timeout_ms, on_log)

    def has_closed_output(self) -> bool:
        # No command is executed in the container for this check, because the bot could stop it.
        if self._fetch_state()["Paused"]:
            raise PlatformFault("A container was paused from outside.")
        return self._pid is not None and is_output_closed(self._pid)

    def wait(self) -> ExitStatus:
        deadline = time.monotonic() + _EXIT_TIMEOUT_SECONDS
        while (state := self._fetch_state())["Running"]:
            if not self._stream.at_eof and not (self._pid and has_exited(self._pid)):
                return ExitStatus(None)
            if time.monotonic() > deadline:
                raise PlatformFault("The connection to a running container was lost.")
            time.sleep(0.01)
        if state["Status"] != "exited":
            raise PlatformFault("A container was removed from outside.")
        if state["ExitCode"] > _SIGNAL_STATUS_BASE and self._has_event("kill"):
            raise PlatformFault("A container was killed from outside.")
        status, memory_events = state["ExitCode"], self._memory_events
        if status and memory_events.killed_by_host:
            raise PlatformFault(EXTERNAL_KILL_MESSAGE)
        out_of_memory = state["OOMKilled"] or memory_events.reached_limit
        # The seccomp filter stops a bot from causing this status, except by reaching its memory limit.
        if status == SIGKILL_STATUS and not out_of_memory:
            # The engine can receive the exit event before the OOM event.
            out_of_memory = self._has_event("oom", _OOM_EVENT_TIMEOUT_SECONDS)
            if not out_of_memory:
                raise SigkillFault(EXTERNAL_KILL_MESSAGE)
        return ExitStatus(status, out_of_memory)

    def kill(self) -> None:
        # The engine responds only after the container's output has been read, and the caller is the reader.
        if self._start_future.done() and not self._start_future.exception() and not self._stream.at_eof:
            self._executor.submit(self._api.kill, self._id)

    def close(self) -> None:
        self._executor.submit(self._remove_container)

    def _start_container(self, prepare_container: PrepareContainer) -> Meter | None:
        with translate_engine_errors():
            self._id = create_container(self._api, prepare_container())
            self._stream = AttachedStream(self._api, self._id)
            self._api.start(self._id)
            wait_for_start_barrier(self)
            pid = self._fetch_state()["Pid"]
            self._pid = pid if self._is_container_pid(pid) else None
            if self._pid:
                self._memory_events = MemoryEvents(find_events_files(self._pid))
            self.send(b"\n")
        return ProcessMeter(self._pid) if self._pid else None

    def _is_container_pid(self, pid: int) -> bool:
        """Whether `pid` is in this container. It is not if the engine uses another pid namespace or machine."""
        try:
            return self._id in Path(f"/proc/{pid}/cgroup").read_text()
        except OSError:
            return False

    def _has_event(self, event: str, timeout_seconds: float = 0) -> bool:
        """Whether the engine logs `event` for this container, by `timeout_seconds` from now."""
        with translate_engine_errors():
            until = datetime.fromisoformat(self._api.info()["SystemTime"]).timestamp() + timeout_seconds
            filters = {"container": self._id, "event": event}
            # The engine reads fractions of a second, and would wait for a time that is rounded up.
            events = self._api.events(1, f"{until:.6f}", filters, decode=True)  # type: ignore[call-overload]
            with closing(events):
                return any(events)

    def _fetch_state(self) -> dict[str, Any]:
        with translate_engine_errors():
            state: dict[str, Any] = self._api.inspect_container(self._id)["State"]
        return state

    def _remove_container(self) -> None:
        self._start_future.exception()  # Waits for the start to succeed or fail.
        self._memory_events.close()
        if hasattr(self, "_stream"):  # Close it first, because unread output would block the removal.
            self._stream.close()
        if self._id:
            with suppress(*ENGINE_ERRORS):  # `remove_orphans` removes it once the engine is available.
                remove_container(self._api, self._id)
