"""Composes the processes of `maklum up`, `maklum web`, `maklum worker` and `maklum scheduler`."""

import http.client
import os
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from django.conf import settings

from maklum_arena.accounts.services.management import get_setup_path
from maklum_arena.models import Worker
from maklum_platform.server.address import is_loopback, list_network_addresses, prepare_listen_address
from maklum_platform.server.processes import run_scheduler_process, run_web_server, run_worker
from maklum_platform.server.supervisor import ProcessSpec, supervise_processes

SCHEDULER_SPEC = ProcessSpec("scheduler", run_scheduler_process)


def build_worker_specs(slot_count: int | None, sandbox_name: str) -> list[ProcessSpec]:
    """Return one process for each match slot, and one for the quick lane so that trials never wait for a match."""
    core_count = os.process_cpu_count() or 1
    if slot_count is None:
        slot_count = max(1, core_count - 1)
    elif slot_count > core_count:
        print(f"{slot_count} slots on {core_count} cores will be no faster than {core_count}.", file=sys.stderr)
    lanes = [Worker.Lane.QUICK] + [Worker.Lane.SLOT] * slot_count
    return [
        ProcessSpec("worker", partial(run_worker, lane, sandbox_name, print_capabilities=lane == lanes[0]))
        for lane in lanes
    ]


def serve_site(host: str, port: int, *other_specs: ProcessSpec) -> None:
    listen_ip, url = prepare_listen_address(host, port)
    if not is_loopback(host) and not settings.PUBLIC_URL:
        # Clients on a LAN may use any host name or IP address that the network assigned to this machine.
        os.environ.setdefault("MAKLUM_HOSTS", "*")
    supervise_processes(
        [ProcessSpec("site", partial(run_web_server, listen_ip, port)), *other_specs],
        partial(_print_startup_message, listen_ip, port, url),
    )


def _print_startup_message(listen_ip: str, port: int, url: str) -> None:
    is_wildcard = listen_ip in ("0.0.0.0", "::")
    _wait_for_server("localhost" if is_wildcard else listen_ip, port)
    lines = [f"Mak Lum Arena is at {url}"]
    # A container's IP address is not reachable from outside.
    if is_wildcard and not settings.PUBLIC_URL and not Path("/.dockerenv").exists():
        lines += [f"On your network: http://{address}:{port}" for address in list_network_addresses()]
    if setup_path := get_setup_path():
        lines.append(f"Create the admin account (this link works once): {url}{setup_path}")
    print(*lines, f"Data is in {settings.DATA_DIRECTORY}. Ctrl-C stops the site.", sep="\n", flush=True)


def _wait_for_server(host: str, port: int) -> None:
    for _ in range(600):
        with suppress(OSError, http.client.HTTPException):
            connection = http.client.HTTPConnection(host, port, timeout=10)
            connection.request("GET", "/healthz")
            connection.getresponse()
            return connection.close()
        time.sleep(0.05)
    raise OSError(f"The web server did not respond to GET /healthz on {host} port {port}.")
