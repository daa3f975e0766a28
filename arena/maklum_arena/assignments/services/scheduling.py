"""Requests the trial and the matches that a submission lacks, and replaces the matches that became void.

Rows are locked in the order assignment, job, match, bot.
"""

from django.db import transaction
from django.db.models import QuerySet

from maklum_arena.assignments.selectors.grades import load_candidates
from maklum_arena.bots.services.selection_log import lock_bots
from maklum_arena.bots.services.trial_queue import enqueue_pending_trials, refresh_version_status
from maklum_arena.common.database import get_database_time
from maklum_arena.jobs.services import enqueue_job
from maklum_arena.matches.services.lifecycle import create_match
from maklum_arena.models import Assignment, Job, Match, Membership, Result, Side, Submission, Trial, Version
from maklum_arena.models.constants import TrialStatus
from maklum_engine.diagnosis import Diagnosis
from maklum_engine.failure_reasons import FailureType
from maklum_engine.terms import Clock

COUNTED_PRIORITY = Job.Priority.CHALLENGE
SUPERSEDED_PRIORITY = Job.Priority.ANALYSIS
"""A submission that cannot count is still graded, because an extension may make it count."""
BATCH_SIZE = 20
"""The submissions that one request or scheduler iteration schedules, so that a regrade blocks neither."""
_TIMEOUT_TYPES = FailureType.CLOCK_EXPIRED, FailureType.ANSWER_TIMEOUT, FailureType.MALFORMED_ANSWER
"""The last is a timeout after the bot printed a line that is no answer."""

State = Submission.State


def lock_assignment(assignment_id: int) -> Assignment | None:
    """Lock the row and return it, reloaded. None if the assignment was deleted."""
    assignments = Assignment.objects.select_for_update(no_key=True, of=["self"]).select_related("course")
    return assignments.filter(pk=assignment_id).first()


def schedule_pending_submissions() -> None:
    """Schedule up to `BATCH_SIZE` submissions that wait for no job, and as many with a void graded match."""
    void_results = Result.objects.filter(match__status=Match.Status.VOID)
    for submissions in (
        Submission.objects.filter(state=State.PENDING, version__job=None),
        Submission.objects.filter(pk__in=void_results.values("submission")),
    ):
        for submission in submissions.order_by("-pk")[:BATCH_SIZE]:
            schedule_submission(submission)


def schedule_version_submissions(version: Version) -> None:
    """Call this after the trial results of `version` have been committed."""
    for submission in version.submissions.exclude(state=State.PASSED):
        schedule_submission(submission)


@transaction.atomic
def schedule_submission(submission: Submission) -> None:
    """Bring the state and the results of `submission` up to date. Idempotent."""
    assignment = lock_assignment(submission.assignment_id)
    stored = Submission.objects.select_related("version__bot", "submitter").filter(pk=submission.pk).first()
    if assignment is None or stored is None:
        return
    stored.assignment = assignment
    is_counted = stored.pk in prioritize_jobs(assignment, stored.members.all())
    _refresh_state(assignment, stored)
    if stored.state == State.PASSED:
        _create_missing_matches(assignment, stored, COUNTED_PRIORITY if is_counted else SUPERSEDED_PRIORITY)
        _get_equal_submissions(stored).filter(state=State.FAILED).update(state=State.PENDING, failure=None)


def prioritize_jobs(assignment: Assignment, memberships: QuerySet[Membership]) -> set[int]:
    """Set the job priorities for the submissions of `memberships`. Return the ids of those that may count."""
    submissions = assignment.submissions.filter(members__in=memberships)
    # A submission that one member has superseded may still count for a former teammate.
    members = list(Membership.objects.filter(submissions__in=submissions).distinct())
    candidates = load_candidates(assignment.course, [assignment], members).values()
    counted_ids = {submission.pk for entry in candidates for submission in entry.submissions.values()}
    jobs = Job.objects.filter(match__submission__in=submissions, leased_until=None)
    jobs.filter(priority=SUPERSEDED_PRIORITY, match__submission__in=counted_ids).update(priority=COUNTED_PRIORITY)
    superseded_jobs = jobs.filter(priority=COUNTED_PRIORITY).exclude(match__submission__in=counted_ids)
    superseded_jobs.update(priority=SUPERSEDED_PRIORITY)
    return counted_ids


