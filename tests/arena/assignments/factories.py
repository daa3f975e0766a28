"""Factories for assignments, submissions and results. They need the `site` fixture, and no worker."""

from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from maklum_arena.assignments.selectors.grades import compute_grades
from maklum_arena.assignments.services.results import store_graded_result
from maklum_arena.assignments.services.scheduling import schedule_submission, schedule_version_submissions
from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.jobs.services import finish_job
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.matches.services.lifecycle import store_result
from maklum_arena.models import Assignment, Check, Job, Match, Result
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.match import play_match
from tests.arena.factories import create_source_file, finish_trials
from tests.samples import GREEDY


def create_assignment(course, name="Homework 1", checks=(("random", 0.5, 4), ("greedy", 0.75, 6)), **fields):
    """Each check is an opponent (a house bot's name or a version), a minimum score and points. Due tomorrow."""
    fields = {"deadline": timezone.now() + timedelta(days=1), "pairs": 2, **fields}
    assignment = Assignment.objects.create(course=course, name=name, **fields)
    for opponent, min_score, points in checks:
        version = get_house_version(opponent) if isinstance(opponent, str) else opponent
        Check.objects.create(assignment=assignment, opponent=version, min_score=min_score, points=points)
    return assignment


def create_submission(assignment, membership, code=GREEDY, *, version=None, file=None, submitted_at=None):
    """A pending submission of a claimed member and the teammates. `code` gets a unique comment, and `file` does not.

    `run_pending_jobs` or `finish_grading` grades it.
    """
    if version is None:
        file = file or create_source_file(code)
        version = upload_version(membership.user, "homework", file, course=assignment.course)[0]
    submission = assignment.submissions.create(
        version=version, submitter=membership, submitted_at=submitted_at or timezone.now()
    )
    submission.members.set(membership.team.members.all() if membership.team else [membership])
    schedule_submission(submission)
    return submission


def finish_grading(submission, scores=None, *, strategy="greedy", fails_trial=False):
    """Pass the trial and play the matches with the house bot `strategy` in place of the submitted code.

    `scores` replaces the stored score of each check.
    """
    finish_trials(submission.version, ("maklum", "masters") if fails_trial else ())
    schedule_version_submissions(submission.version)
    Job.objects.filter(match__submission=submission).update(leased_until=timezone.now())
    for job in Job.objects.filter(match__submission=submission):
        match = Match.objects.prefetch_sides().get(pk=job.match_id)
        opponent = HOUSE_BOTS.get(match.ordered_sides[1].version.bot.name, HOUSE_BOTS["greedy"])
        played = play_match(HOUSE_BOTS[strategy].entrant, opponent.entrant, match.terms)
        if match.kind == Match.Kind.GRADED:
            store_graded_result(job, match, played, 0.1)
        elif finish_job(job):
            store_result(match, played, 0.1)
    for check, score in zip(submission.assignment.checks.all(), scores or (), strict=False):
        Result.objects.filter(submission=submission, opponent=check.opponent).update(score=score)
    submission.refresh_from_db()
    return submission


def get_grade(assignment, membership):
    return compute_grades(Assignment.objects.get(pk=assignment.pk), [membership])[membership.pk]


def read_source_file(version):
    """An upload with the content of `version`."""
    with version.upload.open() as file:
        return SimpleUploadedFile(version.filename, file.read())
