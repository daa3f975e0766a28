"""The scheduler of a real site with one slot: `python -m benchmarks.scheduler [--postgres] [new|ladder|courses]...`.

- new: the house bots' margins and the site's CPU use, 20 s after the first start.
- ladder: the scheduler's CPU time for each ladder match, the slot's idle time, and a double knockout meanwhile.
- courses: the scheduler's idle CPU use with 200 course ladders.
"""

import json
import sys
import tempfile
import time
from contextlib import contextmanager

import psutil

from benchmarks.load_fixture import upload_bots
from benchmarks.temporary_site import start_service_environment
from tests.live_site import LiveSite, wait_until

LADDER_SECONDS = 20
IDLE_SECONDS = 5
BOT_COUNT = 16
COURSE_COUNT = 200

_SAMPLE_QUEUE_SCRIPT = """
import json, time, psutil
scheduler, finished_matches = psutil.Process({pid}), Match.objects.filter(status="finished")
first_count, first_cpu_seconds, samples = finished_matches.count(), sum(scheduler.cpu_times()[:2]), []
for _ in range({seconds} * 20):
    time.sleep(0.05)
    samples.append(not Job.objects.exists())
print(json.dumps([finished_matches.count() - first_count, sum(scheduler.cpu_times()[:2]) - first_cpu_seconds, samples]))
"""

_PLAY_KNOCKOUT_SCRIPT = """
import json, time
from django.utils import timezone
from tests.arena.factories import create_user
from tests.arena.tournaments.factories import create_test_tournament, start_tournament
import maklum_platform.server.celery_app
staff = create_user("organiser", admin=True)
tournament = create_test_tournament(staff, "double-knockout", Version.objects.exclude(language="house"), pairs=8)
start_tournament(staff, tournament)
start_time = timezone.now()
while tournament.status != "finished":
    time.sleep(0.5)
    tournament.refresh_from_db()
assert Job.objects.filter(priority=Job.Priority.LADDER).exists(), "the ladders converged during the measurement"
durations = list(Match.objects.filter(kind="tournament").values_list("duration_seconds", flat=True))
print(json.dumps([(tournament.finished_at - start_time).total_seconds(), durations]))
"""

_CREATE_COURSES_SCRIPT = """
from maklum_arena.ladders.services.course_ladders import create_course_ladder
for number in range({count}):
    create_course_ladder(Course.objects.create(slug=f"course{{number}}", name=f"Course {{number}}"))
"""

_WAIT_FOR_IDLE_SCRIPT = """
from tests.live_site import wait_until
wait_until(lambda: not Version.objects.filter(status="pending").exists(), interval=1)
wait_until(lambda: not any(ladder.is_busy for ladder in Ladder.objects.all()), interval=1)
"""


@contextmanager
def create_site():
    with tempfile.TemporaryDirectory() as directory, start_service_environment("--postgres" in sys.argv) as environment:
        yield LiveSite(directory, "--sandbox", "bubblewrap", "--slots", "1", environment=environment)


def find_scheduler(site):
    """Of the site's processes, only the scheduler loads SciPy's sparse matrices."""
    return wait_until(
        lambda: next(
            (
                child
                for child in psutil.Process(site.process.pid).children()
                if any("scipy/sparse" in mapping.path for mapping in child.memory_maps())
            ),
            None,
        )
    )


def measure_cpu_share(processes):
    def sum_cpu_seconds():
        return sum(sum(process.cpu_times()[:4]) for process in processes)

    first_seconds = sum_cpu_seconds()
    time.sleep(IDLE_SECONDS)
    return (sum_cpu_seconds() - first_seconds) / IDLE_SECONDS


def measure_new_site():
    with create_site() as site, site:
        time.sleep(20)
        api = site.create_api_client()
        rows = [row for slug in ("maklum", "masters") for row in api.get(f"ladders/{slug}/standings").json()["items"]]
        share = measure_cpu_share(psutil.Process(site.process.pid).children(recursive=True))
        max_margin = max((row["margin"] for row in rows), default=float("inf"))
        print(f"A new site after 20 s: {len(rows)} of 12 house ratings, widest margin {max_margin:.0f} (target 100)")
        print(f"  {share:.1%} of a core (target 5%)")


def measure_busy_ladders():
    with create_site() as site, site.deactivate_house_bots():
        upload_bots(site, BOT_COUNT)
        script = _SAMPLE_QUEUE_SCRIPT.format(pid=find_scheduler(site).pid, seconds=LADDER_SECONDS)
        match_count, cpu_seconds, samples = json.loads(site.run_python(script))
        print(f"Scheduler: {cpu_seconds / match_count * 1000:.1f} ms of CPU a match (target 3), {match_count} matches")
        print(f"  the queue was empty in {sum(samples)} of {len(samples)} samples (target 0)", flush=True)
        seconds, durations = json.loads(site.run_python(_PLAY_KNOCKOUT_SCRIPT))
        print(
            f"A double knockout of {BOT_COUNT}: {seconds:.1f} s for {len(durations)} matches, "
            f"{seconds / sum(durations):.2f} times their {sum(durations):.1f} s of play (target 1.5)"
        )


def measure_course_ladders():
    with create_site() as site:
        site.run_python(_CREATE_COURSES_SCRIPT.format(count=COURSE_COUNT))
        with site:
            scheduler = find_scheduler(site)
            site.run_python(_WAIT_FOR_IDLE_SCRIPT)
            print(f"Idle scheduler with {COURSE_COUNT} course ladders: {measure_cpu_share([scheduler]):.1%} of a core")


if __name__ == "__main__":
    measurements = {"new": measure_new_site, "ladder": measure_busy_ladders, "courses": measure_course_ladders}
    for name in [argument for argument in sys.argv[1:] if argument != "--postgres"] or measurements:
        measurements[name]()
