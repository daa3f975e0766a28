"""Measures ladder games per second through the queue, sandbox, database and fit, against the baselines.

Docker is measured where DOCKER_HOST is set, and PostgreSQL with Redis where they are installed.
"""

import os
import shutil
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime

from benchmarks.baselines import measure_docker_run, measure_kaggle_environments
from benchmarks.load_fixture import upload_bots
from tests import services
from tests.live_site import LiveSite

DURATION_SECONDS = 12

_COUNT_GAMES_SCRIPT = """
matches = Match.objects.filter(kind="ladder", finished_at__range=["{start_time}", "{end_time}"])
assert not Side.objects.filter(forfeits__gt=0).exists(), "a bot forfeited"
assert any(ladder.is_busy for ladder in Ladder.objects.all()), "the ladders converged during the measurement"
print(sum(2 * match.pairs for match in matches))
"""


def measure_games_per_second(sandbox: str, use_postgres: bool, slot_count: int) -> float:
    with ExitStack() as stack:
        environment = {}
        if use_postgres:
            environment["DATABASE_URL"] = stack.enter_context(services.run_postgres())
            environment["REDIS_URL"] = stack.enter_context(services.Redis()).url
        directory = stack.enter_context(tempfile.TemporaryDirectory())
        site = LiveSite(
            directory, "--sandbox", sandbox, "--slots", str(slot_count), environment=environment
        ).deactivate_house_bots()
        with site:
            upload_bots(site, 12)
            start_time = datetime.now(UTC)
            time.sleep(DURATION_SECONDS)
            end_time = datetime.now(UTC)
            return (
                int(site.run_python(_COUNT_GAMES_SCRIPT.format(start_time=start_time, end_time=end_time)))
                / DURATION_SECONDS
            )


def main() -> None:
    baselines = {
        "bubblewrap": ("kaggle-environments", measure_kaggle_environments(), "15 times that, or 20 on two slots")
    }
    if os.environ.get("DOCKER_HOST"):
        baselines["docker"] = ("docker run", measure_docker_run(), "5 times that")
    postgres_options = (
        [False, True] if services.find_postgres_bin_directory() and shutil.which("redis-server") else [False]
    )
    for sandbox, (baseline_name, baseline_rate, target) in baselines.items():
        print(
            f"{baseline_name}: {baseline_rate:.1f} games/s; the target for {sandbox} is {target}",
            flush=True,
        )
        for use_postgres in postgres_options:
            one_slot_rate, two_slot_rate = (
                measure_games_per_second(sandbox, use_postgres, slot_count) for slot_count in (1, 2)
            )
            print(
                f"  {'PostgreSQL and Redis' if use_postgres else 'embedded':21}one slot {one_slot_rate:6.1f} games/s "
                f"({one_slot_rate / baseline_rate:.1f} times), "
                f"two slots {two_slot_rate:6.1f} ({two_slot_rate / baseline_rate:.1f} times)",
                flush=True,
            )


if __name__ == "__main__":
    main()
