"""500 matches on PostgreSQL and Redis, with two workers killed at random and Redis restarted."""

import sys
import tempfile
import time
from pathlib import Path

from tests import services
from tests.platform.deployment.cluster import Cluster, run_fault_soak

MATCH_COUNT, KILL_COUNT = 500, 12

for sandbox in sys.argv[1:] or ["bubblewrap", "docker"]:
    start_time = time.monotonic()
    with tempfile.TemporaryDirectory() as directory, services.run_postgres() as postgres, services.Redis() as redis:
        cluster = Cluster(Path(directory), postgres, redis, sandbox)
        run_fault_soak(cluster, MATCH_COUNT, KILL_COUNT)
        recovered_count = cluster.site.log_path.read_text().count("the lease expired")
    print(
        f"{sandbox}: {MATCH_COUNT} matches, {KILL_COUNT} kills, {recovered_count} leases recovered: "
        f"one result each, no forfeit, no leaked resources ({time.monotonic() - start_time:.0f} s)"
    )
