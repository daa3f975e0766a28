"""The entry points of the web, scheduler and worker processes. Each returns or raises soon after SIGTERM."""

import os
import resource
import signal
import sys
from contextlib import closing, suppress
from typing import NoReturn

from celery.exceptions import WorkerShutdown
from granian.constants import Interfaces
from granian.log import LogLevels
from granian.server import Server

from maklum_arena.models import Worker
from maklum_arena.worker.process import WorkerProcess
from maklum_engine.messages import Message
from maklum_platform.server.celery_app import app


def run_web_server(host: str, port: int) -> None:
    _raise_open_file_limit()
    Server(
        "maklum_platform.asgi:application",
        address=host,
        port=port,
        interface=Interfaces.ASGI,
        workers=int(os.environ.get("MAKLUM_WEB_PROCESSES", "1")),
        backlog=4096,
        backpressure=4096,
        backpressure_timeout=10_000,
        websockets=False,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        workers_kill_timeout=1,
    ).serve()


def _raise_open_file_limit() -> None:
    """Each connection is an open file, and the usual soft limit is 1,024."""
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS may reject its own hard limit, which is infinite.
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))


def run_scheduler_process() -> NoReturn:
    # Imported here, so that only this process loads the libraries of the rating fit.
    from maklum_arena.scheduler.loop import run_scheduler

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    run_scheduler()


def run_worker(lane: Worker.Lane, sandbox_name: str, *, print_capabilities: bool) -> None:
    """Run a Celery worker for `lane`. The solo pool runs each job in this process, so its bots exit with it."""
    signal.signal(signal.SIGTERM, _abort_job)
    queues = [lane.value] if lane == Worker.Lane.QUICK else list(Worker.Lane.values)
    try:
        with closing(WorkerProcess(lane, sandbox_name)) as worker_process:
            worker_process.start_threads()
            if print_capabilities:
                print(_describe_capabilities(worker_process.worker), flush=True)
            app.WorkController(
                hostname=f"{lane.value}@{worker_process.worker.name}",
                pool_cls="solo",
                queues=queues,
                without_gossip=True,
                without_mingle=True,
                without_heartbeat=True,
            ).start()
    except WorkerShutdown:
        pass


def _describe_capabilities(worker: Worker) -> str:
    if worker.setup_hint:
        problem = Message.from_json(worker.setup_hint)
        return f"Uploads will wait until the site is started with a working sandbox. {problem}"
    return f"Bots run in {worker.sandbox}. Languages: {', '.join(worker.languages) or 'none'}."


def _abort_job(*_: object) -> NoReturn:
    # Celery would wait for the match to end. Raising here stops the bots and requeues the job immediately.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise WorkerShutdown(0)
