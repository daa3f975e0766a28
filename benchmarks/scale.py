"""Times every page, admin list, API endpoint, command and scheduler step on sites of 2,000 bots and of 20.

`--postgres` uses PostgreSQL, and `--keep DIR` keeps the generated SQLite sites for the next run.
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

from tests import services
from tests.live_site import LiveSite

RUN_COUNT = 30
TARGET_MS = 50

PATHS = """
/ /rankings/ /rankings/?after={last_rank} /rankings/?search=bot1999 /rankings/?language=rust /matches/
/matches/?after=40 /bots/{bot}/ /bots/{anchor}/ /bots/{anchor}/?after=40 /bots/{anchor}/?ending=memory
/bots/{anchor}/?result=draw /bots/{anchor}/?result=loss&ending=finished /bots/{anchor}/?opponent=bot1
/versions/{version}/ /versions/{anchor}/ /people/user1/ /people/house/ /matches/9/ /matches/9/games/1/
/matches/9/games/1/embed/ /matches/9/download/ /queue/ /write/ /rules/ /play/ /upload/ /account/tokens/
/versions/{version}/challenge/ /kits/python.zip /tournaments/ /tournaments/new/ /tournaments/swiss/
/tournaments/swiss/rounds/ /tournaments/swiss/chart/ /tournaments/swiss/details/ /tournaments/swiss/projector/
/tournaments/swiss/manage/ /tournaments/swiss/standings.csv
/admin/ /admin/arena/user/ /admin/arena/bot/ /admin/arena/version/ /admin/arena/version/?status__exact=failed
/admin/arena/version/?q=bot1999 /admin/arena/match/ /admin/arena/match/?p={last_page}
/admin/arena/match/?status__exact=void /admin/arena/ladder/ /admin/arena/tournament/ /admin/arena/invitation/
/api/v1/ladders /api/v1/ladders/maklum/standings /api/v1/ladders/maklum/standings?after={last_rank}
/api/v1/ladders/maklum/standings?language=rust /api/v1/bots /api/v1/bots?owner=user1 /api/v1/bots/{bot}
/api/v1/bots/{bot}/history /api/v1/versions?bot={bot} /api/v1/versions/{version} /api/v1/versions/{anchor}/opponents
/api/v1/matches /api/v1/matches?after=60 /api/v1/matches?version={anchor}
/api/v1/matches?bot={anchor}&ending=memory /api/v1/matches?version={anchor}&opponent={bot}
/api/v1/matches/9 /api/v1/matches/9/logs /api/v1/games?version={version}
/api/v1/queue /api/v1/me /api/v1/tournaments /api/v1/tournaments/swiss /api/v1/tournaments/swiss/tables
/api/v1/tournaments/swiss/audit
/bots/{anchor}/?ladder=masters /bots/{anchor}/?ending=forfeit /admin/arena/match/?q=bot1
/api/v1/bots/{anchor}/lost-games
""".split()  # noqa: SIM905

PARAMETERS_SCRIPT = """
import json
from django.test import Client
from maklum_arena.accounts.services.tokens import issue_token
staff, client, bot = User.objects.get(username="organiser"), Client(), Bot.objects.get(name="bot3")
client.force_login(staff)
staff.tokens.all().delete()
print(json.dumps({
    "bot": bot.pk, "version": bot.playing_id, "anchor": Bot.objects.get(name="sampan").pk,
    "last_rank": max(0, Rating.objects.exclude(rank=None).count() - 30), "last_page": Match.objects.count() // 20,
    "session": client.cookies["sessionid"].value, "token": issue_token(staff, "benchmark")[1],
    "games": 16 * Match.objects.filter(kind="ladder").count(),
}))
"""

SCHEDULER_STEPS_SCRIPT = """
import json, time
from django.db import transaction
from maklum_arena.scheduler import cleanup, loop
from maklum_arena.ladders.services import matchmaking
def measure_seconds(step):
    start_time = time.perf_counter()
    step()
    return time.perf_counter() - start_time
