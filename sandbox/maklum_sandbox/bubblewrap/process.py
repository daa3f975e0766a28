"""A program in a bubblewrap sandbox, with a thread that samples its memory usage for its whole lifetime."""

import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, suppress
from pathlib import Path

from maklum_engine.referee.child_process import ChildProcess
from maklum_engine.referee.player import PlatformFault
from maklum_engine.referee.process import ExitStatus, Meter
from maklum_sandbox.bubblewrap.usage import read_memory_kb, read_socket_memory_kb
from maklum_sandbox.isolated import BOT_ID, EXTERNAL_KILL_MESSAGE, SigkillFault, wait_for_start_barrier
from maklum_sandbox.limits import SIGKILL_STATUS, Limits
from maklum_sandbox.process_stats import ProcessMeter, has_exited, is_output_closed, list_descendants

_SAMPLE_INTERVAL_SECONDS = 0.01
_MAX_EMPTY_SAMPLES = 100
_EXIT_TIMEOUT_SECONDS = 20


class BubblewrapProcess(ChildProcess):
    """bubblewrap creates three processes: the outer `bwrap`, the sandbox's init, and the program.

    They are killed when the thread that created this object exits.
    """

    def __init__(
        self,
        command: Sequence[str],
        descriptors: Sequence[int],
        staging_directory: Path,
        limits: Limits,
        cleanup_executor: Executor,
    ) -> None:
        # The environment is empty, because the sandbox's init would expose the worker's in /proc/1/environ.
        super().__init__(command, Path("/"), {}, descriptors)
        self._limits = limits
        self._init_pid = 0
        self._out_of_memory = self._too_many_files = False
        self._closing = threading.Event()
        self._cleanup_executor = cleanup_executor
        self._cleanup_stack = ExitStack()
        self._cleanup_stack.callback(shutil.rmtree, staging_directory, ignore_errors=True)
        self._cleanup_stack.callback(super().close)
        try:
            if os.geteuid() == 0:  # Only a pipe's owner can reopen it as /dev/stdin or /dev/stdout.
                for pipe in self._pipes:
                    os.fchown(pipe.fileno(), BOT_ID, BOT_ID)
            wait_for_start_barrier(self)
            self._start_monitor()
        except BaseException:
            self.kill()
            self._cleanup_stack.close()
            raise
        self.send(b"\n")

    def connect(self) -> Meter:
        return ProcessMeter(self._pid)

    def has_closed_output(self) -> bool:
        return is_output_closed(self._pid)

    def wait(self) -> ExitStatus:
        process_exit = super().wait()
        if process_exit.status is None and has_exited(self._pid):
            # On a host that is out of memory, bubblewrap can be slow to report the status.
            with suppress(subprocess.TimeoutExpired):
                self._popen.wait(_EXIT_TIMEOUT_SECONDS)
            process_exit = super().wait()
        if not self._killed:
            # A bot cannot signal the outer `bwrap`, which is outside its pid namespace.
            if (self._popen.returncode or 0) < 0:
                raise PlatformFault("The sandbox was killed from outside.")
            if process_exit.status == SIGKILL_STATUS:  # The seccomp filter stops a bot from causing this status.
                raise SigkillFault(EXTERNAL_KILL_MESSAGE)
        return ExitStatus(process_exit.status, self._out_of_memory, self._too_many_files)

    def kill(self) -> None:
        if not self._init_pid:
            super().kill()
        elif not self._killed:
            self._killed = True
            # The outer `bwrap` then reaps the init, which happens only after all other processes have exited.
            if self._popen.poll() is None:
                with suppress(ProcessLookupError):
                    os.kill(self._init_pid, signal.SIGKILL)

    def close(self) -> None:
        self._closing.set()
        self.kill()
        # Clean up asynchronously: destroying the namespaces takes longer than a short game.
        self._cleanup_executor.submit(self._cleanup_stack.close)

    def _start_monitor(self) -> None:
        try:
            self._init_pid, self._pid = list_descendants(self._popen.pid)
            scratch_fd = os.open(f"/proc/{self._pid}/root/tmp", os.O_PATH)
        except (OSError, ValueError) as error:
            raise PlatformFault(f"The sandbox cannot be watched through /proc: {error}") from error
        self._cleanup_stack.callback(os.close, scratch_fd)
        with suppress(OSError):  # Make bots the first targets of the host's OOM killer.
            Path(f"/proc/{self._pid}/oom_score_adj").write_bytes(b"1000")
        monitor_thread = threading.Thread(target=self._monitor_usage, args=[scratch_fd], daemon=True)
        monitor_thread.start()
        self._cleanup_stack.callback(monitor_thread.join)

    def _monitor_usage(self, scratch_fd: int) -> None:
        limits = self._limits
        empty_sample_count = 0
        while not self._closing.wait(_SAMPLE_INTERVAL_SECONDS):
            pids = list_descendants(self._init_pid) if limits.may_fork else [self._pid]
            usages_kb = [kb for pid in pids if (kb := read_memory_kb(pid)) is not None]
            scratch_stats = os.fstatvfs(scratch_fd)
            # Empty files use no scratch space, but they do use kernel memory.
            self._too_many_files = scratch_stats.f_files - scratch_stats.f_ffree > limits.scratch_files
            # A build script's processes can open far more sockets than a bot's limit on open files allows.
            socket_kb = read_socket_memory_kb(self._init_pid) if limits.may_fork else 0
            if self._too_many_files or sum(usages_kb) + socket_kb > limits.memory_mb * 1024:
                self._out_of_memory = True
                break
            if not usages_kb and has_exited(self._pid):
                continue  # Killing it now would hide an external SIGKILL from `wait`.
            # A bot could evade sampling with threads that exit before their status is read.
            empty_sample_count += not usages_kb
            if empty_sample_count > _MAX_EMPTY_SAMPLES:
                break
        self.kill()
