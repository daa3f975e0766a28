"""A portable `Process` implementation: a child process with pipes for its standard streams."""

import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from maklum_engine.referee.player import PlatformFault
from maklum_engine.referee.process import ExitStatus, Meter, OnLog

_READ_SIZE = 1 << 16
_EXIT_TIMEOUT_SECONDS = 1


class SleepingPoll:
    """Replaces `select.poll` on Windows, where pipes support non-blocking reads but not polling."""

    def __init__(self) -> None:
        self._pipes: dict[int, int] = {}

    def register(self, pipe: int, events: int) -> None:
        self._pipes[pipe] = events

    def unregister(self, pipe: int) -> None:
        del self._pipes[pipe]

    def poll(self, timeout_ms: int) -> list[tuple[int, int]]:
        if timeout_ms:
            time.sleep(0.0002)
        return list(self._pipes.items())


class ChildProcess:
    def __init__(
        self,
        command: Sequence[str],
        directory: Path | None = None,
        environment: Mapping[str, str] | None = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        try:
            self._popen = popen = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=directory,
                env=environment,
                pass_fds=pass_fds,
                start_new_session=True,
            )
        except OSError as error:
            raise PlatformFault(f"{command[0]} could not be started: {error}") from error
        assert popen.stdin and popen.stdout and popen.stderr
        self._pipes = popen.stdin, popen.stdout, popen.stderr
        self._input, self._output, self._errors = (pipe.fileno() for pipe in self._pipes)
        for pipe in (self._input, self._output, self._errors):
            os.set_blocking(pipe, False)
        self._poller = select.poll() if hasattr(select, "poll") else SleepingPoll()
        for pipe in (self._errors, self._output):
            self._poller.register(pipe, getattr(select, "POLLIN", 0))
        self._killed = False

    def connect(self) -> Meter | None:
        return None

    def send(self, data: bytes) -> None:
        try:
            written_bytes = os.write(self._input, data)
        except BlockingIOError:
            raise
        except OSError:
            return  # The child closed stdin. If it exited, `receive` reports EOF.
        if written_bytes < len(data):
            raise BlockingIOError

    def receive(self, timeout_ms: int, on_log: OnLog) -> bytes | None:
        output = None
        for pipe, _ in self._poller.poll(timeout_ms):
            try:
                data = os.read(pipe, _READ_SIZE)
            except BlockingIOError:
                continue
            if pipe == self._output:
                if not data and output is None:
                    raise EOFError
                output = data
            elif data:
                on_log(data)
                output = output or b""
            else:
                self._poller.unregister(pipe)
        return output

    def has_closed_output(self) -> bool:
        return self._popen.poll() is not None

    def wait(self) -> ExitStatus:
        try:
            status = self._popen.wait(_EXIT_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            return ExitStatus(None)
        return ExitStatus(status if status >= 0 else 128 - status)

    def kill(self) -> None:
        if self._killed:
            return
        self._killed = True
        if sys.platform == "win32":
            self._popen.kill()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._popen.pid, signal.SIGKILL)

    def close(self) -> None:
        self._pipes[0].close()
        try:
            if not self._killed:
                self.wait()  # After EOF on stdin, a bot may need time to save a profile or a table.
        finally:
            self.kill()
            self._popen.wait()
            for pipe in self._pipes:
                pipe.close()
