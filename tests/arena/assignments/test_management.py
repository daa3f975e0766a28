"""Creating, editing, copying, purging and deleting assignments."""

from datetime import UTC, datetime, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from maklum_arena.assignments.markdown import render_markdown
from maklum_arena.assignments.selectors.access import load_starter_source
from maklum_arena.assignments.services.courses import copy_assignments, purge_submissions
from maklum_arena.assignments.services.extensions import grant_extension
from maklum_arena.assignments.services.grades import override_grade, release_grades
from maklum_arena.assignments.services.scheduling import schedule_pending_submissions
from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.models import Assignment, Course, Extension, GradeOverride, Job, Match, Result, Submission
from tests.arena.assignments.factories import create_assignment, create_submission, finish_grading, get_grade
from tests.arena.course_factories import create_course, get_instructor
from tests.arena.factories import create_client, create_source_file, pass_trials

CHECK = {"opponent": "house:barge", "min_score": 0.6, "points": 4}
PAYLOAD = {"name": "Search", "deadline": "2100-01-02T03:04:05Z", "rules": "sungka", "pairs": 6, "checks": [CHECK]}


@pytest.fixture
def client(instructor):
    return create_client(instructor)


def post_assignment(client, course, **changes):
    return client.post(f"/api/v1/courses/{course.slug}/assignments", PAYLOAD | changes, "application/json")


def patch_assignment(client, assignment, **changes):
    response = client.patch(f"/api/v1/assignments/{assignment.pk}", changes, "application/json")
    assert response.status_code == 200, response.text
    schedule_pending_submissions()


def test_api_creates_an_assignment_with_a_house_bot_and_a_private_opponent(client, course, instructor):
    opponent = upload_version(instructor, "boss", create_source_file(), course)[0]

    response = post_assignment(client, course, checks=[CHECK, {"opponent": opponent.pk, "min_score": 1, "points": 1.5}])

    body = response.json()
    assert (response.status_code, body["id"]) == (201, Assignment.objects.get().pk)
    assert (body["deadline"], body["rules"], body["pairs"], body["max_points"]) == (
        PAYLOAD["deadline"],
        "sungka",
        6,
        5.5,
    )
    assert [check["opponent"] for check in body["checks"]] == ["house:barge", opponent.pk]


def test_api_names_the_cause_of_each_invalid_value(client, course, student):
    student_version = upload_version(student.user, "mine", create_source_file(), course)[0]
    invalid_checks = [
        *(({"opponent": key}, "opponent") for key in ("house:nobody", student_version.pk, "\0", 10**30)),
        *(({"min_score": score}, "min_score") for score in (60, -0.1, float("nan"))),
        *(({"points": points}, "Points") for points in (-1, float("inf"))),
    ]
    cases = [({"checks": [CHECK | change]}, cause) for change, cause in invalid_checks] + [
        ({"checks": []}, "at least one check"),
        ({"checks": [CHECK] * 21}, "at most 20"),
        ({"name": "a" * 81}, "name"),
        ({"name": "a\0"}, "name"),
        ({"description": "\0"}, "description"),
        ({"description": "\ud800"}, "description"),
        ({"deadline": "9999-12-31T23:59:59-12:00"}, "deadline"),
        ({"rules": "chess\0"}, "rules"),
        ({"clock": "fast"}, "clock"),
        *(({"pairs": pairs}, "pairs") for pairs in (0, 201, 10**30)),
        ({"max_late_days": -1}, "max_late_days"),
        ({"late_penalty_percent": 101}, "late_penalty_percent"),
        ({"tournament": "absent", "rank_points": [1]}, "tournament"),
    ]
    for changes, expected_cause in cases:
        response = post_assignment(client, course, **changes)
        assert response.status_code in (400, 422), changes
        assert expected_cause in response.json()["detail"], changes
    assert not Assignment.objects.exists()


