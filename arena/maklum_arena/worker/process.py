"""One worker process: its `Worker` row, sandbox, heartbeat and current job."""

import logging
import os
import socket
import threading
import time
from contextlib import suppress
from typing import ClassVar

from django.db import Error, close_old_connections, connection
from django.db.models.functions import Now

from maklum_arena.common.disk_space import is_disk_full, is_disk_full_error, record_write_failure
from maklum_arena.common.heartbeat import touch_heartbeat_file
from maklum_arena.jobs.services import release_job, renew_lease
from maklum_arena.ladders.services.matchmaking import invalidate_ladders
from maklum_arena.models import Job, SiteSettings, Worker
from maklum_arena.models.jobs import LEASE_DURATION
from maklum_arena.worker.build_cache import BuildCache
from maklum_arena.worker.claim_policy import ClaimPolicy
from maklum_arena.worker.handlers import run_job
from maklum_arena.worker.preemption import PreemptedError, PreemptionMonitor
from maklum_arena.worker.retries import handle_job_failure
from maklum_engine.referee.player import PlatformFault
from maklum_sandbox.backends import open_sandbox
from maklum_sandbox.sandbox import Sandbox, SandboxUnavailable

_HEARTBEAT_INTERVAL_SECONDS = LEASE_DURATION.total_seconds() / 4
_ORPHAN_REMOVAL_INTERVAL_SECONDS = 60

logger = logging.getLogger(__name__)


class LeaseLostError(Exception):
    """The job was cancelled or reassigned to another worker."""


class WorkerProcess:
    current: ClassVar[WorkerProcess]

    def __init__(self, lane: Worker.Lane, sandbox_name: str) -> None:
        self.worker = Worker(name=f"{socket.gethostname()[:80]}:{os.getpid()}", lane=lane)
        self.sandbox: Sandbox | None = None
        if sandbox_name == "none":
            raise ValueError("sandbox_name must not be 'none': a site never runs uploads outside a sandbox.")
        try:
            self.sandbox = open_sandbox(sandbox_name, SiteSettings.load().label)
            self.worker.sandbox, self.worker.languages = self.sandbox.name, self.sandbox.list_languages()
            self.worker.architecture = self.sandbox.get_architecture()
        except SandboxUnavailable as error:
            self.worker.setup_hint = error.message.to_json()
        self.build_cache = BuildCache(self.sandbox)
        self._claim_policy = ClaimPolicy(self.worker)
        self._job: Job | None = None
        self._lost_job: Job | None = None
        self._closed = threading.Event()
        self._build_cache_lock = threading.Lock()
        self._is_paused = False
        self.worker.save()
        invalidate_ladders()

    def start_threads(self) -> None:
        """Set `WorkerProcess.current`, and start the heartbeat, orphan removal and precompilation threads."""
        WorkerProcess.current = self
        threading.Thread(target=self._send_heartbeats, daemon=True).start()
        threading.Thread(target=self._remove_orphans_periodically, daemon=True).start()
        threading.Thread(target=self._precompile_toolchains, daemon=True).start()

    def run_next_job(self) -> bool:
        """Run the most urgent job. Return False if there is none, or if the disk is full."""
        # Each attempt on a full disk would count as a fault, and so void the waiting matches.
        was_paused, self._is_paused = self._is_paused, is_disk_full()
        if self._is_paused:
            if not was_paused:
                logger.warning("Worker %s claims no jobs while the disk is full.", self.worker.name)
            return False
        with self._build_cache_lock:
            has_run = self._claim_and_run_job()
        self.evict_erased_builds()
        return has_run

    def evict_erased_builds(self) -> None:
        """Called after each job, and by the heartbeat thread for an idle worker."""
        if self._build_cache_lock.acquire(blocking=False):
            try:
                self.build_cache.evict_erased_versions()
            except PlatformFault as fault:
                logger.warning("Cannot remove the sandbox's copy of an erased version: %s", fault)
            finally:
                self._build_cache_lock.release()

    def _claim_and_run_job(self) -> bool:
        job = self._job = self._claim_policy.claim_next_job()
        if job is None:
            return False
        start_time = time.monotonic()
        try:
            self._run_job(job)
        except PreemptedError:
            release_job(job, fault=False)
        except LeaseLostError:
            logger.info("The lease of %s was lost.", job)
        except PlatformFault as fault:
            handle_job_failure(job, str(fault))
        except Exception as error:
            if is_disk_full_error(error):
                record_write_failure()
                handle_job_failure(job, "the disk is full")
            else:
                logger.exception("%s failed.", job)
                handle_job_failure(job, repr(error))
        except BaseException:
            # A signal can interrupt `atomic` just after its BEGIN, which leaves a transaction open.
            if not connection.in_atomic_block:
                connection.close()
            with suppress(Error):  # The lease then expires. A database error must not replace the shutdown.
                release_job(job, fault=False)
            raise
        finally:
            self._job = None
        self._claim_policy.record_duration(job, time.monotonic() - start_time)
        return True

    def _run_job(self, job: Job) -> None:
        if job.priority != Job.Priority.LADDER or self.sandbox is None:
            return run_job(job, self.build_cache, self._require_lease)
        monitor = PreemptionMonitor(self.worker, job)

        def check_after_game(game: object) -> None:
            self._require_lease(game)
            monitor.check_queue()  # House bots have no process to poll.

        with self.build_cache.watch_processes(monitor.check_queue):
            return run_job(job, self.build_cache, check_after_game)

    def close(self) -> None:
        self._closed.set()
        self.build_cache.close()
        if self.sandbox:
            self.sandbox.close()
        Worker.objects.filter(pk=self.worker.pk).delete()

    def _require_lease(self, _game: object) -> None:
        if self._lost_job is self._job:
            raise LeaseLostError

    def _send_heartbeats(self) -> None:
        while not self._closed.wait(_HEARTBEAT_INTERVAL_SECONDS):
            try:
                if not Worker.objects.filter(pk=self.worker.pk).update(seen_at=Now()):
                    # The scheduler deletes the row if the host is suspended for long.
                    self.worker.save(force_insert=True)
                if (job := self._job) and not renew_lease(job):
                    self._lost_job = job
                self.evict_erased_builds()
                touch_heartbeat_file()
            except (Error, OSError) as error:
                logger.warning("The heartbeat of worker %s failed: %s", self.worker.name, error)
                close_old_connections()

    def _precompile_toolchains(self) -> None:
        for language in self.worker.languages:
            try:
                if self.sandbox:
                    self.sandbox.precompile_toolchain(language)
            except PlatformFault as fault:
                logger.warning("Builds will be slower, because precompilation failed: %s", fault)

    def _remove_orphans_periodically(self) -> None:
        while self.sandbox and not self._closed.is_set():
            try:
                self.build_cache.remove_abandoned_directories()
                self.sandbox.remove_orphans()
            except Exception:
                logger.exception("Cannot remove the build caches and sandboxes of terminated workers.")
            time.sleep(_ORPHAN_REMOVAL_INTERVAL_SECONDS)
