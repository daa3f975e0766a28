"""A real `maklum up`, for tests and benchmarks that use the site from outside."""

import os
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from functools import cache
from pathlib import Path

import httpx

from tests.requirements import ROOT

MAKLUM = str(Path(sys.executable).with_name("maklum"))
DATABASE_NAME = "maklum.sqlite3"


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def wait_until(predicate, timeout=120, interval=0.1):
    """Return the first truthy result of `predicate`. `timeout`, in seconds, only ends a test that hangs."""
    deadline = time.monotonic() + timeout
    while not (result := predicate()):
        assert time.monotonic() < deadline, f"timed out after {timeout} s; last result: {result!r}"
        time.sleep(interval)
    return result


@cache
def build_migrated_database():
    """The content of an SQLite database with every table and no row of a site. Migrating takes seconds."""
    with tempfile.TemporaryDirectory() as directory:
        environment = LiveSite(directory).environment
        subprocess.run([sys.executable, "manage.py", "migrate", "-v0"], env=environment, cwd=ROOT, check=True)
        with closing(sqlite3.connect(Path(directory, "data", DATABASE_NAME))) as connection:
            return connection.serialize()


class LiveSite:
    def __init__(self, directory, *options, environment=None, command=MAKLUM):
        self.data_directory = Path(directory) / "data"
        self.log_path = Path(directory) / "site.log"
        self.port = find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.options = options
        self.command = command
        self.environment = {**os.environ, "MAKLUM_DATA": str(self.data_directory), **(environment or {})}
        self.environment["DJANGO_SETTINGS_MODULE"] = "maklum_platform.settings"
        self.environment.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)
        self.process = None

    def spawn_command(self, *arguments):
        """Start any long-running command of this site, such as `worker`."""
        with self.log_path.open("a") as log:
            return subprocess.Popen(
                [self.command, *arguments], env=self.environment, cwd=self.data_directory.parent, stdout=log, stderr=log
            )

    def start(self, command_name="up"):
        self.process = self.spawn_command(command_name, "--port", str(self.port), *self.options)
        wait_until(self._is_serving, interval=0.02)
        return self

    def stop(self, stop_signal=signal.SIGINT):
        self.process.send_signal(stop_signal)
        status = self.process.wait(30)
        wait_until(lambda: not self._is_healthy())
        return status

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.stop(signal.SIGTERM)

    def run_command(self, *arguments):
        result = subprocess.run([self.command, *arguments], env=self.environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def run_python(self, code):
        """Run `code` on the site's database, with every model imported, and return its standard output."""
        prelude = (
            "from maklum_platform.server import bootstrap; bootstrap.start_django(); bootstrap.migrate_database()\n"
            "from maklum_arena.models import *\n"
        )
        result = subprocess.run(
            [sys.executable, "-c", prelude + code], env=self.environment, cwd=ROOT, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    def copy_migrated_database(self):
        """Give a new SQLite site its tables, which is faster than migrating."""
        path = Path(self.environment["MAKLUM_DATA"], DATABASE_NAME)
        if not self.environment.get("DATABASE_URL") and not path.exists():
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            path.write_bytes(build_migrated_database())
        return self

    def deactivate_house_bots(self):
        """Remove the house bots from the ladders, so that their matches use no CPU, and raise the quotas."""
        self.copy_migrated_database()
        self.run_python(
            "Version.objects.update(status='ready'); Bot.objects.update(playing=None)\n"
            "SiteSettings.objects.update(uploads_per_hour=10_000, challenges_per_hour=10_000)"
        )
        return self

    def add_user(self, name, *options):
        """Create an account and return its API token."""
        return self.run_command("adduser", name, *options).splitlines()[-1]

    def create_api_client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=60)

    def _is_healthy(self):
        try:
            return httpx.get(f"{self.url}/healthz", verify=False).status_code == 200
        except httpx.TransportError:
            return False

    def _is_serving(self):
        assert self.process.poll() is None, self.log_path.read_text()
        return self._is_healthy()


def upload_and_wait(api, name, code, filename="bot.py", **form):
    """Upload `code` as a version of bot `name`, and return the version once its trial has finished."""
    response = api.post(f"bots/{name}/versions", files={"file": (filename, code)}, data=form)
    assert response.status_code in (200, 201), response.text
    return wait_for_completion(api, f"versions/{response.json()['id']}")


def wait_for_completion(api, path):
    """Poll `path` until its status is final, and return the response body."""

    def fetch_completed_resource():
        resource = api.get(path).json()
        return resource["status"] not in ("pending", "queued", "running") and resource

    return wait_until(fetch_completed_resource)
