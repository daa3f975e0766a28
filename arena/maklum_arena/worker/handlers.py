"""Runs each kind of job, and stores its result if the lease is still valid."""

import time

from django.db import transaction

from maklum_arena.assignments.services.results import store_graded_result
from maklum_arena.assignments.services.scheduling import schedule_version_submissions
from maklum_arena.bots.services.management import check_forfeit_limit
from maklum_arena.bots.services.trial_order import record_trial_cost
from maklum_arena.bots.services.trials import TrialResult, record_trial_results
from maklum_arena.challenges.services import continue_comparison
from maklum_arena.jobs.services import finish_job
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.matches.services.lifecycle import create_match, store_result
from maklum_arena.models import Analysis, Job, Match, Version
from maklum_arena.models.constants import TrialStatus
from maklum_arena.tournaments.services.transitions import advance_after_result
from maklum_arena.worker.build_cache import BuildCache
from maklum_arena.worker.runs import execute_run
from maklum_engine.diagnosis import Diagnosis
from maklum_engine.referee.match import OnGame, play_match
from maklum_engine.referee.trial import TRIAL_OPPONENT, find_trial_failure, play_trial


def run_job(job: Job, build_cache: BuildCache, on_game: OnGame) -> None:
    if job.match_id:
        _run_match(job, Match.objects.prefetch_sides().get(pk=job.match_id), build_cache, on_game)
    elif job.version:
        _run_trials(job, job.version, build_cache)
        schedule_version_submissions(job.version)
    elif job.analysis:
        _run_analysis(job, job.analysis)
    elif job.run_id:
        execute_run(job, build_cache)


def _run_match(job: Job, match: Match, build_cache: BuildCache, on_game: OnGame) -> None:
    start_time = time.monotonic()
    first, second = (build_cache.get_player_factory(side.version) for side in match.ordered_sides)
    played_match = play_match(first, second, match.terms, on_game)
    if match.kind == Match.Kind.GRADED:
        store_graded_result(job, match, played_match, time.monotonic() - start_time)
        return
    with advance_after_result(match):
        if not finish_job(job):
            return
        store_result(match, played_match, time.monotonic() - start_time)
        if match.comparison_id:
            continue_comparison(match.comparison_id, played_match)
    for side in match.ordered_sides:
        if match.ladder_id and side.forfeits == len(played_match.games):
            check_forfeit_limit(side.version, match.ladder_id)


def _run_trials(job: Job, version: Version, build_cache: BuildCache) -> None:
    job_start_time = time.monotonic()
    trials = list(version.trials.filter(status=TrialStatus.PENDING))
    build = build_cache.build_version(version)
    opponent = get_house_version(TRIAL_OPPONENT)
    played_trials = []
    for trial in () if build.failure else trials:
        start_time = time.monotonic()
        first, second = build_cache.get_player_factory(version), build_cache.get_player_factory(opponent)
        played_match = play_trial(first, second, trial.ruleset)
        played_trials.append((trial, played_match, time.monotonic() - start_time))

    with transaction.atomic():
        if not finish_job(job):
            return
        results: list[TrialResult] = []
        if build.failure:
            results = [(trial, Diagnosis(build.failure, log_tail=build.log), None) for trial in trials]
        for trial, played_match, seconds in played_trials:
            match = create_match(
                Match.Kind.TRIAL,
                version,
                opponent,
                played_match.terms,
                audience=Match.Audience.REQUESTER,
                requester_id=version.bot.owner_id,
            )
            store_result(match, played_match, seconds)
            results.append((trial, find_trial_failure(played_match), match))
        record_trial_results(version, results)
        Version.objects.filter(pk=version.pk).exclude(upload="").update(build_log=build.log or str(build.failure or ""))
        record_trial_cost(version.language, time.monotonic() - job_start_time)


def _run_analysis(job: Job, analysis: Analysis) -> None:
    # Imported here because Numba is slow to load and uses much memory, and most workers never need it.
    from maklum_engine.analysis import analyse

    match = analysis.match
    result = analyse(match.record.load_games()[analysis.game - 1], match.ruleset)
    with transaction.atomic():
        if finish_job(job):
            Analysis.objects.filter(pk=analysis.pk).update(result=result)
