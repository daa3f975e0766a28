"""50 readers on loopback for a minute while matches run: no request fails and no bot loses on time."""

import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from benchmarks.load_fixture import count_finished_matches, upload_bots
from tests.live_site import LiveSite

# It runs its clock down to 0.1 s, so time that is wrongly charged to it causes a forfeit.
CPU_BOUND_BOT = """
import random
from maklum_engine import run, time_left

def choose_pit(position):
    min_time_left = max(0.1, time_left() * 0.8)
    while time_left() > min_time_left:
        pass
    return random.choice(position.legal_pits())

run(choose_pit)
"""
PATHS = ["/", "/rankings/", "/matches/", "/bots/7/", "/queue/", "/api/v1/ladders/maklum/standings", "/api/v1/matches"]


def run_read_load(site, reader_count, duration_seconds):
    """Returns the duration of each request, and the count of matches that finished meanwhile."""
    upload_bots(site, 3)
    site.run_python("Ladder.objects.update(clock='0.3+0.002')")
    upload_bots(site, 2, CPU_BOUND_BOT, "solver")
    initial_match_count, deadline = count_finished_matches(site), time.monotonic() + duration_seconds

    def run_reader(reader_index):
        times = []
        with httpx.Client(base_url=site.url, timeout=30, verify=False) as client:
            while time.monotonic() < deadline:
                response = client.get(PATHS[(reader_index + len(times)) % len(PATHS)]).raise_for_status()
                times.append(response.elapsed.total_seconds())
        return times

    with ThreadPoolExecutor(reader_count) as pool:
        times = [duration for durations in pool.map(run_reader, range(reader_count)) for duration in durations]
    match_count = count_finished_matches(site) - initial_match_count
    assert match_count > 0
    assert (
        site.run_python(
            "print(Side.objects.filter(forfeits__gt=0).count(), Match.objects.filter(status='void').count())"
        )
        == "0 0\n"
    )
    return times, match_count


if __name__ == "__main__":
    sandbox = sys.argv[1] if len(sys.argv) > 1 else "bubblewrap"
    with (
        tempfile.TemporaryDirectory() as directory,
        LiveSite(directory, "--sandbox", sandbox).deactivate_house_bots() as site,
    ):
        times, match_count = run_read_load(site, 50, 60)
    print(
        f"50 readers: {len(times) / 60:.0f} requests/s, median {statistics.median(times):.2f} s, slowest "
        f"{max(times):.2f} s, no error; about {match_count} matches ended, with no forfeit"
    )
