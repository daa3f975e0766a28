"""Requests trials. A version has at most one job, which builds it and plays all of its pending trials."""

from collections.abc import Collection, Iterable
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.db.models.functions import Now

from maklum_arena.bots.selection import combine_statuses
from maklum_arena.bots.services.selection_log import MAX_TIME, lock_bots
from maklum_arena.bots.services.trial_order import compute_trial_deadline
from maklum_arena.common.database import get_database_time
from maklum_arena.jobs.services import enqueue_job
from maklum_arena.models import Entry, Job, Ladder, Tournament, Trial, Version
from maklum_arena.models.constants import HOUSE, TrialStatus
from maklum_engine.rules import Ruleset

_VERSION_STATUSES = {
    TrialStatus.PENDING: Version.Status.PENDING,
    TrialStatus.PASSED: Version.Status.READY,
    TrialStatus.FAILED: Version.Status.FAILED,
}


def get_trial_rulesets(course_id: int | None = None) -> list[Ruleset]:
    """The distinct rulesets of the open ladders of a course or of the site, or the default ruleset if none is open."""
    return list(dict.fromkeys(ladder.ruleset for ladder in Ladder.objects.filter_open(course_id))) or [Ruleset()]


def request_trials(version: Version, at: datetime) -> bool:
    """Request a trial on each ruleset that `version` has neither passed nor pending. Requires the bot's row lock.

    The rulesets are those of the open ladders, and of the open tournaments in which `version` may play.
    Trials that are pending after a platform fault skip their backoff. Returns whether this call causes a build.
    """
    # Of two concurrent uploads of the same content, the later one may finish unpacking first.
    version.trials.filter(requested_at__gt=at).update(requested_at=at)
    covered_rulesets = {trial.ruleset for trial in version.trials.exclude(status=TrialStatus.FAILED)}
    entries = Entry.objects.filter(Q(follows_uploads=True) | Q(version=version), version__bot=version.bot_id)
    tournaments = Tournament.objects.filter(
        Q(deadline=None) | Q(deadline__gte=at), status=Tournament.Status.OPEN, pk__in=entries.values("tournament")
    )
    ladder_rulesets = get_trial_rulesets(version.bot.course_id)
    required_rulesets = dict.fromkeys([*ladder_rulesets, *(tournament.ruleset for tournament in tournaments)])
    rulesets = [ruleset for ruleset in required_rulesets if ruleset not in covered_rulesets]
    delayed_jobs = Job.objects.filter(version=version, leased_until=None, not_before__gt=Now())
    has_skipped_backoff = bool(delayed_jobs.update(not_before=Now()))
    _add_trials(version, rulesets, at, Job.Priority.TRIAL)
    return bool(rulesets) or has_skipped_backoff


def request_missing_trials(version: Version) -> None:
    """Request a trial on each ruleset that `version` was never tried on. Requires the bot's row lock."""
    covered_rulesets = {trial.ruleset for trial in version.trials.all()}
    rulesets = [ruleset for ruleset in get_trial_rulesets(version.bot.course_id) if ruleset not in covered_rulesets]
    # A new ladder needs a trial of every bot, and that must not delay the results of new uploads.
    _add_trials(version, rulesets, get_database_time(), Job.Priority.PLACEMENT)


def request_tournament_trials(tournament: Tournament, version_ids: Collection[int]) -> bool:
    """Request a trial of each version that has none on the ruleset of `tournament`. Requires the bots' row locks.

    A request after the deadline is dated at the deadline: an entry that falls back to an older version needs it.
    Returns whether any trial was requested.
    """
    at = min(get_database_time(), tournament.deadline or MAX_TIME)
    trials = Trial.objects.filter(version=OuterRef("pk"), switches=tournament.ruleset.switches, requested_at__lte=at)
    versions = list(Version.objects.filter(~Exists(trials), pk__in=version_ids).exclude(upload=""))
    for version in versions:
        _add_trials(version, [tournament.ruleset], at, Job.Priority.TRIAL)
    return bool(versions)


def request_ladder_trials(ladder: Ladder) -> None:
    """Request trials for the playing versions that were uploaded before `ladder` was added or reopened."""
    trials = Trial.objects.filter(version=OuterRef("pk"), switches=ladder.ruleset.switches)
    versions = Version.objects.filter(~Exists(trials), bot__playing=F("pk"), bot__course=ladder.course_id)
    for version in versions.exclude(language=HOUSE).select_related("bot"):
        with transaction.atomic():
            lock_bots([version.bot_id])
            if Version.objects.filter(pk=version.pk, bot__playing=version).exists():
                request_missing_trials(version)


def enqueue_pending_trials(version: Version, priority: Job.Priority = Job.Priority.TRIAL) -> None:
    """Requires the bot's row lock. A worker that has the version's job calls this again as it stores its result."""
    if version.trials.filter(status=TrialStatus.PENDING).exists() and not Job.objects.filter(version=version).exists():
        user_id = version.bot.owner_id
        deadline = compute_trial_deadline(version.language, user_id) if priority == Job.Priority.TRIAL else None
        enqueue_job(version, priority, user_id, [version.language], queue_position=deadline)


def get_latest_trials(trials: Iterable[Trial]) -> dict[int, Trial]:
    """The last of `trials` on each ruleset, by its switches. A pass is never repeated, so these decide."""
    return {trial.switches: trial for trial in trials}


def refresh_version_status(version: Version) -> None:
    """Derive `status`, `failure` and `trial` from the version's trials. Requires the bot's row lock."""
    trials = get_latest_trials(Trial.objects.filter(version=version)).values()
    status = combine_statuses(trial.status for trial in trials)
    deciding_trial = max((trial for trial in trials if trial.status == status), key=lambda trial: trial.requested_at)
    version.status, version.failure = _VERSION_STATUSES[status], deciding_trial.failure
    version.trial_id = deciding_trial.match_id
    version.save(update_fields=["status", "failure", "trial"])


def _add_trials(version: Version, rulesets: list[Ruleset], at: datetime, priority: Job.Priority) -> None:
    if rulesets:
        Trial.objects.bulk_create(
            Trial(version=version, switches=ruleset.switches, requested_at=at) for ruleset in rulesets
        )
        refresh_version_status(version)
    enqueue_pending_trials(version, priority)
