"""Finds what course staff must know about grading: stalled jobs, and games that an opponent forfeited."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from django.db.models import Count, Max, Q
from django.urls import reverse
from django.utils.translation import gettext as _

from maklum_arena.jobs.selectors import get_language_keys
from maklum_arena.models import Assignment, Job, Match, Side, Submission, Worker

_MAX_CAUSE_COUNT = 20


class Problem(NamedTuple):
    assignment_id: int
    message: str
    cause: str
    submission_count: int
    url: str
    """An affected submission or match."""


def list_grading_problems(*assignments: Assignment, submission: Submission | None = None) -> list[Problem]:
    """For course staff only. `submission` limits the list to its own problems. Prefetch the checks."""
    submissions = Q(assignment__in=assignments) & (Q(pk=submission.pk) if submission else Q())
    return [*_find_stalled_jobs(submissions), *_find_blocked(submissions), *_find_forfeits(assignments, submission)]


def _find_stalled_jobs(scope: Q) -> Iterator[Problem]:
    language_keys = get_language_keys(Worker.objects.filter_live())
    jobs = Job.objects.filter(Q(fault_count__gt=0) | ~Q(languages__in=language_keys))
    stalled: dict[tuple[int, str, str], set[int]] = {}
    for path, condition in (
        ("match__submission", Q(match__kind=Match.Kind.GRADED)),
        ("version__submissions", Q(version__submissions__state=Submission.State.PENDING)),
    ):
        rows = list(jobs.filter(condition).values_list(path, "languages", "fault_cause"))
        submissions = Submission.objects.filter(scope, pk__in={row[0] for row in rows})
        assignment_ids = dict(submissions.values_list("pk", "assignment"))
        for submission_id, languages, fault_cause in rows:
            if submission_id not in assignment_ids:
                continue
            if languages in language_keys:
                message, cause = _("The site failed to run a match or trial, and keeps trying."), fault_cause
            else:
                message, cause = _("Grading waits for a worker that can run these languages."), languages
            stalled.setdefault((assignment_ids[submission_id], message, cause), set()).add(submission_id)
    for key, submission_ids in list(stalled.items())[:_MAX_CAUSE_COUNT]:
        yield Problem(*key, len(submission_ids), reverse("submission", args=[max(submission_ids)]))


def _find_blocked(scope: Q) -> Iterator[Problem]:
    rows = Submission.objects.filter(scope, state=Submission.State.BLOCKED).values_list("assignment")
    for assignment_id, count, submission_id in rows.annotate(Count("pk"), Max("pk")):
        message = _("A trial was cancelled, so the grade is pending. Regrade to repeat it, or override the grade.")
        yield Problem(assignment_id, message, "", count, reverse("submission", args=[submission_id]))


def _find_forfeits(assignments: Collection[Assignment], submission: Submission | None) -> Iterator[Problem]:
    checks = [check for assignment in assignments for check in assignment.checks.all() if not check.opponent.is_house]
    opponents = {check.opponent_id: check.opponent for check in checks}
    sides = Side.objects.filter(
        Q(match__submission=submission) if submission else Q(match__submission__assignment__in=assignments),
        # These two fields let the query use an index.
        bot__in={opponent.bot_id for opponent in opponents.values()},
        ending__in=set(Side.Ending.values) - {Side.Ending.FINISHED.value},
        version__in=opponents,
        position=1,
        forfeits__gt=0,
        match__kind=Match.Kind.GRADED,
    )
    rows = sides.values_list("match__submission__assignment", "version").annotate(Count("pk"), Max("match"))
    for assignment_id, version_id, count, match_id in rows:
        message = _("The opponent %(opponent)s forfeited games, which count as wins for the students.")
        url = reverse("match", args=[match_id])
        yield Problem(assignment_id, message % {"opponent": opponents[version_id]}, "", count, url)
