"""Spectators of a tournament on one web process of a real `maklum up`, beside a bare ASGI function.

Each spectator follows the page of the current round, which changes with every result. A probe renames the tournament
in the database; its latency is the time from that commit until a stream has content that is at least as new.
"""

import argparse
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field

import httpx
import psutil
import psycopg

from benchmarks.stream_clients import StreamClients, raise_open_file_limit
from tests import services
from tests.live_site import LiveSite, find_free_port, upload_and_wait, wait_until
from tests.samples import GREEDY

PAGE = "/tournaments/final/rounds/"
SIGNED_IN_PAGES = ["/", "/tournaments/final/", "/rankings/", "/people/organiser/", "/queue/"]
ENTRANT_COUNT = 40

_SETUP_CODE = """
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.conf import settings
from django.db import transaction
from tests.arena.tournaments.factories import create_test_tournament, create_versions

with transaction.atomic():
    organiser = User.objects.get(username="organiser")
    versions = [*Version.objects.filter(language="python"), *create_versions({house_count})]
    create_test_tournament(organiser, "round-robin", versions, pairs=2)
    Tournament.objects.update(name="probe-0-")
    for user in [organiser, *User.objects.bulk_create(User(username=f"fan{{index}}") for index in range({user_count}))]:
        session = SessionStore()
        session.update(dict(_auth_user_id=str(user.pk), _auth_user_hash=user.get_session_auth_hash()))
        session["_auth_user_backend"] = settings.AUTHENTICATION_BACKENDS[0]
        session.create()
        print(session.session_key)
"""


@dataclass
class Measurement:
    opening_seconds: float = 0
    event_seconds: list[float] = field(default_factory=list)
    event_bytes: tuple[int, int] = (0, 0)
    resident_bytes: int = 0
    thread_count: int = 0
    cpu_share: float = 0
    page_seconds: list[float] = field(default_factory=list)
    sandbox_match_count: int = 0
    forfeit_count: int = 0
    shutdown_seconds: float = 0


def find_web_process(parent_pid, port):
    parent = psutil.Process(parent_pid)
    for process in [parent, *parent.children(recursive=True)]:
        with suppress(psutil.Error):
            if any(item.laddr.port == port and item.raddr for item in process.net_connections()):
                return process
    raise LookupError(f"No descendant of process {parent_pid} has a connection on port {port}.")


def measure_streams(clients, web_process, publish_probe, seconds):
    """Publish probes for `seconds`, at random intervals so that they meet every phase of the server's cycle."""
    measurement, commit_times, rng = Measurement(clients.opening_seconds), [], random.Random(0)
    start_time, start_cpu_seconds = time.monotonic(), sum(web_process.cpu_times()[:2])
    while time.monotonic() < start_time + seconds:
        time.sleep(rng.uniform(0.5, 1.5))
        commit_times.append(publish_probe(len(commit_times) + 1))
        measurement.resident_bytes = max(measurement.resident_bytes, web_process.memory_info().rss)
    measurement.thread_count = web_process.num_threads()
    measurement.cpu_share = (sum(web_process.cpu_times()[:2]) - start_cpu_seconds) / (time.monotonic() - start_time)
    streams, event_sizes = clients.close(len(commit_times))
    measurement.event_bytes = max(event_sizes)
    measurement.event_seconds = [
        next(arrival_time for probe, arrival_time in arrivals if probe >= number) - commit_time
        for arrivals in streams
        for number, commit_time in enumerate(commit_times, 1)
    ]
    return measurement


def measure_bare_function(stream_count, seconds, compressed_bytes):
    port = find_free_port()
    options = ["--interface", "asginl", "--port", str(port), "--backlog", "4096", "--no-ws", "--no-log"]
    command = [sys.executable, "-m", "granian", *options, "--workers-kill-timeout", "1"]
    server = subprocess.Popen([*command, "benchmarks.bare_streams:application"])
    padding = random.Random(0).randbytes(compressed_bytes)
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as client:

            def publish_probe(number):
                body, commit_time = zlib.compress(b"probe-%d-" % number + padding, wbits=-15), time.monotonic()
                with suppress(httpx.ConnectError):
                    return client.post("/", content=body).is_success and commit_time

            wait_until(lambda: publish_probe(0))
            web_process = find_web_process(server.pid, port)
            return measure_streams(StreamClients(port, "/", [""] * stream_count), web_process, publish_probe, seconds)
    finally:
        server.terminate()
        server.wait()