with transaction.atomic():
    Worker.objects.create(name="benchmark", lane="slot", languages=["python"])
    loop.refit_changed_ladders()
    steps = {"iteration that chooses matches": measure_seconds(loop.run_iteration)}
    steps |= {"iteration with a full queue": measure_seconds(loop.run_iteration)}
    Pairing.objects.filter(pk__lt=20).update(wins=5)
    matchmaking.invalidate_ladders()
    steps |= {"warm refit": measure_seconds(loop.refit_changed_ladders)}
    steps |= {"cleanup": measure_seconds(cleanup.delete_expired_data)}
    transaction.set_rollback(True)
print(json.dumps(steps))
"""


def measure_seconds(step) -> float:
    start_time = time.perf_counter()
    step()
    return time.perf_counter() - start_time


def fill_site(site: LiveSite, bot_count: int) -> None:
    if site.run_python("print(User.objects.count())") == "1\n":
        command = [sys.executable, "-m", "benchmarks.generate_data", site.data_directory, str(bot_count)]
        subprocess.run(command, env=site.environment, check=True)
        if "DATABASE_URL" in site.environment:
            site.run_python("from django.db import connection; connection.cursor().execute('VACUUM ANALYZE')")


def measure_site(site: LiveSite, bot_count: int) -> tuple[dict[str, float], dict[str, float]]:
    """The 95th percentile of each path in ms, and the seconds of each other step."""
    fill_site(site, bot_count)
    parameters = json.loads(site.run_python(PARAMETERS_SCRIPT))
    steps = json.loads(site.run_python(SCHEDULER_STEPS_SCRIPT))
    if (database := site.data_directory / "maklum.sqlite3").exists():
        print(
            f"{bot_count} bots: {database.stat().st_size / parameters['games']:.0f} bytes a game, "
            "all tables and indexes included"
        )

    headers = {"Authorization": f"Bearer {parameters['token']}"}
    page_times = {}
    site.start("web")
    try:
        with httpx.Client(base_url=site.url, headers=headers, cookies={"sessionid": parameters["session"]}) as client:
            for path in PATHS:
                url = path.format(**parameters)
                times = [
                    measure_seconds(lambda url=url: client.get(url).raise_for_status()) for _ in range(RUN_COUNT + 2)
                ]
                page_times[path] = 1000 * statistics.quantiles(times[2:], n=20, method="inclusive")[-1]
    finally:
        site.stop()
    with tempfile.TemporaryDirectory() as directory:
        steps["maklum adduser"] = measure_seconds(lambda: site.run_command("adduser", f"new{time.time_ns()}"))
        steps["maklum backup"] = measure_seconds(lambda: site.run_command("backup", f"{directory}/backup.zip"))
        steps["maklum restore"] = measure_seconds(
            lambda: LiveSite(directory).run_command("restore", f"{directory}/backup.zip")
        )
    return page_times, steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    measurements = []
    for bot_count in (20, 2000):
        with ExitStack() as stack:
            directory = (options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))) / str(bot_count)
            directory.mkdir(parents=True, exist_ok=True)
            database = {"DATABASE_URL": stack.enter_context(services.run_postgres())} if options.postgres else {}
            measurements.append(measure_site(LiveSite(directory, environment=database), bot_count))
    (small_pages, small_steps), (large_pages, large_steps) = measurements

    print(f"{'p95 of ' + str(RUN_COUNT) + ' requests, ms':58}  small  large  ratio")
    for path in sorted(PATHS, key=large_pages.get):
        suffix = "  MISSED" if large_pages[path] > min(TARGET_MS, 2 * small_pages[path]) else ""
        print(
            f"{path:58}{small_pages[path]:7.1f}{large_pages[path]:7.1f}"
            f"{large_pages[path] / small_pages[path]:7.1f}{suffix}"
        )
    print("Seconds")
    for step, seconds in large_steps.items():
        print(f"{step:58}{small_steps[step]:7.3f}{seconds:7.3f}")


if __name__ == "__main__":
    main()
