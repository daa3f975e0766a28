"""Equal code gets equal scores, in the real sandbox, and no student delays another."""

import time
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from maklum_arena.assignments.selectors.grades import compute_grades
from maklum_arena.assignments.services.grades import regrade_assignment
from maklum_arena.assignments.services.scheduling import schedule_pending_submissions, schedule_version_submissions
from maklum_arena.jobs.services import claim_job
from maklum_arena.models import Assignment, Match, SideLog, Worker
from maklum_arena.models.assignments import MAX_ASSIGNMENT_PAIRS
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.referee.match import play_match
from maklum_engine.terms import Terms
from tests.arena.assignments.factories import (
    create_assignment,
    create_submission,
    finish_grading,
    get_grade,
    read_source_file,
)
from tests.arena.factories import pass_trials
from tests.samples import GREEDY

RANDOM = """
import random, time
from maklum_engine import run

def choose(position):
    print(time.time())
    return random.choice(position.legal_pits())

run(choose)
"""


def list_choices(match_id):
    return [game.choices for game in Match.objects.get(pk=match_id).record.load_games()]


def grade_five_accounts(course, add_student, run_pending_jobs, create_code):
    assignment = create_assignment(course, checks=[("raft", 0.5, 4)], pairs=4)
    members = [add_student(f"student{index}") for index in range(5)]
    for index, member in enumerate(members):
        create_submission(assignment, member, file=SimpleUploadedFile("bot.py", create_code(index).encode()))
    run_pending_jobs()
    grades = list(compute_grades(assignment, members).values())
    assert {grade.status for grade in grades} == {"graded"}
    assert len({(grade.scores[0], grade.points) for grade in grades}) == 1
    assert all(list_choices(grade.checks[0].match_id) == list_choices(grades[0].checks[0].match_id) for grade in grades)
    return assignment, members, grades


def test_five_copies_that_differ_in_a_comment_play_the_same_games(course, add_student, run_pending_jobs):
    *_, grades = grade_five_accounts(course, add_student, run_pending_jobs, lambda index: f"{GREEDY}# {index}")
    assert len({grade.submission.version.sha256 for grade in grades}) == 5


def test_five_accounts_with_one_random_bot_get_equal_scores_and_own_matches(course, add_student, run_pending_jobs):
    assignment, members, grades = grade_five_accounts(course, add_student, run_pending_jobs, lambda _index: RANDOM)

    for member, grade in zip(members, grades, strict=True):
        assert Match.objects.get(pk=grade.checks[0].match_id).ordered_sides[0].bot.owner == member.user
    assert list_choices(grades[0].checks[0].practice_match_id) != list_choices(grades[1].checks[0].practice_match_id)
    assert set(SideLog.objects.filter(side__match__course=course).values_list("side__match__kind", flat=True)) == {
        "trial",
        "practice",
    }

    resubmission = create_submission(assignment, members[0], version=grades[0].submission.version)
    assert get_grade(assignment, members[0]).status == "pending"
    run_pending_jobs()
    assert list_choices(resubmission.results.get().match_id) == list_choices(grades[0].checks[0].match_id)


def test_equal_content_shares_a_passed_trial(course, instructor, student, add_student):
    assignment, classmate = create_assignment(course), add_student("bob")
    failed = finish_grading(create_submission(assignment, student), fails_trial=True)
    finish_grading(create_submission(assignment, classmate, file=read_source_file(failed.version)))

    schedule_pending_submissions()
    finish_grading(failed, strategy="random")

    assert get_grade(assignment, student).scores == get_grade(assignment, classmate).scores != [0, 0]


@pytest.mark.parametrize("name", HOUSE_BOTS)
def test_house_bot_choices_depend_on_the_seed_and_on_no_clock(name, monkeypatch):
    def list_match_choices(terms):
        match = play_match(HOUSE_BOTS["random"].entrant, HOUSE_BOTS[name].entrant, terms)
        return [game.choices for game in match.games]

    terms = Terms(pairs=1, seed=7)
    expected_choices = list_match_choices(terms)
    for clock_name in ("time", "monotonic", "perf_counter", "process_time", "thread_time"):
        monkeypatch.setattr(time, clock_name, lambda clock_name=clock_name: pytest.fail(f"time.{clock_name} was read"))
    choices = list_match_choices(replace(terms, clock=terms.clock._replace(bank_ms=1)))
    monkeypatch.undo()
    assert choices == expected_choices


def test_practice_seed_is_drawn_again_if_it_gives_a_graded_start(monkeypatch):
    assignment, seeds = Assignment(), iter([5, 5, 6])
    monkeypatch.setattr("maklum_arena.models.assignments.generate_seed", lambda: next(seeds))

    assignment.draw_seeds()

    assert (assignment.seed, assignment.practice_seed) == (5, 6)
    graded_rows = replace(assignment.graded_terms, pairs=MAX_ASSIGNMENT_PAIRS).draw_start_rows()
    assert set(graded_rows).isdisjoint(assignment.practice_terms.draw_start_rows())


def test_students_alternate_and_superseded_submissions_go_last(course, instructor, student, add_student):
    assignment, classmate = create_assignment(course, checks=[("greedy", 0.5, 1)]), add_student("bob")
    worker = Worker.objects.create(lane="slot", languages=["python"])
    submissions = []
    for member in (student, student, student, classmate):
        submissions.append(create_submission(assignment, member))
        pass_trials(submissions[-1].version)
        schedule_version_submissions(submissions[-1].version)

    def claim_all_jobs():
        return [submissions.index(job.match.submission) for job in iter(lambda: claim_job(worker), None)]

    order = claim_all_jobs()
    assert (sorted(order[:4]), sorted(order[4:])) == ([2, 2, 3, 3], [0, 0, 1, 1])
    assert order.index(3) < 3

    regrade_assignment(instructor, assignment)
    assert sorted(claim_all_jobs()[:4]) == [2, 2, 3, 3]