def measure_site(directory, stream_count, user_count, seconds, *, bot_count=8, environment=None):
    """Measure while a round robin runs, in which `bot_count` entrants play in the sandbox."""
    site = LiveSite(directory, "--sandbox", "bubblewrap", environment=environment).deactivate_house_bots()
    with site, ExitStack() as stack:
        api = stack.enter_context(site.create_api_client(site.add_user("organiser", "--admin")))
        for index in range(bot_count):
            upload_and_wait(api, f"bot{index}", f"{GREEDY}# {index}", hold="true")
        setup_code = _SETUP_CODE.format(house_count=ENTRANT_COUNT - bot_count, user_count=user_count)
        own_session_key, *session_keys = site.run_python(setup_code).split()
        cookies = [""] * (stream_count - user_count) + [f"sessionid={key}" for key in session_keys]
        if environment:
            database = psycopg.connect(environment["DATABASE_URL"], autocommit=True)
        else:
            database = sqlite3.connect(next(site.data_directory.glob("*.sqlite3")), timeout=60, autocommit=True)
        stack.enter_context(closing(database))

        def publish_probe(number):
            database.execute(f"UPDATE arena_tournament SET name = 'probe-{number}-'")
            return time.monotonic()

        def time_pages():
            durations, end_time = [], time.monotonic() + seconds
            while time.monotonic() < end_time:
                start_time = time.monotonic()
                browser.get(SIGNED_IN_PAGES[len(durations) % len(SIGNED_IN_PAGES)]).raise_for_status()
                durations.append(time.monotonic() - start_time)
                time.sleep(0.1)
            return durations

        browser = httpx.Client(base_url=site.url, cookies={"sessionid": own_session_key}, timeout=60)
        stack.enter_context(browser)
        for path in SIGNED_IN_PAGES:  # Compiles their templates.
            browser.get(path).raise_for_status()
        web_process = find_web_process(site.process.pid, site.port)
        clients = StreamClients(site.port, f"/events/?url={PAGE}", cookies)
        api.post("tournaments/final/start").raise_for_status()
        page_durations = stack.enter_context(ThreadPoolExecutor(1)).submit(time_pages)
        measurement = measure_streams(clients, web_process, publish_probe, seconds)
        measurement.page_seconds = page_durations.result()
        assert api.get("tournaments/final").json()["status"] == "running"

        def count_sandbox_results():
            counts = database.execute(
                "SELECT COUNT(DISTINCT match_id), SUM(forfeits) FROM arena_side"
                " JOIN arena_match ON arena_match.id = match_id JOIN arena_version ON arena_version.id = version_id"
                " WHERE kind = 'tournament' AND arena_match.status = 'finished' AND language = 'python'"
            ).fetchall()[0]
            return counts[0] and counts

        measurement.sandbox_match_count, measurement.forfeit_count = wait_until(count_sandbox_results)
        with httpx.stream("GET", f"{site.url}/events/?url={PAGE}"):
            start_time = time.monotonic()
            site.stop()
            measurement.shutdown_seconds = time.monotonic() - start_time
    return measurement


def format_percentiles(durations):
    return f"median {statistics.median(durations):.3f} s, p95 {statistics.quantiles(durations, n=20)[-1]:.3f} s"


def print_streams(title, measurement):
    print(f"{title}\n  commit to content: {format_percentiles(measurement.event_seconds)}")
    print(
        f"  {measurement.resident_bytes / 1e6:.0f} MB, {measurement.thread_count} threads,"
        f" {measurement.cpu_share:.0%} of a core; opened in {measurement.opening_seconds:.1f} s"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=10_000)
    parser.add_argument("--signed-in", type=int, default=1000, help="how many of the streams have a session")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--postgres", action="store_true", help="use PostgreSQL and Redis instead of SQLite")
    options = parser.parse_args()
    raise_open_file_limit()
    with ExitStack() as stack:
        directory, environment = stack.enter_context(tempfile.TemporaryDirectory()), None
        if options.postgres:
            database_url, redis = stack.enter_context(services.run_postgres()), stack.enter_context(services.Redis())
            environment = {"DATABASE_URL": database_url, "REDIS_URL": redis.url}
        site = measure_site(directory, options.streams, options.signed_in, options.seconds, environment=environment)
    print_streams(f"{options.streams} streams, {options.signed_in} signed in (target: p95 under 1 s, 1000 MB)", site)
    print(f"  largest event: {site.event_bytes[0]} bytes, {site.event_bytes[1]} compressed")
    print(f"  {len(site.page_seconds)} signed-in pages: {format_percentiles(site.page_seconds)} (target: p95 0.2 s)")
    print(f"  {site.sandbox_match_count} matches in the sandbox, {site.forfeit_count} forfeits (target: 0)")
    print(f"  shutdown with an open stream: {site.shutdown_seconds:.1f} s", flush=True)
    bare_function = measure_bare_function(options.streams, options.seconds / 4, site.event_bytes[1])
    print_streams("A bare ASGI function, with no tournament running", bare_function)


if __name__ == "__main__":
    main()
