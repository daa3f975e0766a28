"""Stores trial results, and lets staff retry or cancel a version's trials."""

from collections.abc import Iterable

from django.db import transaction
from django.utils.translation import gettext as _

from maklum_arena.bots.services.ownership import require_bot_course_active
from maklum_arena.bots.services.selection import refresh_playing_version
from maklum_arena.bots.services.selection_log import lock_bots
from maklum_arena.bots.services.trial_queue import enqueue_pending_trials, refresh_version_status, request_trials
from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.database import get_database_time
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.permissions import require_bot_moderator
from maklum_arena.models import AuditEvent, Job, Match, Trial, User, Version
from maklum_arena.models.constants import TrialStatus
from maklum_engine.diagnosis import Diagnosis
from maklum_engine.failure_reasons import FailureReason, FailureType

type TrialResult = tuple[Trial, Diagnosis | None, Match | None]
"""A trial, the cause of its failure if it failed, and its match if the build succeeded."""


@transaction.atomic
def record_trial_results(version: Version, results: Iterable[TrialResult]) -> None:
    """Call this in the transaction that deletes the version's job."""
    lock_bots([version.bot_id])
    for trial, failure, match in results:
        Trial.objects.filter(pk=trial.pk, status=TrialStatus.PENDING).update(
            status=TrialStatus.FAILED if failure else TrialStatus.PASSED,
            failure=failure and failure.to_json(),
            match=match,
        )
    refresh_version_status(version)
    enqueue_pending_trials(version)
    # A playing version may have passed on one more ruleset.
    is_playing = Version.objects.filter(pk=version.pk, bot__playing=version).exists()
    refresh_playing_version(version.bot_id, force=is_playing)


@transaction.atomic
def retry_trials(staff: User, version: Version) -> None:
    """Repeat the trials that `version` has not passed, outside its owner's quota."""
    require_bot_moderator(staff, version.bot)
    require_bot_course_active(version.bot)
    lock_bots([version.bot_id])
    version = Version.objects.select_related("bot").get(pk=version.pk)
    if version.is_house or version.bot.deleted_at:
        raise ServiceError(
            _("%(name)s is a house bot or was deleted, so it cannot be changed.") % {"name": version.bot}
        )
    old_status = version.status
    request_trials(version, get_database_time())
    if not version.trials.filter(status=TrialStatus.PENDING).exists():
        raise ServiceError(_("%(version)s has already passed its trial on every open ladder.") % {"version": version})
    record_audit_event(
        AuditEvent.Action.RETRY, staff, version, {"status": (old_status, version.status)}, course=version.bot.course
    )


@transaction.atomic
def cancel_trials(staff: User, version: Version) -> None:
    """Fail the pending trials of a version that the site cannot run, so that no tournament waits for them."""
    require_bot_moderator(staff, version.bot)
    require_bot_course_active(version.bot)
    Job.objects.filter(version=version).delete()
    lock_bots([version.bot_id])
    version = Version.objects.select_related("bot").get(pk=version.pk)
    trials = list(version.trials.filter(status=TrialStatus.PENDING))
    if not trials:
        raise ServiceError(_("%(version)s has no pending trial.") % {"version": version})
    old_status = version.status
    failure = Diagnosis(FailureReason(FailureType.TRIAL_CANCELLED))
    record_trial_results(version, [(trial, failure, None) for trial in trials])
    record_audit_event(
        AuditEvent.Action.CANCEL, staff, version, {"status": (old_status, version.status)}, course=version.bot.course
    )
