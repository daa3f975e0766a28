"""Runs every benchmark, or those named, each with its baseline. Use an idle machine."""

import subprocess
import sys

DEFAULT_BENCHMARKS = [
    "referee",
    "throughput",
    "match_phases",
    "scheduler",
    "scale_out",
    "tournament_cost",
    "search",
    "batch",
    "ranking",
    "skill",
    "fit",
    "sequential",
    "swiss",
    "knockout",
    "similarity",
    "similarity_choices",
    "roster_import",
    "grading",
    "grading_spread",
    "commands",
    "first_run",
    "editor",
    "pages",
    "rush",
    "spectators",
    "scale",
    "course_bots",
    "course_pages",
]

failed_names = []
for name in sys.argv[1:] or DEFAULT_BENCHMARKS:
    print(f"\n== {name}", flush=True)
    if subprocess.call([sys.executable, "-m", f"benchmarks.{name}"]):
        failed_names.append(name)
sys.exit(f"Failed benchmarks: {', '.join(failed_names)}" if failed_names else 0)
