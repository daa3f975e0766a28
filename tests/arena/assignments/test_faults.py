"""A platform fault never costs a point, and a bot's own failure does."""

from datetime import timedelta

import pytest
from django.utils import timezone

from maklum_arena.accounts.services.management import ban_user, delete_account
from maklum_arena.assignments.selectors.problems import list_grading_problems
from maklum_arena.assignments.services.grades import regrade_assignment
from maklum_arena.assignments.services.scheduling import schedule_pending_submissions, schedule_version_submissions
from maklum_arena.bots.services.management import delete_bot
from maklum_arena.bots.services.trials import cancel_trials
from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.jobs.services import claim_job
from maklum_arena.matches.services.lifecycle import void_match
from maklum_arena.matches.services.voiding import void_match_as_staff
from maklum_arena.models import Job, Match, Worker
from maklum_arena.scheduler.cleanup import delete_expired_data
from maklum_arena.scheduler.loop import run_iteration
from maklum_arena.worker.retries import MAX_FAULTS, recover_lost_jobs
from tests.arena.assignments.factories import create_assignment, create_submission, finish_grading, get_grade
from tests.arena.factories import create_client, create_source_file, create_user, pass_trials
from tests.samples import CRASHING, GREEDY


def upload_opponent(instructor, course, code=GREEDY):
    version = upload_version(instructor, "boss", create_source_file(code), course)[0]
    pass_trials(version)
    return version


def test_match_outlasts_any_number_of_lost_workers_and_staff_see_why(course, instructor, student):
    assignment = create_assignment(course, checks=[("random", 0, 4)])
    submission = create_submission(assignment, student)
    assert "waits for a worker" in list_grading_problems(assignment)[0].message
    pass_trials(submission.version)
    schedule_version_submissions(submission.version)
    worker = Worker.objects.create(lane="slot", languages=["python"])
    assert list_grading_problems(assignment) == []

    for _ in range(MAX_FAULTS + 2):
        Job.objects.update(not_before=timezone.now() - timedelta(seconds=1))
        assert claim_job(worker)
        assert claim_job(worker)
        Job.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
        recover_lost_jobs()

    assert get_grade(assignment, student).status == "pending"
    assert not Match.objects.filter(status="void").exists()
    assert "the lease expired" in create_client(instructor).get(assignment.get_absolute_url()).text
    assert "the lease expired" not in create_client(student.user).get(submission.get_absolute_url()).text
    finish_grading(submission)
    assert get_grade(assignment, student).points == 4


def test_void_match_is_played_again(course, student):
    assignment = create_assignment(course)
    submission = finish_grading(create_submission(assignment, student))
    old_grade = get_grade(assignment, student)

    match = Match.objects.get(pk=old_grade.checks[0].match_id)
    with pytest.raises(ServiceError, match="regrade"):
        void_match_as_staff(create_user("admin", admin=True), match)
    void_match(match, "Test")
    assert get_grade(assignment, student).status == "pending"
    run_iteration()

    assert Job.objects.filter(match__submission=submission).count() == 1
    finish_grading(submission)
    assert (get_grade(assignment, student).scores, get_grade(assignment, student).status) == (
        old_grade.scores,
        "graded",
    )


def test_cancelled_trial_stays_pending_until_a_regrade(course, instructor, student):
    assignment = create_assignment(course)
    submission = create_submission(assignment, student)

    cancel_trials(create_user("admin", admin=True), submission.version)
    schedule_pending_submissions()

    assert get_grade(assignment, student).status == "pending"
    assert "cancelled" in list_grading_problems(assignment)[0].message
    regrade_assignment(instructor, assignment, student)
    finish_grading(submission, [1, 1])
    assert get_grade(assignment, student).points == 10


def test_grading_survives_bans_and_deleted_bots_and_accounts(course, instructor, add_student, run_pending_jobs):
    opponent, admin = upload_opponent(instructor, course), create_user("admin", admin=True)
    assignment = create_assignment(course, checks=[(opponent, 0.5, 4)], pairs=1)
    ann, bob = add_student("ann", team="Owls"), add_student("bob", team="Owls")
    first = create_submission(assignment, ann)
    pass_trials(first.version)
    schedule_pending_submissions()
    second = create_submission(assignment, ann)

    delete_bot(instructor, opponent.bot)
    delete_bot(ann.user, second.version.bot)
    ban_user(instructor, admin)
    delete_account(ann.user, ann.user)
    delete_expired_data()
    run_pending_jobs()

    grade = get_grade(assignment, bob)
    assert (grade.submission, grade.scores, grade.points) == (second, [0.5], 4)
    assert first.results.get().score == 0.5


def test_staff_are_told_when_their_opponent_forfeits(course, instructor, student, run_pending_jobs):
    assignment = create_assignment(course, checks=[(upload_opponent(instructor, course, CRASHING), 1, 4)], pairs=1)
    submission = create_submission(assignment, student)
    run_pending_jobs()

    (problem,) = create_client(instructor).get(f"/api/v1/assignments/{assignment.pk}/problems").json()["items"]
    assert "boss v1 forfeited" in problem["message"]
    assert get_grade(assignment, student).points == 4
    practice_url = f"/matches/{submission.results.get().practice_match_id}/games/1/"
    assert "private traceback" in create_client(instructor).get(practice_url).text
    response = create_client(student.user).get(practice_url)
    assert (response.status_code, "private traceback" in response.text) == (200, False)


def test_failure_on_the_assignment_ruleset_scores_zero_and_is_announced(course, student, run_pending_jobs):
    assignment, client = create_assignment(course, rules="championship", pairs=1), create_client(student.user)
    code = "import sys\nif 'race=0' in sys.stdin.readline():\n    raise RuntimeError('needs a race')\nprint('ready')\n"
    submission = create_submission(assignment, student, code + GREEDY)
    run_pending_jobs()

    grade = get_grade(assignment, student)
    assert (grade.status, grade.points, grade.scores) == ("graded", 0, [0, 0])
    assert submission.version.trials.filter(status="passed").exists()
    for url in assignment.get_absolute_url(), submission.get_absolute_url():
        assert "it is the one that counts: it scores 0" in client.get(url).text
        assert "needs a race" in client.get(url).text
