"""Fault injection into real processes that use PostgreSQL and Redis."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.live_site import upload_and_wait, wait_for_completion, wait_until
from tests.platform.deployment.cluster import Cluster, assert_site_consistent, run_fault_soak
from tests.samples import GREEDY, SLOW

CLOSE_LADDERS = """
from maklum_arena.ladders.services.closing import close_ladder
for ladder in Ladder.objects.all():
    close_ladder(ladder)
"""
# A closed ladder is never refitted. It is reopened within one transaction, so the scheduler enqueues no match.
RECOMPUTE_RATINGS = """
from django.db import transaction
from maklum_arena.ladders.services.closing import close_ladder
with transaction.atomic():
    Rating.objects.update(elo=0, pairs=1)
    Ladder.objects.update(is_open=True, fitted_revision=0)
    for ladder in Ladder.objects.all():
        close_ladder(ladder)
"""


@pytest.fixture
def cluster(tmp_path, postgres, redis, working_sandbox):
    return Cluster(tmp_path, postgres, redis, "bubblewrap")


def test_killed_workers_and_lost_queue_produce_one_result_per_match(cluster):
    run_fault_soak(cluster, match_count=16, kill_count=2, code=SLOW)


def test_killed_worker_leaves_no_container(tmp_path, postgres, redis, docker_engine):
    run_fault_soak(Cluster(tmp_path, postgres, redis, "docker"), match_count=8, kill_count=1, code=SLOW)


def test_duplicate_messages_expired_lease_and_lost_connections_produce_one_result(cluster):
    with cluster:
        (match_id,) = cluster.create_challenges(1, 20, SLOW)
        lease_holder_code = "print(Job.objects.exclude(worker=None).get().worker.name.rpartition(':')[2])"
        wait_until(lambda: cluster.get_queue_summary("challenge")["running"], interval=0.01)
        stopped_processes = [
            process for index in range(2) for process in cluster.list_process_tree(index)[0].children()
        ]
        for process in stopped_processes:
            process.send_signal(signal.SIGSTOP)
        try:
            pid = int(cluster.site.run_python(lease_holder_code))
            for process in stopped_processes:
                if process.pid != pid:
                    process.send_signal(signal.SIGCONT)
            cluster.site.run_python(
                "from maklum_arena.jobs.services import notify_worker\n"
                "for lane in list(Worker.Lane) * 5: notify_worker(lane)"
            )
            first_result = wait_for_completion(cluster.api, f"matches/{match_id}")
        finally:
            for process in stopped_processes:
                process.send_signal(signal.SIGCONT)

        # As when PostgreSQL restarts, every process loses its connection.
        cluster.site.run_python(
            "from django.db import connection\n"
            "connection.cursor().execute('SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
            "WHERE pid <> pg_backend_pid() AND datname = current_database()')"
        )
        later_match_ids = cluster.create_challenges(4, pair_count=1)
        statuses = [wait_for_completion(cluster.api, f"matches/{pk}")["status"] for pk in later_match_ids]
        assert statuses == ["finished"] * 4
        assert cluster.api.get(f"matches/{match_id}").json() == first_result
        assert_site_consistent(cluster.site)


def test_upload_burst_is_scheduled_fairly_within_quota_and_ratings_match_recomputation(cluster):
    with cluster:
        site = cluster.site
        site.run_python("SiteSettings.objects.update(uploads_per_hour=20)")
        bulk_client, single_client = (site.create_api_client(site.add_user(name)) for name in ("bulk", "single"))
        wait_until(lambda: len(cluster.api.get("queue").json()["workers"]) == 4)
        workers = [process for index in range(2) for process in cluster.list_process_tree(index)[0].children()]

        def upload_version(index):
            return bulk_client.post("bots/loop/versions", files={"file": ("bot.py", f"{GREEDY}# {index}")})

        # Stop the workers, so that all uploads are queued before any job is claimed.
        for process in workers:
            process.send_signal(signal.SIGSTOP)
        try:
            with ThreadPoolExecutor(6) as pool:
                responses = list(pool.map(upload_version, range(26)))
            last_version_id = single_client.post("bots/once/versions", files={"file": ("bot.py", GREEDY)}).json()["id"]
            trial_queue = cluster.get_queue_summary("trial")
        finally:
            for process in workers:
                process.send_signal(signal.SIGCONT)

        assert sorted(response.status_code for response in responses) == [201] * 20 + [429] * 6
        assert trial_queue["waiting"] == 21
        assert trial_queue["wait_seconds"] > 0
        accepted_ids = [response.json()["id"] for response in responses if response.status_code == 201]
        versions_by_trial = sorted(
            [wait_for_completion(cluster.api, f"versions/{pk}") for pk in [*accepted_ids, last_version_id]],
            key=lambda version: version["trial"],
        )
        assert [version["id"] for version in versions_by_trial].index(last_version_id) < 12

        upload_and_wait(cluster.api, "third", GREEDY)
        wait_until(
            lambda: any(
                rating["pairs"] > 20 for rating in single_client.get(f"versions/{last_version_id}").json()["ratings"]
            )
        )
        site.run_python(CLOSE_LADDERS)
        wait_until(lambda: not cluster.count_unfinished_jobs())
        standings_before = cluster.api.get("ladders/maklum/standings").json()["items"]
        assert_site_consistent(site)
        site.run_python(RECOMPUTE_RATINGS)
        standings_after = cluster.api.get("ladders/maklum/standings").json()["items"]

    assert len(standings_before) == 3
    assert {row["version"]: row["pairs"] for row in standings_after} == {
        row["version"]: row["pairs"] for row in standings_before
    }
    assert [row["elo"] for row in standings_after] == pytest.approx([row["elo"] for row in standings_before], abs=0.11)
