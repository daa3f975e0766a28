"""Times the home, rankings, tournament and replay pages against an empty Django view on Granian.

`--postgres` uses PostgreSQL. `--keep DIR` uses the small site of `scale --keep DIR`.
"""

import argparse
import os
import re
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.scale import fill_site
from tests import services
from tests.live_site import LiveSite, find_free_port, is_listening, wait_until

DURATION_SECONDS = 1.5
TARGET_RATIO = 2
COMMITS_PER_SECOND = 20
SIGNED_IN_TARGETS_MS = {"/": 6.2, "/rankings/": 5.1, "/tournaments/swiss/": 2.4, "/matches/9/games/1/": 3.1}
"""Half the time at commit 6d2016c, on the hardware of docs/performance.md."""

SESSION_SCRIPT = """
from django.test import Client
client = Client()
client.force_login(User.objects.get(username="user9"))
print(client.cookies["sessionid"].value)
"""
WRITER_SCRIPT = f"""
import time
from maklum_platform.server import bootstrap
bootstrap.start_django()
from django.utils import timezone
from maklum_arena.models import Worker
worker = Worker.objects.create(name="benchmark", lane="slot")
print(flush=True)
for _ in range(60 * {COMMITS_PER_SECOND}):
    Worker.objects.filter(pk=worker.pk).update(seen_at=timezone.now())
    time.sleep(1 / {COMMITS_PER_SECOND})
"""


class Timing(NamedTuple):
    median_ms: float
    cpu_ms: float
    """The mean over all the server's processes and threads."""
    body_bytes: int


def measure_path(process_id: int, port: int, path: str, cookie: str = "") -> Timing:
    """Sequential requests on one connection. A raw socket keeps the client's own time small."""
    request = f"GET {path} HTTP/1.1\r\nHost: localhost\r\nAccept-Encoding: gzip\r\nCookie: {cookie}\r\n\r\n".encode()
    processes = psutil.Process(process_id).children(recursive=True)
    with socket.create_connection(("127.0.0.1", port), timeout=60) as client:

        def fetch_body_size() -> int:
            client.sendall(request)
            headers, _, body = client.recv(2**20).partition(b"\r\n\r\n")
            assert headers.startswith(b"HTTP/1.1 200"), headers
            size = int(re.search(rb"content-length: (\d+)", headers)[1])
            if len(body) < size:
                client.recv(size - len(body), socket.MSG_WAITALL)
            return size

        client.settimeout(None)  # With a timeout the socket is non-blocking, which disables MSG_WAITALL.
        body_bytes = [fetch_body_size() for _ in range(30)][-1]
        start_cpu, times = sum_cpu_seconds(processes), [time.perf_counter()]
        while times[-1] - times[0] < DURATION_SECONDS:
            fetch_body_size()
            times.append(time.perf_counter())
        cpu_seconds = sum_cpu_seconds(processes) - start_cpu
    durations = [end - start for start, end in pairwise(times)]
    return Timing(1000 * statistics.median(durations), 1000 * cpu_seconds / len(durations), body_bytes)


def sum_cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


@contextmanager
def run_python(*arguments: str, environment: dict[str, str] | None = None):
    with subprocess.Popen([sys.executable, *arguments], env=environment, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGTERM)


def measure_empty_view(name: str, interface: str) -> Timing:
    port = find_free_port()
    options = ["--interface", interface, "--port", str(port), "--blocking-threads", "1", "--no-log"]
    environment = {key: value for key, value in os.environ.items() if key != "DJANGO_SETTINGS_MODULE"}
    with run_python("-m", "granian", *options, f"benchmarks.empty_view:{name}", environment=environment) as process:
        wait_until(lambda: is_listening(port))
        return measure_path(process.pid, port, "/")


def print_row(label: str, timing: Timing, reference: Timing, target_ms: float | None = None) -> None:
    ratio = timing.median_ms / reference.median_ms
    target = f"{target_ms:8.2f}{'  MISSED' if timing.median_ms > target_ms else ''}" if target_ms else ""
    print(f"{label:52}{timing.median_ms:8.2f}{timing.cpu_ms:8.2f}{ratio:7.1f}{timing.body_bytes:8}{target}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    print(f"{'ms a request':52}  median     CPU  ratio   bytes  target")
    reference = measure_empty_view("wsgi_handler", "wsgi")
    print_row("Empty view, Granian's WSGI", reference, reference)
    print_row("Empty view, this site's gateway", measure_empty_view("gateway", "asginl"), reference)
    print_row("Empty view, Django's ASGI handler", measure_empty_view("asgi_handler", "asginl"), reference)

    with ExitStack() as stack:
        directory = (options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))) / "20"
        directory.mkdir(parents=True, exist_ok=True)
        database = {"DATABASE_URL": stack.enter_context(services.run_postgres())} if options.postgres else {}
        site = LiveSite(directory, environment=database)
        fill_site(site, 20)
        cookie = f"sessionid={site.run_python(SESSION_SCRIPT).strip()}"
        stack.push(site.start("web"))
        server, anonymous_target_ms = (site.process.pid, site.port), TARGET_RATIO * reference.median_ms
        for path in SIGNED_IN_TARGETS_MS:
            print_row(f"Anonymous {path}", measure_path(*server, path), reference, anonymous_target_ms)
        for path, target_ms in SIGNED_IN_TARGETS_MS.items():
            print_row(f"Signed in {path}", measure_path(*server, path, cookie), reference, target_ms)
        stack.enter_context(run_python("-c", WRITER_SCRIPT, environment=site.environment)).stdout.readline()
        for path in SIGNED_IN_TARGETS_MS:
            label = f"Anonymous, {COMMITS_PER_SECOND} commits/s {path}"
            print_row(label, measure_path(*server, path), reference, anonymous_target_ms)


if __name__ == "__main__":
    main()
