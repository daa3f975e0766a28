"""Times the first start and, in a browser, the first upload's trial result and rating. Measures idle usage too."""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

import httpx
import psutil
from playwright.sync_api import sync_playwright

from tests.browser.test_first_upload import prepare_first_upload
from tests.live_site import LiveSite


def measure_startup_seconds(site: LiveSite) -> float:
    start_time = time.perf_counter()
    httpx.get(site.start().url, verify=False).raise_for_status()
    return time.perf_counter() - start_time


def measure_first_upload(browser) -> tuple[float, float, float]:
    """The seconds from start to first page, from upload to trial result, and from upload to rating."""
    with tempfile.TemporaryDirectory() as directory:
        # With no compiled search in the cache, as on a real first start.
        site = LiveSite(directory, "--sandbox", "bubblewrap", environment={"NUMBA_CACHE_DIR": directory})
        startup_seconds = measure_startup_seconds(site)
        page = browser.new_page()
        prepare_first_upload(page, site.url, Path(directory))
        start_time = time.perf_counter()
        page.get_by_role("button", name="Upload").click()
        page.wait_for_function("() => document.querySelector('#trial-result.success')", polling=20)
        trial_seconds = time.perf_counter() - start_time
        page.wait_for_function("() => document.querySelector('.rating')", polling=20)
        rating_seconds = time.perf_counter() - start_time
        page.close()
        site.stop()
    return startup_seconds, trial_seconds, rating_seconds


def main() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        runs = [measure_first_upload(browser) for _ in range(3)]
    for label, times in zip(
        ("first start", "upload to trial result", "upload to rating"), zip(*runs, strict=True), strict=True
    ):
        print(f"{label}: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")

    with tempfile.TemporaryDirectory() as directory:
        site = LiveSite(directory, "--sandbox", "bubblewrap").deactivate_house_bots()
        startup_times = []
        for _ in range(5):
            startup_times.append(measure_startup_seconds(site))
            site.stop()
        print(f"second start: median {statistics.median(startup_times):.2f} s, slowest {max(startup_times):.2f} s")
        with site:
            time.sleep(5)
            parent = psutil.Process(site.process.pid)
            process_tree = [parent, *parent.children(recursive=True)]
            initial_cpu_seconds = sum(sum(process.cpu_times()[:2]) for process in process_tree)
            time.sleep(20)
            cpu_seconds = sum(sum(process.cpu_times()[:2]) for process in process_tree) - initial_cpu_seconds
            pss_bytes = sum(process.memory_full_info().pss for process in process_tree)
            cpu_share = cpu_seconds / 20
            print(f"idle: {len(process_tree)} processes, {pss_bytes / 2**20:.0f} MB (PSS), {cpu_share:.1%} of one core")


if __name__ == "__main__":
    main()
