"""Times a deadline rush on a live site: two uploads a second in mixed languages, each author's version page open.

The wait runs from the start of the upload to the verdict on the page. The reference is the CPU time of the builds and
trials. Every source is distinct, and the bots that pass play on the ladders meanwhile.
"""

import argparse
import json
import os
import random
import re
import statistics
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import cycle, islice

import httpx
import psutil

from benchmarks.trial_costs import Cost, create_distinct_archive, measure_costs
from tests import services
from tests.live_site import LiveSite

TARGET_SECONDS, PYTHON_TARGET_SECONDS = 20, 5

_CREATE_AUTHORS_SCRIPT = """
import time
from django.test import Client
from maklum_arena.accounts.services import management, tokens
for number in range({count}):
    user, client = management.create_account(f"author{{number}}"), Client()
    client.force_login(user)
    print(tokens.issue_token(user, "benchmark")[1], client.session.session_key)
while Version.objects.filter(status="pending").exists():
    time.sleep(0.2)
"""
_CHECK_SCRIPT = """
assert not Side.objects.filter(forfeits__gt=0).exists(), "a bot forfeited"
assert not Version.objects.exclude(status="ready").exists(), "a trial failed"
print(Match.objects.filter(kind="ladder", status="finished", sides__version__bot__owner__username__startswith="author")
    .distinct().count())
"""


class Author:
    def __init__(self, site: LiveSite, credentials: str, variant: str, number: int) -> None:
        token, session_key = credentials.split()
        self.variant = variant
        self.wait_seconds = 0.0
        self.positions: list[int] = []
        self._archive = create_distinct_archive(variant, number)
        self._headers = {"Authorization": f"Bearer {token}"}
        self._http = httpx.Client(base_url=site.url, cookies={"sessionid": session_key}, timeout=300, verify=False)

    def upload_bot(self) -> None:
        """Return at the verdict. The page stays open, as it does in a browser until the rating is final."""
        start_time = time.monotonic()
        files = {"file": ("bot.zip", self._archive)}
        response = self._http.post("/api/v1/bots/bot/versions", files=files, headers=self._headers)
        path = f"/versions/{response.raise_for_status().json()['id']}/"
        page = self._http.get(path).raise_for_status().text
        if entry := re.search(r'data-queue-job="(\d+)" data-queue-url="([^"]+)"', page):
            threading.Thread(target=self._follow_position, args=[int(entry[1]), entry[2]], daemon=True).start()
        events = self._iterate_events(path)
        while re.search(r'id="trial-result"[^>]*class="notice "', page):
            page = json.loads(next(events))["regions"]["version"]
        self.wait_seconds = time.monotonic() - start_time
        threading.Thread(target=self._follow_rating, args=[events], daemon=True).start()

    def _follow_position(self, job_id: int, path: str) -> None:
        for event in self._iterate_events(path):
            if job_id not in (job_ids := json.loads(event)["jobs"]):
                return
            self.positions.append(job_ids.index(job_id) + 1)

    def _follow_rating(self, events: Iterator[str]) -> None:
        with suppress(httpx.TransportError):  # The site stops first.
            any(r"data-region=\"final\"" in event for event in events)

    def _iterate_events(self, path: str) -> Iterator[str]:
        with self._http.stream("GET", "/events/", params={"url": path}) as response:
            yield from (line.removeprefix("data: ") for line in response.iter_lines() if line.startswith("data: "))


def read_site_cpu_seconds(site: LiveSite) -> Counter[str]:
    """The CPU time of the site's own processes by role, without builds and bots. The roles start in a fixed order."""
    web, scheduler, *workers = sorted(psutil.Process(site.process.pid).children(), key=lambda process: process.pid)
    roles = {"web server": [web, *web.children()], "scheduler": [scheduler], "workers": workers}
    return Counter({role: sum(sum(item.cpu_times()[:2]) for item in processes) for role, processes in roles.items()})


def run_rush(site: LiveSite, costs: dict[str, Cost], upload_count: int, duration_seconds: float) -> None:
    variants = list(islice(cycle(costs), upload_count))
    random.Random(0).shuffle(variants)
    credentials = site.run_python(_CREATE_AUTHORS_SCRIPT.format(count=upload_count)).splitlines()
    authors = [Author(site, line, variants[number], number) for number, line in enumerate(credentials)]
    start_cpu_seconds, start_time = read_site_cpu_seconds(site), time.monotonic()
    with ThreadPoolExecutor(upload_count) as executor:
        uploads = []
        for number, author in enumerate(authors):
            time.sleep(max(0, start_time + number * duration_seconds / upload_count - time.monotonic()))
            uploads.append(executor.submit(author.upload_bot))
        for upload in uploads:
            upload.result()
    elapsed_seconds, cpu_seconds = time.monotonic() - start_time, read_site_cpu_seconds(site) - start_cpu_seconds
    match_count = int(site.run_python(_CHECK_SCRIPT))
    max_position = max(max(author.positions, default=1) for author in authors)

    print(f"{'':12}{'build CPU':>10}{'trial CPU':>11}{'median wait':>13}{'longest':>10}")
    median_waits = {}
    for variant, cost in costs.items():
        if waits := [author.wait_seconds for author in authors if author.variant == variant]:
            median_waits[variant] = statistics.median(waits)
            print(
                f"{variant:12}{cost.build_seconds:8.2f} s{cost.trial_seconds:9.2f} s"
                f"{median_waits[variant]:11.1f} s{max(waits):8.1f} s"
            )
    print(
        f"{upload_count} uploads in {duration_seconds:g} s on {os.process_cpu_count()} cores: "
        f"median {statistics.median(author.wait_seconds for author in authors):.1f} s (target {TARGET_SECONDS} s), "
        f"Python {median_waits['python']:.1f} s (target {PYTHON_TARGET_SECONDS} s)\n"
        f"Builds and trials need {sum(sum(costs[variant]) for variant in variants):.0f} s of CPU. "
        f"The last verdict came after {elapsed_seconds:.0f} s.\n"
        f"Other CPU: {', '.join(f'{role} {seconds:.1f} s' for role, seconds in cpu_seconds.items())}.\n"
        f"{match_count} ladder matches finished. No bot forfeited. The highest position shown was {max_position}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--uploads", type=int, default=120)
    parser.add_argument("--seconds", type=float, help="the time over which they arrive; by default half their count")
    parser.add_argument("--postgres", action="store_true", help="use PostgreSQL and Redis")
    options = parser.parse_args()
    costs = measure_costs()
    with ExitStack() as stack:
        environment = {}
        if options.postgres:
            environment["DATABASE_URL"] = stack.enter_context(services.run_postgres())
            environment["REDIS_URL"] = stack.enter_context(services.Redis()).url
        directory = stack.enter_context(tempfile.TemporaryDirectory())
        site = stack.enter_context(LiveSite(directory, "--sandbox", "bubblewrap", environment=environment))
        run_rush(site, costs, options.uploads, options.uploads / 2 if options.seconds is None else options.seconds)


if __name__ == "__main__":
    main()
