"""docs/learning.md in full, for each training seed: the bot must beat house:greedy on a site over 100 pairs."""

import re
import sys
import tempfile
from pathlib import Path

from tests.live_site import LiveSite
from tests.platform.cli.conftest import Shell
from tests.platform.cli.learning_tutorial import activate_opponents, challenge_greedy, run_tutorial

SEEDS = sys.argv[1:] or ["1", "2", "3"]
MIN_POINTS = 75
MAX_TRAINING_SECONDS = 300

with (
    tempfile.TemporaryDirectory() as directory,
    LiveSite(directory, "--sandbox", "bubblewrap").deactivate_house_bots() as site,
):
    activate_opponents(site)
    for seed in SEEDS:
        username = f"author{seed}"
        shell = Shell(Path(directory, username))
        shell.directory.mkdir()
        output, api = run_tutorial(shell, site, username, {"train.py": f"train.py --seed {seed}"})
        training_seconds = int(re.search(r"after (\d+) s", output)[1])
        points = sum(challenge_greedy(api, username, 50) for _ in range(2))  # A challenge has at most 50 pairs.
        print(f"Seed {seed}: trained in {training_seconds} s of CPU time, {points:g} of 100 pair points", flush=True)
        assert points >= MIN_POINTS and training_seconds <= MAX_TRAINING_SECONDS
