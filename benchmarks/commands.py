"""Times the commands that an author runs most, with Python's startup time as the baseline. The target is 0.3 s each."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from maklum_platform.starter_kits import write_kit

RUN_COUNT = 21
MAKLUM = str(Path(sys.executable).with_name("maklum"))
COMMANDS = {
    "python -c pass": [sys.executable, "-c", "pass"],
    "maklum --help": [MAKLUM, "--help"],
    "maklum play, one pair": [MAKLUM, "play", "a/bot.py", "b/bot.py", "--pairs", "1"],
    "maklum check": [MAKLUM, "check", "a"],
}


def read_children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        for name in "ab":
            write_kit("python", Path(directory, name))
        # As after an install, bytecode is cached; the first run, which writes it, is not counted.
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
        print(f"Median of {RUN_COUNT} runs     wall s   CPU s")
        for label, command in COMMANDS.items():
            wall_times, cpu_times = [], []
            for _ in range(RUN_COUNT + 1):
                wall_start, cpu_start = time.perf_counter(), read_children_cpu_seconds()
                subprocess.run(command, cwd=directory, env=environment, stdout=subprocess.DEVNULL, check=True)
                wall_times.append(time.perf_counter() - wall_start)
                cpu_times.append(read_children_cpu_seconds() - cpu_start)
            print(f"{label:22}{statistics.median(wall_times[1:]):6.3f}{statistics.median(cpu_times[1:]):8.3f}")


if __name__ == "__main__":
    main()
