"""Submissions that span courses, clocks, deadlines and team changes."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from maklum_arena.assignments.services.extensions import grant_extension
from maklum_arena.assignments.services.grades import release_grades
from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.courses.services.management import archive_course
from maklum_arena.courses.services.purge import purge_course
from tests.arena.assignments.factories import create_assignment, create_submission, finish_grading, get_grade
from tests.arena.assignments.test_submissions import post_version
from tests.arena.course_factories import add_member, create_course, get_instructor
from tests.arena.factories import create_client, create_source_file, create_user
from tests.arena.tournaments.factories import create_test_tournament
from tests.samples import GREEDY

SLOW_FIRST_CHOICE = """
import functools, time
from maklum_engine import run

@functools.cache
def use_cpu():
    end_time = time.process_time() + 1.1
    while time.process_time() < end_time:
        pass

def choose(position):
    use_cpu()
    return position.legal_pits()[0]

run(choose)
"""


def test_bot_that_exceeds_only_the_trial_clock_is_graded_on_the_assignment_clock(course, student, run_pending_jobs):
    assignments = [
        create_assignment(course, checks=[("random", 0, 4)], pairs=1, clock=clock) for clock in ("1+0.02", "9")
    ]
    version = create_submission(assignments[0], student, SLOW_FIRST_CHOICE).version
    create_submission(assignments[1], student, version=version)

    run_pending_jobs()

    assert [get_grade(assignment, student).points for assignment in assignments] == [0, 4]


def test_version_of_an_earlier_term_is_copied_so_that_term_can_be_purged(course, student):
    earlier_course = create_course("Earlier term")
    add_member(earlier_course, student.user, team="Earlier team")
    version = upload_version(student.user, "homework", create_source_file(GREEDY), earlier_course)[0]
    archive_course(get_instructor(earlier_course), earlier_course)
    assignment = create_assignment(course)

    receipt = post_version(student, assignment, version).json()
    purge_course(get_instructor(earlier_course), earlier_course)

    submitted_version = get_grade(assignment, student).submission.version
    assert (receipt["hash"], submitted_version.bot.course) == (version.sha256, course)
    assert (
        GREEDY in create_client(student.user).get(f"/api/v1/versions/{receipt['version']}/source").getvalue().decode()
    )


def test_classmate_version_of_an_earlier_term_cannot_be_submitted(course, student):
    earlier_course = create_course("Earlier term")
    add_member(earlier_course, student.user)
    classmate = add_member(earlier_course, create_user("bob"))
    version = upload_version(classmate.user, "homework", create_source_file(), earlier_course)[0]

    assert post_version(student, create_assignment(course), version).status_code == 403
    assert not course.bots.exists()


def test_late_joiner_is_told_that_the_team_submission_does_not_count_for_them(course, add_student):
    assignment, founder = create_assignment(course), add_student("ann", team="Owls")
    version = create_submission(assignment, founder).version
    joiner = add_student("bob", team="Owls")

    def has_notice(member):
        return "before you joined" in create_client(member.user).get(assignment.get_absolute_url()).text

    assert (has_notice(founder), has_notice(joiner)) == (False, True)
    post_version(joiner, assignment, version)
    assert not has_notice(joiner)


@pytest.mark.parametrize("role", ["instructor", "student"])
def test_submission_past_the_late_days_is_marked_until_an_extension_covers_it(course, instructor, student, role):
    assignment = create_assignment(course, deadline=timezone.now() - timedelta(days=3), max_late_days=2)
    finish_grading(create_submission(assignment, student))
    client = create_client(student.user if role == "student" else instructor)
    path = course.get_absolute_url() + ("" if role == "student" else "gradebook/")

    assert ">too late<" in client.get(path).text
    grant_extension(instructor, assignment, timezone.now(), membership=student)
    assert ">too late<" not in client.get(path).text


def test_release_preview_counts_a_student_whose_submissions_are_all_too_late(course, instructor, add_student):
    assignment = create_assignment(course, deadline=timezone.now() - timedelta(days=3), max_late_days=2)
    late, punctual, extended = map(add_student, ["ann", "bob", "cat"])
    create_submission(assignment, punctual, submitted_at=assignment.deadline)
    for student in late, punctual, extended:
        create_submission(assignment, student)
    grant_extension(instructor, assignment, timezone.now(), membership=extended)
    client, url = create_client(instructor), f"/api/v1/assignments/{assignment.pk}"

    assert client.get(f"{url}/release").json()["unsubmitted_count"] == 1
    assert [item["member_id"] for item in client.get(f"{url}/grades?show=unsubmitted").json()["items"]] == [late.pk]


def test_score_below_the_minimum_is_not_rounded_up_to_it(course, instructor, student):
    assignment = create_assignment(course, checks=[("random", 0.667, 4)])
    finish_grading(create_submission(assignment, student), [2 / 3])
    release_grades(instructor, assignment)

    assert "66.6%" in create_client(student.user).get(assignment.get_absolute_url()).text


@pytest.mark.parametrize("target", ["student", "section", "late days"])
def test_graded_starts_are_withheld_while_the_student_can_still_submit(course, instructor, add_student, target):
    deadline = timezone.now() - timedelta(hours=1)
    assignment = create_assignment(course, deadline=deadline, max_late_days=int(target == "late days"))
    student, classmate = add_student("ann", section="1"), add_student("bob", section="2")
    if target != "late days":
        scope = {"membership": student} if target == "student" else {"section": "1"}
        grant_extension(instructor, assignment, deadline + timedelta(hours=2), **scope)
    submission = finish_grading(create_submission(assignment, student, submitted_at=deadline), [1, 0])
    release_grades(instructor, assignment)
    url, match_id = f"/api/v1/assignments/{assignment.pk}", submission.results.earliest("pk").match_id
    client = create_client(student.user)

    def list_disclosures():
        return [
            client.get(f"/api/v1/matches/{match_id}").status_code == 200,
            client.get(f"/matches/{match_id}/games/1/").status_code == 200,
            client.get(url).json()["seed"] == assignment.seed,
            client.get(f"{url}/grades").json()["items"][0]["matches"][0] == match_id,
            str(assignment.seed) in client.get(assignment.get_absolute_url()).text,
            f'/matches/{match_id}/"' in client.get(submission.get_absolute_url()).text,
        ]

    assert not any(list_disclosures())
    assert client.get(f"{url}/grades").json()["items"][0]["points"] == 4
    assert "can no longer submit" in client.get(assignment.get_absolute_url()).text
    assert create_client(instructor).get(f"{url}/release").json()["open_count"] == (2 if target == "late days" else 1)
    assert (create_client(classmate.user).get(url).json()["seed"] is None) == (target == "late days")

    assignment.extensions.update(deadline=timezone.now())
    course.assignments.update(deadline=deadline - timedelta(days=1))
    assert all(list_disclosures())


def test_assignment_page_that_staff_may_project_has_no_seed_before_the_release(course, instructor):
    assignment = create_assignment(course)

    assert str(assignment.seed) not in create_client(instructor).get(assignment.get_absolute_url()).text


def test_export_pages_say_that_tournament_points_are_not_yet_included(course, instructor):
    tournament = create_test_tournament(instructor, course=course)
    assignment = create_assignment(course, tournament=tournament, rank_points=[5])

    for name, argument in ("assignment-export", assignment.pk), ("course-export", course.slug):
        assert "no final standings" in create_client(instructor).get(reverse(name, args=[argument])).text
