"""A production topology: a web server, two schedulers and two workers that share only PostgreSQL, Redis and files."""

import random
import signal
import subprocess
import time
from contextlib import suppress

import psutil

from tests.live_site import LiveSite, upload_and_wait, wait_until
from tests.samples import GREEDY


def assert_site_consistent(site):
    """Run `consistency.assert_consistent` on the database of `site`."""
    code = "from tests.platform.deployment.consistency import assert_consistent; assert_consistent()"
    assert site.run_python(code) == "consistent\n"


class Cluster:
    def __init__(self, directory, postgres, redis, sandbox):
        environment = {"DATABASE_URL": postgres, "REDIS_URL": redis.url, "MAKLUM_FILES": str(directory / "files")}
        self.site = LiveSite(directory, environment=environment).deactivate_house_bots()
        self.redis, self.sandbox = redis, sandbox
        self.schedulers, self.workers, self.observed_processes = [], [], set()

    def __enter__(self):
        self.site.start("web")
        self.api = self.site.create_api_client(self.site.add_user("organiser", "--admin"))
        self.schedulers = [self.site.spawn_command("scheduler") for _ in range(2)]
        self.workers = [self._start_worker(index) for index in range(2)]
        return self

    def __exit__(self, *_):
        for process in [*self.schedulers, *self.workers]:
            process.terminate()
        for process in [*self.schedulers, *self.workers]:
            process.wait(30)
        self.site.__exit__()

    def list_process_tree(self, index):
        """Return all processes of the worker at `index`, including its bots."""
        parent = psutil.Process(self.workers[index].pid)
        processes = [parent, *parent.children(recursive=True)]
        self.observed_processes.update(processes)
        return processes

    def kill_worker(self, index):
        """Send SIGKILL to the worker at `index` but not to its bots, as the OOM killer would, then restart it."""
        parent, *_ = self.list_process_tree(index)
        for process in [parent, *parent.children()]:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGKILL)
        self.workers[index].wait()
        self.workers[index] = self._start_worker(index)

    def create_challenges(self, match_count, pair_count, code=GREEDY):
        version_ids = [upload_and_wait(self.api, name, f"{code}# {name}", hold="true")["id"] for name in ("one", "two")]
        payload = {"versions": version_ids, "pairs": pair_count}
        return [self.api.post("matches", json=payload).json()["id"] for _ in range(match_count)]

    def get_queue_summary(self, kind):
        return next(row for row in self.api.get("queue").json()["lines"] if row["kind"] == kind)

    def count_unfinished_jobs(self):
        return sum(row["waiting"] + row["running"] for row in self.api.get("queue").json()["lines"])

    def list_containers(self):
        label = self.site.run_python("print(SiteSettings.load().label)").strip()
        result = subprocess.run(
            ["docker", "ps", "--all", "--format", "{{.Labels}}"], capture_output=True, text=True, check=True
        )
        return [line for line in result.stdout.splitlines() if label in line]

    def _start_worker(self, index):
        data_directory = self.site.data_directory.parent / f"worker-{index}"
        return self.site.spawn_command("worker", "--slots", "1", "--sandbox", self.sandbox, "--data", data_directory)


def run_fault_soak(cluster, match_count, kill_count, code=GREEDY, seed=0):
    """Play matches while workers are killed at random and Redis loses its queue. Leaves the cluster stopped."""
    rng = random.Random(seed)
    with cluster:
        match_ids = cluster.create_challenges(match_count, 4, code)
        initial_job_count = cluster.count_unfinished_jobs()
        for kill_index in range(kill_count):
            # Kills are evenly spaced over the run, and each occurs while a match is running.
            threshold = initial_job_count * (kill_count - kill_index) / (kill_count + 1)
            wait_until(
                lambda threshold=threshold: (
                    cluster.count_unfinished_jobs() <= threshold and cluster.get_queue_summary("challenge")["running"]
                ),
                600,
            )
            time.sleep(rng.uniform(0, 0.2))
            cluster.kill_worker(rng.randrange(2))
            if kill_index % 3 == 0:
                cluster.redis.restart()
        wait_until(lambda: not cluster.count_unfinished_jobs(), 1800, interval=0.5)

        assert all(cluster.api.get(f"matches/{match_id}").json()["status"] == "finished" for match_id in match_ids)
        assert_site_consistent(cluster.site)
        for index in range(2):
            cluster.list_process_tree(index)
    wait_until(lambda: not filter_running(cluster.observed_processes), 20)
    if cluster.sandbox == "docker":
        assert cluster.list_containers() == []


def filter_running(processes):
    def is_running(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE and process.name()
        except psutil.NoSuchProcess:
            return False

    return list(filter(is_running, processes))
