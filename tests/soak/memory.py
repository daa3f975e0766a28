"""Memory over 10,000 sandboxed matches on one `maklum up`."""

import sys
import tempfile

import psutil

from benchmarks.load_fixture import INSTANT_BOT
from tests.live_site import LiveSite, upload_and_wait, wait_until
from tests.platform.deployment.cluster import assert_site_consistent

MATCH_COUNT = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
BATCH_COUNT = 10

with (
    tempfile.TemporaryDirectory() as directory,
    LiveSite(directory, "--sandbox", "bubblewrap", "--slots", "2").deactivate_house_bots() as site,
):
    api = site.create_api_client(site.add_user("organiser", "--admin"))
    versions = [upload_and_wait(api, name, f"{INSTANT_BOT}# {name}", hold="true")["id"] for name in ("one", "two")]
    rss_sizes = []
    for batch in range(1, BATCH_COUNT + 1):
        for _ in range(MATCH_COUNT // BATCH_COUNT):
            api.post("matches", json={"versions": versions, "pairs": 1}).raise_for_status()
        wait_until(
            lambda: not any(summary["waiting"] + summary["running"] for summary in api.get("queue").json()["lines"]),
            900,
            1,
        )
        parent = psutil.Process(site.process.pid)
        process_tree = [parent, *parent.children(recursive=True)]
        # RSS, unlike PSS, is unaffected by copy-on-write and by other processes that share pages.
        rss_sizes.append(sum(process.memory_info().rss for process in process_tree) / 2**20)
        open_file_count = sum(process.num_fds() for process in process_tree)
        print(
            f"{batch * MATCH_COUNT // BATCH_COUNT:6} matches: {rss_sizes[-1]:.0f} MB resident, "
            f"{open_file_count} open files",
            flush=True,
        )
    assert_site_consistent(site)
assert rss_sizes[-1] < rss_sizes[1] * 1.05, (
    f"RSS grew by 5% or more, from {rss_sizes[1]:.0f} MB to {rss_sizes[-1]:.0f} MB"
)
