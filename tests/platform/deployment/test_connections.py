"""Bursts of sign-ups and logins against a real server, and the database connections that its processes keep."""

import re
from contextlib import ExitStack

import psycopg
import pytest

from maklum_platform.server.connections import MAX_CONNECTION_COUNT
from tests.live_site import LiveSite, upload_and_wait, wait_until
from tests.requirements import ROOT
from tests.samples import GREEDY
from tests.soak.sign_ups import count_connections, run_burst


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL and Redis"])
def test_bursts_from_one_ip_succeed_and_leak_no_connection(database, request, tmp_path):
    environment = {}
    if database != "SQLite":
        environment["DATABASE_URL"] = request.getfixturevalue("postgres")
        environment["REDIS_URL"] = request.getfixturevalue("redis").url

    with ExitStack() as stack:
        site = stack.push(LiveSite(tmp_path, environment=environment).start("web"))
        run_burst(site, [f"first{index}" for index in range(30)], 30)
        run_burst(site, [f"second{index}" for index in range(30)], 30)

        assert sum(count_connections(site.process.pid, environment.get("DATABASE_URL"))) <= MAX_CONNECTION_COUNT


def test_32_workers_fit_the_compose_database_and_pages_survive_lost_connections(
    postgres, redis, tmp_path, working_sandbox
):
    environment = {"DATABASE_URL": postgres, "REDIS_URL": redis.url}
    compose = (ROOT / "docker-compose.yml").read_text()
    max_connections, web_process_count = (
        int(re.search(rf"{name}:-(\d+)", compose)[1]) for name in ("POSTGRES_MAX_CONNECTIONS", "MAKLUM_WEB_PROCESSES")
    )

    with LiveSite(
        tmp_path, "--slots", "1", "--sandbox", "bubblewrap", environment=environment
    ).deactivate_house_bots() as site:
        api = site.create_api_client(site.add_user("author"))
        assert upload_and_wait(api, "mine", GREEDY)["status"] == "ready"
        site.create_api_client().get("ladders").raise_for_status()
        heartbeat_query = "SELECT count(*) FROM arena_worker WHERE seen_at > %s"
        with psycopg.connect(postgres, autocommit=True) as database:
            (start_time,) = database.execute("SELECT now()").fetchone()
            wait_until(lambda: database.execute(heartbeat_query, [start_time]).fetchone() == (2,))
            *worker_counts, scheduler_count, web_count = count_connections(site.process.pid, postgres)
            database.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                "WHERE pid != pg_backend_pid() AND backend_type = 'client backend'"
            )

        assert [site.create_api_client().get("ladders").status_code for _ in range(3)] == [200] * 3
        assert [api.get("me").status_code for _ in range(3)] == [200] * 3

    assert len(worker_counts) == 2
    # A Compose worker is these two processes. PostgreSQL reserves 3 connections, and a backup uses 2.
    assert 32 * sum(worker_counts) + scheduler_count + web_process_count * web_count + 5 <= max_connections
    assert (max(worker_counts), scheduler_count, web_count) == (2, 5, MAX_CONNECTION_COUNT)
