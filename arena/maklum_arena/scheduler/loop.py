"""The scheduler's periodic tasks. All state is in the database, so two schedulers can run concurrently."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import NoReturn

from django.db import close_old_connections, connection, transaction
from django.db.models import F

from maklum_arena.assignments.services.scheduling import schedule_pending_submissions
from maklum_arena.bots.services.management import activate_version
from maklum_arena.common.heartbeat import touch_heartbeat_file
from maklum_arena.jobs.services import notify_idle_workers
from maklum_arena.ladders.services.house_results import enqueue_showcase_match, import_house_results
from maklum_arena.models import Ladder, Version, Worker
from maklum_arena.models.constants import HOUSE
from maklum_arena.scheduler.cleanup import delete_expired_data
from maklum_arena.scheduler.ladders import LadderScheduler, refit_changed_ladder
from maklum_arena.similarity.services import refresh_reports
from maklum_arena.tournaments.services.presentations import advance_presentations
from maklum_arena.tournaments.services.transitions import advance_tournaments
from maklum_arena.worker.retries import recover_lost_jobs

_INTERVAL_SECONDS = 1.0
_MAX_MAIN_DELAY_SECONDS = 3
_CLEANUP_INTERVAL_SECONDS = 600
_MAX_SIMILARITY_DELAY_SECONDS = 30
_DELAY_FACTOR = 3
"""The delay after a step as a multiple of its CPU time, so that a costly step does not starve the matches."""

logger = logging.getLogger(__name__)


def run_scheduler() -> NoReturn:
    import_house_results()
    threading.Thread(target=_activate_compiled_house_bots, daemon=True).start()
    threading.Thread(target=_run_periodically, args=[LadderScheduler().run_step], daemon=True).start()
    threading.Thread(target=_run_periodically, args=[_run_cleanup_step], daemon=True).start()
    threading.Thread(target=_run_periodically, args=[_run_similarity_step], daemon=True).start()
    threading.Thread(target=_run_periodically, args=[_run_presentation_step], daemon=True).start()
    _run_periodically(_run_main_step)


def run_iteration() -> None:
    """Run the ladder step and the main step once in this thread, without the delays between batches."""
    LadderScheduler().run_step()
    _run_main_step()


def refit_changed_ladders() -> None:
    for ladder in Ladder.objects.filter(is_open=True).exclude(fitted_revision=F("revision")):
        refit_changed_ladder(ladder)


def _run_periodically(step: Callable[[], float]) -> NoReturn:
    """Call `step` repeatedly. It returns the delay in seconds before its next call."""
    while True:
        try:
            delay = step()
        except Exception:
            logger.exception("Scheduler step %s failed, and will be retried.", step.__name__)
            close_old_connections()
            delay = _INTERVAL_SECONDS
        time.sleep(delay)


def _run_main_step() -> float:
    start_time = time.thread_time()
    recover_lost_jobs()
    notify_idle_workers(list(Worker.objects.filter_live()))
    advance_tournaments()
    schedule_pending_submissions()
    touch_heartbeat_file()
    return min(max(_INTERVAL_SECONDS, _DELAY_FACTOR * (time.thread_time() - start_time)), _MAX_MAIN_DELAY_SECONDS)


def _run_similarity_step() -> float:
    start_time = time.thread_time()
    refresh_reports()
    delay = _DELAY_FACTOR * (time.thread_time() - start_time)
    return min(max(_INTERVAL_SECONDS, delay), _MAX_SIMILARITY_DELAY_SECONDS)


def _run_presentation_step() -> float:
    return min(advance_presentations(), _INTERVAL_SECONDS)


def _run_cleanup_step() -> float:
    delete_expired_data()
    return _CLEANUP_INTERVAL_SECONDS


def _activate_compiled_house_bots() -> None:
    """Compile the search, then activate the pending house bots. A subprocess frees the compiler's memory on exit."""
    pending_versions = list(Version.objects.filter(language=HOUSE, status=Version.Status.PENDING))
    if pending_versions:
        code = "from maklum_engine.house.roster import warm_up; warm_up()"
        with subprocess.Popen([sys.executable, "-c", code]) as compiler:
            os.setpriority(os.PRIO_PROCESS, compiler.pid, 5)
        if compiler.returncode:
            logger.error(
                "Compiling the search failed with exit status %d; the house bots that need it stay pending.",
                compiler.returncode,
            )
            pending_versions = []
    for version in pending_versions:
        with transaction.atomic():
            activate_version(version)
            Version.objects.filter(pk=version.pk).update(status=Version.Status.READY)
    enqueue_showcase_match()
    connection.close()
