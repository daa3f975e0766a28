"""Times `maklum similarity` and measures its recall beside two peers: `python -m benchmarks.similarity [DIRECTORY]`.

The peers are installed in DIRECTORY, by default a temporary one. Compiling Dolos takes some minutes.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks.similarity_corpus import DISGUISES, KIT_PATH, generate_corpus
from benchmarks.similarity_peers import install_copydetect, install_dolos

SEEDS = 1, 2, 3
SUBMISSION_COUNT, LARGE_SUBMISSION_COUNT = 300, 3000
FALSE_POSITIVE_COUNTS = 0, 10, 100
MAKLUM_COMMAND = [str(Path(sys.executable).with_name("maklum")), "similarity", "--json"]


class Result(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    detected_copies: list[Counter]
    """For each of FALSE_POSITIVE_COUNTS, by disguise."""


def count_detected_copies(scores, copied_pairs, false_positive_count):
    """Count the copies that score higher than all but `false_positive_count` of the independent pairs."""
    independent_scores = sorted((score for pair, score in scores.items() if pair not in copied_pairs), reverse=True)
    threshold = next(iter(independent_scores[false_positive_count:]), 0)
    return Counter(disguise for pair, disguise in copied_pairs.items() if scores.get(pair, 0) > threshold)


def measure_tool(name, command, directory, copied_pairs):
    """Time the whole process. A peer with several scores is credited with the best one at each threshold."""
    start_time, start_times = time.perf_counter(), os.times()
    output = json.loads(subprocess.check_output([*command, *sorted(directory.iterdir())]))
    wall_seconds, cpu_seconds = time.perf_counter() - start_time, sum(os.times()[2:4]) - sum(start_times[2:4])
    rows = [[*pair["paths"], pair["score"]] for pair in output["pairs"]] if isinstance(output, dict) else output
    pairs = [frozenset(Path(path).name for path in row[:2]) for row in rows]
    rankings = [dict(zip(pairs, column, strict=True)) for column in zip(*(row[2:] for row in rows), strict=True)]
    detected_copies = [
        max((count_detected_copies(scores, copied_pairs, count) for scores in rankings), key=Counter.total)
        for count in FALSE_POSITIVE_COUNTS
    ]
    totals = ", ".join(str(copies.total()) for copies in detected_copies)
    print(f"{name}: {wall_seconds:.1f} s, {cpu_seconds:.1f} s of CPU")
    print(f"  of {len(copied_pairs)} copies, {totals} with {FALSE_POSITIVE_COUNTS} false positives")
    print("  with none: " + "; ".join(f"{name} {detected_copies[0][name]}" for name in DISGUISES), flush=True)
    return Result(wall_seconds, cpu_seconds, detected_copies)


def measure_peers(peer_directory, directory, copied_pairs):
    for install_peer in (install_copydetect, install_dolos):
        try:
            for name, command in install_peer(peer_directory).items():
                yield measure_tool(name, [*command, KIT_PATH], directory, copied_pairs)
        except (OSError, subprocess.CalledProcessError) as error:
            print(f"Not measured: {install_peer.__name__} or its command failed: {str(error)[:200]}")


def compare_with_peers(peer_directory, directory, seed):
    print(f"-- {SUBMISSION_COUNT} submissions, seed {seed}")
    copied_pairs = generate_corpus(directory, SUBMISSION_COUNT, seed)
    result = measure_tool("maklum", MAKLUM_COMMAND, directory, copied_pairs)
    if peers := list(measure_peers(peer_directory, directory, copied_pairs)):
        speedup = min(peer.wall_seconds for peer in peers) / result.wall_seconds
        has_best_recall = all(
            own.total() >= other.total()
            for peer in peers
            for own, other in zip(result.detected_copies, peer.detected_copies, strict=True)
        )
        print(f"{speedup:.1f} times as fast as the fastest peer (target 2)")
        print(f"Recall at least that of every peer at each false-positive count: {has_best_recall}")
    return result.wall_seconds


def main(peer_directory=None):
    with tempfile.TemporaryDirectory() as root:
        directory = Path(tempfile.mkdtemp(dir=root))  # Each corpus overwrites the previous one.
        seconds = fmean(compare_with_peers(peer_directory or Path(root), directory, seed) for seed in SEEDS)
        print(f"-- {LARGE_SUBMISSION_COUNT} submissions")
        copied_pairs = generate_corpus(directory, LARGE_SUBMISSION_COUNT, SEEDS[0])
        result = measure_tool("maklum", MAKLUM_COMMAND, directory, copied_pairs)
        print(f"{result.wall_seconds / seconds:.1f} times as long as {SUBMISSION_COUNT} submissions")


if __name__ == "__main__":
    main(*(Path(argument).absolute() for argument in sys.argv[1:]))