def test_edits_replay_only_the_affected_matches(client, course, student):
    assignment = create_assignment(course)
    submission = finish_grading(create_submission(assignment, student), [0.5, 0.5])
    kept_check = {"opponent": "house:greedy", "min_score": 0.5, "points": 7}

    patch_assignment(client, assignment, name="Renamed", checks=[kept_check])
    assert (get_grade(assignment, student).points, Job.objects.count()) == (7, 0)

    patch_assignment(client, assignment, checks=[kept_check, {**kept_check, "opponent": "house:raft"}])
    assert (get_grade(assignment, student).scores, Job.objects.count()) == ([0.5, None], 2)

    for changes in {"pairs": 3}, {"clock": "2+0.1"}, {"rules": "championship"}:
        patch_assignment(client, assignment, **changes)
        assert get_grade(assignment, student).scores == [None, None]
        finish_grading(submission)
        assignment.refresh_from_db()
        assert {result.match.terms for result in submission.results.all()} == {assignment.graded_terms}
    assert submission.version.trials.filter(switches=assignment.ruleset.switches, status="passed").exists()


def test_saving_the_unchanged_form_changes_nothing(client, course, student):
    assignment = create_assignment(course, checks=[("greedy", 0.575, 2.5)])
    finish_grading(create_submission(assignment, student))
    url, old_grade = f"/assignments/{assignment.pk}/edit/", get_grade(assignment, student)
    context = client.get(url).context
    forms = [context["form"], context["formset"].management_form, *context["formset"]]
    data = {field.html_name: field.value() for form in forms for field in form if field.value() is not None}

    assert client.post(url, data | {"deadline": f"{assignment.deadline:%Y-%m-%dT%H:%M}"}).status_code == 302

    grade = get_grade(assignment, student)
    assert (grade.deadline, grade.checks[0].match_id) == (old_grade.deadline, old_grade.checks[0].match_id)
    assert (grade.checks[0].check.min_score, grade.checks[0].check.points) == (0.575, 2.5)


def test_copy_has_new_seeds_local_deadlines_and_usable_opponents_and_starter(client, course, instructor):
    Course.objects.update(time_zone="America/New_York")
    course.refresh_from_db()
    opponent = upload_version(instructor, "boss", create_source_file(), course)[0]
    pass_trials(opponent)
    original = create_assignment(course, checks=[(opponent, 0.5, 4)], deadline=datetime(2026, 1, 10, 17, tzinfo=UTC))
    starter_url = f"/api/v1/assignments/{original.pk}/starter"
    assert client.post(starter_url, {"file": SimpleUploadedFile("notes.txt", b"text")}).status_code == 400
    assert client.post(starter_url, {"file": create_source_file()}).status_code == 200
    release_grades(instructor, original)
    next_term = create_course("Next term", time_zone="America/New_York")

    (copy,) = copy_assignments(course, next_term, 181)

    assert (copy.deadline, copy.released_at) == (datetime(2026, 7, 10, 16, tzinfo=UTC), None)
    assert {copy.seed, copy.practice_seed}.isdisjoint({original.seed, original.practice_seed})
    assert load_starter_source(copy) == load_starter_source(original) is not None
    patch_assignment(create_client(get_instructor(next_term)), copy, pairs=3)
    assert copy.checks.get().opponent == original.checks.get().opponent == opponent


@pytest.mark.parametrize("is_purge", [True, False])
def test_purge_and_deletion_remove_student_data_and_nothing_of_other_courses(
    client, course, instructor, student, is_purge
):
    other_course = create_course("Other")
    kept = finish_grading(create_submission(create_assignment(other_course), other_course.memberships.get()))
    assignment = create_assignment(course)
    finish_grading(create_submission(assignment, student))
    pass_trials(create_submission(assignment, student).version)
    schedule_pending_submissions()
    override_grade(instructor, assignment, student, 1, "Reason")
    grant_extension(instructor, assignment, assignment.deadline + timedelta(days=1), membership=student)

    if is_purge:
        purge_submissions(course)
    else:
        assert client.post(f"/assignments/{assignment.pk}/delete/").status_code == 302

    assert (Submission.objects.get(), Result.objects.count(), Match.objects.count()) == (kept, 2, 4)
    assert not any(model.objects.exists() for model in (Job, Extension, GradeOverride))
    assert course.assignments.exists() == is_purge


def test_markdown_escapes_html_and_needs_no_inline_style():
    html = render_markdown("## Task\n<script>x</script> [a](javascript:alert(1)) **b**\n\n| n |\n|--:|\n| 1 |")

    assert "<h3>Task</h3>" in html
    assert "<strong>b</strong>" in html
    assert '<td class="end">' in html
    assert not any(text in html for text in ("<script", "href", "style="))
