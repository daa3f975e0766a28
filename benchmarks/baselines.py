"""Baselines for the throughput benchmark, in games per second."""

import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.peers import install_python_peer

_KAGGLE_SCRIPT = """
import random, time
from kaggle_environments import make
def choose_action(observation):
    return {"submission": random.choice(observation.get("legalActions") or [-1])}
def play_game():
    environment = make("open_spiel_mancala", configuration={"includeLegalActions": True})
    return len(environment.run([choose_action, choose_action]))
play_game()
start_time = time.perf_counter()
step_counts = [play_game() for _ in range(60)]
assert 35 < sum(step_counts) / len(step_counts) < 55, step_counts
print(len(step_counts) / (time.perf_counter() - start_time))
"""


def measure_kaggle_environments() -> float:
    """Mancala in one process, with no sandbox and nothing stored. It is installed in a temporary directory."""
    with tempfile.TemporaryDirectory() as directory:
        install_python_peer(Path(directory), "--no-deps", "kaggle-environments")
        python_path = install_python_peer(Path(directory), "jsonschema", "requests", "flask", "numpy", "open_spiel")
        result = subprocess.run([python_path, "-c", _KAGGLE_SCRIPT], capture_output=True, text=True, check=True)
    return float(result.stdout.split()[-1])


def measure_docker_run() -> float:
    """Measure only the start of two containers per game. No game is played in them."""
    start_time, game_count = time.perf_counter(), 10
    for _ in range(2 * game_count):
        command = ["docker", "run", "--rm", "--network", "none", "maklum-bot-python", "python3", "-c", "pass"]
        subprocess.run(command, check=True)
    return game_count / (time.perf_counter() - start_time)
