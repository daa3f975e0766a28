"""Builds and plays an editor run. A slow run yields the quick lane to the jobs that wait for it."""

import time
from dataclasses import replace

from django.db import transaction

from maklum_arena.editor.files import build_upload
from maklum_arena.editor.markers import find_markers
from maklum_arena.editor.results import Answer, Fault, RunResult
from maklum_arena.editor.services.runs import store_run_result
from maklum_arena.jobs.selectors import QUICK_PRIORITIES, get_claimable_jobs
from maklum_arena.jobs.services import finish_job, get_leased_job, release_job
from maklum_arena.models import Job, Run, Worker
from maklum_arena.worker.build_cache import BuildCache
from maklum_engine.diagnosis import Diagnosis
from maklum_engine.referee.match import play_match
from maklum_engine.referee.player import PlayerFactory
from maklum_engine.referee.probe import query_position
from maklum_engine.referee.trial import find_trial_failure
from maklum_engine.terms import Starts, Terms
from maklum_sandbox.intake import read_upload

SECONDS_BEFORE_YIELDING_TO_TRIAL = 3.0
SECONDS_BEFORE_YIELDING_TO_ANY_JOB = 10.0
_CHECK_INTERVAL_SECONDS = 0.5


class _RunInterruptedError(Exception):
    """The run was deleted, reassigned or returned to the queue."""


class _RunMonitor:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._start_time = self._check_time = time.monotonic()

    def check_job(self) -> None:
        """Raise _RunInterruptedError if the worker must stop the run."""
        now = time.monotonic()
        if now - self._check_time < _CHECK_INTERVAL_SECONDS:
            return
        self._check_time = now
        worker = Worker.objects.filter(jobs__in=get_leased_job(self._job)).first()
        if worker is None:
            raise _RunInterruptedError
        if worker.lane == Worker.Lane.QUICK and _is_lane_needed(worker, now - self._start_time):
            with transaction.atomic():
                # Only match slots claim this priority, and they never yield.
                get_leased_job(self._job).update(priority=Job.Priority.CHALLENGE)
                release_job(self._job, fault=False)
            raise _RunInterruptedError


def execute_run(job: Job, build_cache: BuildCache) -> None:
    run = Run.objects.select_related("opponent__bot__owner").filter(pk=job.run_id or 0).first()
    if run is None:
        return
    try:
        with build_cache.watch_processes(_RunMonitor(job).check_job):
            result = _compute_result(run, build_cache)
    except _RunInterruptedError:
        return
    with transaction.atomic():
        if finish_job(job):
            store_run_result(run.pk, result)


def _is_lane_needed(worker: Worker, elapsed_seconds: float) -> bool:
    if elapsed_seconds < SECONDS_BEFORE_YIELDING_TO_TRIAL:
        return False
    priorities = QUICK_PRIORITIES if elapsed_seconds >= SECONDS_BEFORE_YIELDING_TO_ANY_JOB else [Job.Priority.TRIAL]
    return get_claimable_jobs([worker]).filter(priority__in=priorities).exists()


def _compute_result(run: Run, build_cache: BuildCache) -> RunResult:
    if run.opponent and (run.opponent.bot.deleted_at or run.opponent.bot.owner.banned_at):
        return RunResult(fault=Fault.OPPONENT)
    upload = build_upload(run.files)
    source = read_upload(upload.open("rb"), upload.name or "")
    with build_cache.build_temporary(source) as (build, player_factory):
        if player_factory:
            result = _play_run(run, player_factory, build_cache)
        else:
            assert build.failure
            result = RunResult(diagnosis=Diagnosis(build.failure, log_tail=build.log))
    markers = find_markers(source, run.files, result.diagnosis) if result.diagnosis else ()
    return replace(result, build_log=build.log, markers=markers)


def _play_run(run: Run, player_factory: PlayerFactory, build_cache: BuildCache) -> RunResult:
    terms = Terms(run.ruleset, run.time_control, 1, Starts(run.starts), seed=run.seed)
    if run.opponent:
        played_match = play_match(player_factory, build_cache.get_player_factory(run.opponent), terms)
        return RunResult(games=played_match.games, diagnosis=find_trial_failure(played_match))
    assert run.position
    reply = query_position(player_factory, terms, run.position["state"], run.position["seat"])
    return RunResult(answer=Answer(reply.pit, reply.elapsed_ms, reply.comment, reply.log), diagnosis=reply.diagnosis)
