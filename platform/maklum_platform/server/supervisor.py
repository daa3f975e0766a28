"""Runs a site's processes, restarts any that exits, and stops them together."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import NamedTuple

from django.db import connections

_SHUTDOWN_TIMEOUT_SECONDS = 8

logger = logging.getLogger(__name__)


class ProcessSpec(NamedTuple):
    name: str
    target: Callable[[], object]


def supervise_processes(specs: Sequence[ProcessSpec], on_started: Callable[[], object] = lambda: None) -> None:
    """Run one process for each of `specs`. Return after SIGINT, SIGTERM or SIGHUP, once all have exited."""
    # A forked child shares the loaded Django modules, which saves it a second of startup time and memory.
    multiprocessing.set_start_method("fork", force=True)
    gc.freeze()  # A collection in a child would write to every shared object, and so copy its page.
    for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if stop_signal != signal.SIGHUP or signal.getsignal(stop_signal) != signal.SIG_IGN:  # nohup ignores it.
            signal.signal(stop_signal, signal.default_int_handler)
    children: dict[BaseProcess, ProcessSpec] = {}
    try:
        for spec in specs:
            children[_start_child(spec)] = spec
        on_started()
        while True:
            # A dead child's descendants keep its sentinel open, so also poll with a timeout.
            wait([child.sentinel for child in children], timeout=1)
            for child in [child for child in children if not child.is_alive()]:
                spec = children.pop(child)
                logger.error("The %s process exited with status %s. Restarting it.", spec.name, child.exitcode)
                _kill_process_group(child)
                time.sleep(1)
                children[_start_child(spec)] = spec
    except KeyboardInterrupt:
        pass
    finally:
        _stop_children(list(children))


def _start_child(spec: ProcessSpec) -> BaseProcess:
    connections.close_all()
    child = multiprocessing.Process(target=_run_child, args=[spec.target, os.getpid()], name=spec.name)
    child.start()
    return child


def _run_child(target: Callable[[], object], parent_pid: int) -> None:
    # Start a new session: a SIGINT from the terminal that reached the bots would be recorded as their crash.
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, args=[parent_pid], daemon=True).start()
    try:
        target()
    except Exception:
        # The logging filter reduces the traceback of a disk-full error to one line.
        logger.exception("The %s process failed.", multiprocessing.current_process().name)
        sys.exit(1)


def _exit_with_parent(parent_pid: int) -> None:
    while os.getppid() == parent_pid:
        time.sleep(0.25)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_SHUTDOWN_TIMEOUT_SECONDS)
    os.killpg(0, signal.SIGKILL)


def _stop_children(children: list[BaseProcess]) -> None:
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, signal.SIG_IGN)
    for child in children:
        child.terminate()
    deadline = time.monotonic() + _SHUTDOWN_TIMEOUT_SECONDS
    for child in children:
        child.join(max(0, deadline - time.monotonic()))
        _kill_process_group(child)


def _kill_process_group(child: BaseProcess) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid or sys.maxsize, signal.SIGKILL)