def discard_results(results: QuerySet[Result], reason: str) -> None:
    """Void the matches of `results` and delete the rows. Requires the assignment's row lock."""
    for field in ("match", "practice_match"):
        match_ids = results.values(field)
        Job.objects.filter(match__in=match_ids).delete()
        Match.objects.filter(pk__in=match_ids).update(status=Match.Status.VOID, void_reason=reason)
        Side.objects.filter(match__in=match_ids).update(score=None, seeds=None, result="", ending="", forfeits=0)
    results.delete()


def request_trial(assignment: Assignment, version: Version) -> None:
    """Request a trial on the assignment's ruleset, unless one is pending or has passed."""
    lock_bots([version.bot_id])
    switches = assignment.ruleset.switches
    if version.upload and not version.trials.filter(switches=switches).exclude(status=TrialStatus.FAILED).exists():
        Trial.objects.create(version=version, switches=switches, requested_at=get_database_time())
        refresh_version_status(version)
    enqueue_pending_trials(version)


def get_graded_audience(assignment: Assignment) -> Match.Audience:
    return Match.Audience.SUBMITTERS if assignment.released_at else Match.Audience.STAFF


def _refresh_state(assignment: Assignment, submission: Submission) -> None:
    if submission.state == State.PASSED:
        return
    version = submission.version
    trials = version.trials.filter(switches=assignment.ruleset.switches)
    trial = trials.last()
    if trial is None or trial.status == TrialStatus.PENDING:
        request_trial(assignment, version)
        state = State.PENDING if version.upload else State.BLOCKED
    # A random bot may fail one trial and pass another, and equal content must get equal scores.
    elif trial.status == TrialStatus.PASSED or _get_equal_submissions(submission).filter(state=State.PASSED).exists():
        state = State.PASSED
    else:
        state = _classify_trial_failure(assignment, trial)
    submission.state = state
    submission.failure = trial.failure if trial and state == State.FAILED else None
    submission.save(update_fields=["state", "failure"])


def _classify_trial_failure(assignment: Assignment, trial: Trial) -> Submission.State:
    failure_type = trial.failure and Diagnosis.from_json(trial.failure).reason.type
    if failure_type in (None, FailureType.TRIAL_CANCELLED):
        return State.BLOCKED
    # A trial uses the default clock, so its timeout does not show that the bot would exceed a longer one.
    clock, trial_clock = assignment.time_control, Clock()
    has_longer_clock = clock.bank_ms > trial_clock.bank_ms or clock.increment_ms > trial_clock.increment_ms
    return State.PASSED if has_longer_clock and failure_type in _TIMEOUT_TYPES else State.FAILED


def _get_equal_submissions(submission: Submission) -> QuerySet[Submission]:
    return Submission.objects.filter(assignment=submission.assignment_id, version__sha256=submission.version.sha256)


def _create_missing_matches(assignment: Assignment, submission: Submission, priority: Job.Priority) -> None:
    def start_match(kind: Match.Kind, opponent: Version) -> Match:
        is_graded = kind == Match.Kind.GRADED
        match = create_match(
            kind,
            submission.version,
            opponent,
            assignment.graded_terms if is_graded else assignment.practice_terms,
            audience=get_graded_audience(assignment) if is_graded else Match.Audience.SUBMITTERS,
            submission=submission,
        )
        user_id = submission.submitter.user_id if submission.submitter else None
        enqueue_job(match, priority, user_id, [submission.version.language, opponent.language])
        return match

    results = {result.opponent_id: result for result in submission.results.select_related("match", "practice_match")}
    opponents = Version.objects.filter(pk__in=assignment.checks.values("opponent")).select_related("bot")
    for opponent in opponents.order_by("pk"):
        result = results.get(opponent.pk) or Result(submission=submission, opponent=opponent)
        if not result.pk or result.practice_match.status == Match.Status.VOID:
            result.practice_match = start_match(Match.Kind.PRACTICE, opponent)
        if not result.pk or result.match.status == Match.Status.VOID:
            result.match, result.score = start_match(Match.Kind.GRADED, opponent), None
        result.save()
