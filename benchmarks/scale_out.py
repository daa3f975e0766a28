"""Many slots on one PostgreSQL and Redis: `python -m benchmarks.scale_out [slots [COUNT [SECONDS]] | workers]`.

- slots: the real scheduler feeds simulated slots. Each takes a broker message when idle, claims and stores with the
  worker's own functions, and waits SECONDS (default 1) in place of playing.
- workers: the database connections of real worker processes, against the limit in `docker-compose.yml`.
"""

import heapq
import multiprocessing
import random
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
from django.db import connection

from benchmarks.temporary_site import open_temporary_site
from benchmarks.tournament_cost import play_random_match
from maklum_engine.terms import Terms
from tests.live_site import MAKLUM, wait_until
from tests.requirements import ROOT

WARM_UP_SECONDS = 10
DURATION_SECONDS = 20
PROCESS_COUNT = 4
BOT_COUNT = 600


def create_rated_bots():
    """Each has 32 pairs already, so that the matchmaker does not limit its queued matches."""
    from django.db.models import OuterRef, Subquery

    from maklum_arena.models import Bot, Ladder, Pairing, Trial, User, Version

    Bot.objects.update(playing=None)
    Version.objects.update(status="ready")
    users = User.objects.bulk_create(User(username=f"author{number}") for number in range(BOT_COUNT))
    bots = Bot.objects.bulk_create(Bot(owner=user, name="bot") for user in users)
    versions = Version.objects.bulk_create(
        Version(bot=bot, number=1, language="python", sha256=f"{bot.pk:064x}", status="ready") for bot in bots
    )
    Bot.objects.filter(name="bot").update(playing=Subquery(Version.objects.filter(bot=OuterRef("pk")).values("pk")))
    for ladder in Ladder.objects.all():
        Trial.objects.bulk_create(
            Trial(version=version, switches=ladder.ruleset.switches, status="passed", requested_at=version.created_at)
            for version in versions
        )
        matchups = {
            tuple(sorted((version.pk, opponent.pk)))
            for version in versions
            for opponent in random.sample(versions, 2)
            if opponent != version
        }
        Pairing.objects.bulk_create(
            Pairing(ladder=ladder, first_id=first, second_id=second, wins=4, losses=4) for first, second in matchups
        )


def simulate_slots(slot_count, match_seconds, start_time, results):
    """Slots that share one connection, so a slot that waits for another's query counts as idle."""
    from celery import current_app
    from django.db.models.functions import Now

    from maklum_arena.jobs.services import claim_job, finish_job
    from maklum_arena.matches.services.lifecycle import store_result
    from maklum_arena.models import Match, Worker
    from maklum_arena.tournaments.services.transitions import advance_after_result

    played_matches = [play_random_match(Terms(seed=seed)) for seed in range(20)]
    idle_workers = Worker.objects.bulk_create(Worker(lane="slot", languages=["python"]) for _ in range(slot_count))
    worker_ids, channel = [worker.pk for worker in idle_workers], current_app.connection_for_read().default_channel
    running, claim_times, heartbeat_time, first_cpu_seconds = [], [], 0, None

    def start_match(worker):
        if job := claim_job(worker):
            match = Match.objects.prefetch_sides().get(pk=job.match_id)
            claim_times.append(time.monotonic())
            heapq.heappush(running, (claim_times[-1] + match_seconds, worker.pk, worker, job, match))
        else:
            idle_workers.append(worker)

    while (now := time.monotonic()) < start_time + DURATION_SECONDS:
        if first_cpu_seconds is None and now >= start_time:
            first_cpu_seconds = time.process_time()
        if now > heartbeat_time:
            Worker.objects.filter(pk__in=worker_ids).update(seen_at=Now())
            heartbeat_time = now + 4
        if running and running[0][0] <= now:
            _, _, worker, job, match = heapq.heappop(running)
            with advance_after_result(match):
                if finish_job(job):
                    store_result(match, random.choice(played_matches), match_seconds)
            start_match(worker)
        elif idle_workers and channel.basic_get("slot", no_ack=True):
            start_match(idle_workers.pop())
        else:
            time.sleep(min(running[0][0] - now, 0.02) if running else 0.02)
    end_time = start_time + DURATION_SECONDS
    busy_seconds = sum(max(0, min(at + match_seconds, end_time) - max(at, start_time)) for at in claim_times)
    results.put((busy_seconds / match_seconds, time.process_time() - first_cpu_seconds))


