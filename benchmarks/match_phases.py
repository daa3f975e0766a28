"""The phases of a ladder match between instant Python bots: `python -m benchmarks.match_phases [--postgres]`."""

import time
from collections import Counter
from contextlib import closing

from benchmarks.load_fixture import INSTANT_BOT
from benchmarks.temporary_site import open_temporary_site
from maklum_engine.referee import match as referee
from maklum_engine.referee.program import ProgramPlayer
from maklum_engine.terms import Terms

MATCH_COUNT = 30
wall_seconds, cpu_seconds = Counter(), Counter()


def record_calls(owner, name, phase):
    function = getattr(owner, name)

    def call_and_record(*args, **kwargs):
        start_time, start_cpu_time = time.perf_counter(), time.thread_time()
        try:
            return function(*args, **kwargs)
        finally:
            wall_seconds[phase] += time.perf_counter() - start_time
            cpu_seconds[phase] += time.thread_time() - start_cpu_time

    setattr(owner, name, call_and_record)


def main():
    from maklum_arena.matches.services.lifecycle import build_match, enqueue_new_matches
    from maklum_arena.models import Job, Ladder, Match, Worker
    from maklum_arena.worker import handlers
    from maklum_arena.worker.process import WorkerProcess
    from tests.arena.factories import create_user, upload_bot

    with closing(WorkerProcess(Worker.Lane.SLOT, "bubblewrap")) as worker_process:
        versions = [upload_bot(create_user(name), code=INSTANT_BOT) for name in ("first", "second")]
        while worker_process.run_next_job():
            pass
        ladder = Ladder.objects.first()
        matches = [build_match(Match.Kind.LADDER, *versions, Terms(), ladder=ladder) for _ in range(MATCH_COUNT)]
        enqueue_new_matches(matches, Job.Priority.LADDER)
        record_calls(WorkerProcess, "run_next_job", "total")
        record_calls(handlers, "play_match", "match")
        record_calls(ProgramPlayer, "__init__", "launch")
        record_calls(ProgramPlayer, "_perform_handshake", "handshake")
        record_calls(referee, "_play_game", "games")
        for _ in matches:
            worker_process.run_next_job()

    phases = {
        "creating 4 sandboxes": lambda seconds: seconds["launch"],
        "waiting for the interpreters": lambda seconds: seconds["handshake"],
        "playing 16 games": lambda seconds: seconds["games"] - seconds["handshake"],
        "closing": lambda seconds: seconds["match"] - seconds["games"] - seconds["launch"],
        "claiming and storing": lambda seconds: seconds["total"] - seconds["match"],
        "total": lambda seconds: seconds["total"],
    }
    for name, select_seconds in phases.items():
        wall_ms, cpu_ms = (1000 * select_seconds(seconds) / MATCH_COUNT for seconds in (wall_seconds, cpu_seconds))
        print(f"{name:30}{wall_ms:6.1f} ms, of which {cpu_ms:5.1f} ms are the worker's CPU time")


if __name__ == "__main__":
    with open_temporary_site():
        main()
