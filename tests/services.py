"""Real PostgreSQL and Redis servers, started for one test or benchmark.

`python -m tests.services COMMAND...` runs a command with TEST_DATABASE_URL set to such a PostgreSQL.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.live_site import find_free_port, wait_until


def find_postgres_bin_directory():
    initdb_on_path = shutil.which("initdb")
    initdb_paths = (
        [Path(initdb_on_path).resolve()] if initdb_on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    )
    return initdb_paths[-1].parent if initdb_paths else None


@contextmanager
def run_postgres():
    """Start a PostgreSQL server in a temporary directory, and yield the URL of an empty database."""
    port = find_free_port()
    with tempfile.TemporaryDirectory(prefix="maklum-postgres-") as directory:
        # PostgreSQL does not run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(directory, user)

        def run_program(program, *arguments):
            command = [find_postgres_bin_directory() / program, "--pgdata", f"{directory}/data", *arguments]
            subprocess.run(command, user=user, cwd=directory, check=True, stdout=subprocess.DEVNULL)

        run_program("initdb", "--username=maklum", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
        run_program(
            "pg_ctl", "start", "--log", f"{directory}/log", "--options", f"-p {port} -h 127.0.0.1 -k {directory}"
        )
        try:
            yield f"postgres://maklum@127.0.0.1:{port}/postgres"
        finally:
            run_program("pg_ctl", "stop", "--mode=immediate")


class Redis:
    """A Redis server without persistence, so a restart loses the queue."""

    def __init__(self):
        self.port = find_free_port()
        self.url = f"redis://127.0.0.1:{self.port}"

    def __enter__(self):
        command = ["redis-server", "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir())
        wait_until(self._is_listening)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.__exit__()
        self.__enter__()

    def _is_listening(self):
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self.port)) == 0


if __name__ == "__main__":
    with run_postgres() as url:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"TEST_DATABASE_URL": url}))