def start_command(stack, *arguments):
    process = stack.enter_context(subprocess.Popen([MAKLUM, *arguments], stdout=subprocess.DEVNULL))
    stack.callback(process.terminate)
    return psutil.Process(process.pid)


def query_rows(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchall()


def measure_slots(slot_count=256, match_seconds=1):
    create_rated_bots()
    connection.cursor().execute("ANALYZE")
    connection.close()
    context = multiprocessing.get_context("fork")
    results, start_time = context.Queue(), time.monotonic() + WARM_UP_SECONDS
    with ExitStack() as stack:
        scheduler = start_command(stack, "scheduler")
        for _ in range(PROCESS_COUNT):
            arguments = slot_count // PROCESS_COUNT, match_seconds, start_time, results
            context.Process(target=simulate_slots, args=arguments, daemon=True).start()
        time.sleep(WARM_UP_SECONDS)
        backend_ids = query_rows("SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend'")
        groups = [[scheduler, *scheduler.children()], [psutil.Process(pid) for (pid,) in backend_ids]]

        def list_cpu_seconds():
            return [sum(sum(process.cpu_times()[:2]) for process in group if process.is_running()) for group in groups]

        first_seconds, samples = list_cpu_seconds(), []
        while time.monotonic() < start_time + DURATION_SECONDS - 0.2:
            samples += query_rows(
                "SELECT (SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'),"
                "(SELECT count(*) FROM arena_job WHERE leased_until IS NULL)"
            )
            time.sleep(0.1)
        scheduler_seconds, database_seconds = (b - a for a, b in zip(first_seconds, list_cpu_seconds(), strict=True))
        match_count, worker_seconds = map(
            sum, zip(*(results.get(timeout=60) for _ in range(PROCESS_COUNT)), strict=True)
        )
    busy_share = match_count * match_seconds / slot_count / DURATION_SECONDS
    print(f"{slot_count} slots: {busy_share:.0%} busy (target 90%), {match_count / DURATION_SECONDS:.0f} matches/s")
    for name, seconds in (
        ("claim and store", worker_seconds),
        ("PostgreSQL", database_seconds),
        ("scheduler", scheduler_seconds),
    ):
        print(f"  {name}: {seconds / match_count * 1000:.1f} ms of CPU a match, {seconds / DURATION_SECONDS:.2f} cores")
    lock_counts, waiting_counts = zip(*samples, strict=True)
    print(f"  connections waiting for a lock: {sum(lock_counts) / len(samples):.2f} on average")
    print(f"  no job was waiting in {waiting_counts.count(0)} of {len(samples)} samples")


def measure_workers(process_count=32):
    from maklum_arena.models import Worker

    limit = int(re.search(r"POSTGRES_MAX_CONNECTIONS:-(\d+)", Path(ROOT, "docker-compose.yml").read_text())[1])
    with ExitStack() as stack:
        start_command(stack, "worker", "--sandbox", "bubblewrap", "--slots", str(process_count - 1))
        wait_until(lambda: Worker.objects.count() == process_count)
        time.sleep(6)  # Each heartbeat thread connects at its first heartbeat.
        [(count,)] = query_rows("SELECT count(*) - 1 FROM pg_stat_activity WHERE backend_type = 'client backend'")
    print(f"{process_count} worker processes: {count} connections, of the shipped limit of {limit}")


if __name__ == "__main__":
    if len(sys.argv) == 1:
        commands = ([sys.executable, "-m", __spec__.name, name] for name in ("slots", "workers"))
        sys.exit(max(map(subprocess.call, commands)))
    with open_temporary_site(use_postgres=True):
        {"slots": measure_slots, "workers": measure_workers}[sys.argv[1]](*map(int, sys.argv[2:]))
