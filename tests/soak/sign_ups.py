"""A class behind one client IP signs up and logs in: no request is rejected, and no connection leaks."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil

from maklum_platform.server.connections import MAX_CONNECTION_COUNT
from tests import services
from tests.live_site import LiveSite
from tests.samples import PASSWORD


def submit_form(site, path, form):
    """From a new browser, which has no cookies."""
    with httpx.Client(base_url=site.url, timeout=120, verify=False) as client:
        client.get(path).raise_for_status()
        response = client.post(path, data=form | {"csrfmiddlewaretoken": client.cookies["csrftoken"]})
        assert response.status_code == 302 and "sessionid" in client.cookies, (path, response.status_code)


def run_burst(site, usernames, concurrency):
    """The seconds that all sign-ups took, and then all logins."""
    forms_by_path = {
        "/accounts/signup/": [{"username": name, "password1": PASSWORD, "password2": PASSWORD} for name in usernames],
        "/accounts/login/": [{"login": name, "password": PASSWORD} for name in usernames],
    }
    durations = []
    for path, forms in forms_by_path.items():
        start_time = time.monotonic()
        with ThreadPoolExecutor(concurrency) as executor:
            for future in [executor.submit(submit_form, site, path, form) for form in forms]:
                future.result()
        durations.append(time.monotonic() - start_time)
    return durations


def count_connections(process_id, database_url=None):
    """The number of database connections of each descendant process that has any."""
    counts = []
    for process in psutil.Process(process_id).children(recursive=True):
        if database_url:
            port = httpx.URL(database_url).port
            counts.append(
                sum(bool(socket.raddr) and socket.raddr.port == port for socket in process.net_connections("tcp"))
            )
        else:
            # Each SQLite connection opens the write-ahead log once.
            counts.append(sum(file.path.endswith("-wal") for file in process.open_files()))
    return sorted(count for count in counts if count)


def run_soak(label, environment):
    with (
        tempfile.TemporaryDirectory() as directory,
        LiveSite(directory, environment=environment).deactivate_house_bots() as site,
    ):
        for burst_index in range(3):
            durations = run_burst(site, [f"student{burst_index}-{index}" for index in range(300)], 60)
            counts = count_connections(site.process.pid, environment.get("DATABASE_URL"))
            print(
                f"{label}: 300 sign-ups in {durations[0]:.1f} s, logins in {durations[1]:.1f} s; {counts=}", flush=True
            )
            assert max(counts) <= MAX_CONNECTION_COUNT


if __name__ == "__main__":
    run_soak("SQLite", {})
    with services.run_postgres() as database_url, services.Redis() as redis:
        run_soak("PostgreSQL and Redis", {"DATABASE_URL": database_url, "REDIS_URL": redis.url})
