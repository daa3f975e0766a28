"""Times every GET page and API call of a course, as a student and an instructor, with 1,000 students and with 30.

Requests alternate between the two sites, so that other load on the machine affects both alike.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import httpx

from benchmarks.scale import TARGET_MS
from tests import services
from tests.live_site import LiveSite

STUDENT_COUNTS = 30, 1000
RUN_COUNT, DOWNLOAD_RUN_COUNT = 20, 2


def fill_site(site: LiveSite, student_count: int) -> dict:
    """Return the output of `benchmarks.generate_course`, which runs unless the site was kept."""
    path = site.data_directory.with_name("requests.json")
    if not path.exists():
        site.deactivate_house_bots()
        command = [sys.executable, "-m", "benchmarks.generate_course", site.data_directory, str(student_count)]
        path.write_bytes(subprocess.run(command, env=site.environment, check=True, stdout=subprocess.PIPE).stdout)
        if "DATABASE_URL" in site.environment:
            site.run_python("from django.db import connection; connection.cursor().execute('VACUUM ANALYZE')")
    return json.loads(path.read_bytes())


def measure_path(requests: list[tuple[httpx.Client, str]]) -> tuple[bool, list[list[float]]]:
    """Return whether the response is a download, and the times in ms of each of `requests`."""
    responses = [client.get(url).raise_for_status() for client, url in requests]
    is_download = responses[0].headers.get("Content-Disposition", "").startswith("attachment")
    times = [[] for _ in requests]
    for _ in range(DOWNLOAD_RUN_COUNT if is_download else RUN_COUNT):
        for site_times, (client, url) in zip(times, requests, strict=True):
            start_time = time.perf_counter()
            client.get(url).raise_for_status()
            site_times.append(1000 * (time.perf_counter() - start_time))
    return is_download, times


def print_results(pages: dict[str, list[list[float]]], downloads: dict[str, list[list[float]]]) -> None:
    percentiles = {
        label: [statistics.quantiles(site_times, n=20, method="inclusive")[-1] for site_times in times]
        for label, times in pages.items()
    }
    print(f"Milliseconds, of {RUN_COUNT} requests\n   median         p95\n small large  small large  ratio")
    missed_count = 0
    for label, (small, large) in sorted(percentiles.items(), key=lambda item: item[1][1]):
        small_median, large_median = map(statistics.median, pages[label])
        is_missed = large > min(TARGET_MS, 2 * small)
        missed_count += is_missed
        columns = f"{small_median:6.1f}{large_median:6.1f} {small:6.1f}{large:6.1f}{large / small:7.1f}"
        print(f"{columns}  {label}{'  MISSED' if is_missed else ''}")
    print(f"{missed_count} of {len(pages)} missed: p95 under {TARGET_MS} ms, and at most twice the small course's")
    print(f"Downloads: the best of {DOWNLOAD_RUN_COUNT}, in ms\n  small  large")
    for label, (small_times, large_times) in downloads.items():
        print(f"{min(small_times):7.0f}{min(large_times):7.0f}  {label}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    storage = parser.add_mutually_exclusive_group()
    storage.add_argument("--postgres", action="store_true")
    storage.add_argument("--keep", type=Path, metavar="DIR", help="keep the generated SQLite sites for the next run")
    parser.add_argument("--filter", default="", metavar="TEXT", help="time only the paths that contain TEXT")
    options = parser.parse_args()
    pages, downloads, requests = {}, {}, {}
    with ExitStack() as stack:
        for student_count in STUDENT_COUNTS:
            directory = (options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))) / str(student_count)
            directory.mkdir(parents=True, exist_ok=True)
            database = {"DATABASE_URL": stack.enter_context(services.run_postgres())} if options.postgres else {}
            site = LiveSite(directory, environment=database)
            course = fill_site(site, student_count)
            print(f"{student_count} students: copy detection took {course['similarity_seconds']:.1f} s of CPU time")
            stack.callback(site.start("web").stop)
            for role, account in course["roles"].items():
                headers, cookies = {"Authorization": f"Bearer {account['token']}"}, {"sessionid": account["session"]}
                client = stack.enter_context(
                    httpx.Client(base_url=site.url, headers=headers, cookies=cookies, timeout=60)
                )
                for path, url in account["urls"].items():
                    requests.setdefault(f"{role:10} {path}", []).append((client, url))
        for label, site_requests in requests.items():
            if options.filter in label and not label.endswith("/events"):  # A stream does not end.
                is_download, times = measure_path(site_requests)
                (downloads if is_download else pages)[label] = times
    print_results(pages, downloads)


if __name__ == "__main__":
    main()
