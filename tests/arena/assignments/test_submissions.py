"""Submitting by page and API, receipts, and what a student sees before and after the release."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import strip_tags

from maklum_arena.assignments.services.grades import override_grade, release_grades
from maklum_arena.assignments.services.submissions import submit_version
from maklum_arena.bots.services import uploads
from maklum_arena.common.exceptions import QuotaExceededError
from maklum_arena.models import Assignment, Course, Membership, SiteSettings, Submission, User
from tests.arena.assignments.factories import create_assignment, create_submission, finish_grading, get_grade
from tests.arena.factories import create_client, create_source_file, upload_bot


def post_version(membership, assignment, version):
    path = f"/api/v1/assignments/{assignment.pk}/submissions"
    return create_client(membership.user).post(path, {"version": version.pk}, "application/json")


def test_pending_public_version_gets_a_receipt(course, student):
    assignment, version = create_assignment(course), upload_bot(student.user)

    response = post_version(student, assignment, version)

    receipt = response.json()
    assert response.status_code == 201
    assert (receipt["version"], receipt["hash"], receipt["status"]) == (version.pk, version.sha256, "pending")
    assert (receipt["counts"], receipt["late"], receipt["too_late"]) == (True, False, False)
    assert receipt["receipt"] in create_client(student.user).get(receipt["url"]).text


def test_late_submission_is_stored_and_its_receipt_says_so(course, student):
    assignment = create_assignment(course, deadline=timezone.now())

    receipt = post_version(student, assignment, upload_bot(student.user)).json()

    assert (receipt["counts"], receipt["late"], receipt["too_late"]) == (False, True, True)
    assert "too late to count" in create_client(student.user).get(receipt["url"]).text
    assert get_grade(assignment, student).status == "missing"


def test_upload_is_timed_before_it_is_unpacked(course, student, monkeypatch):
    assignment, read_upload = create_assignment(course), uploads.read_upload

    def pass_deadline_and_read(*arguments):
        Assignment.objects.update(deadline=timezone.now())
        return read_upload(*arguments)

    monkeypatch.setattr(uploads, "read_upload", pass_deadline_and_read)
    response = create_client(student.user).post(assignment.get_absolute_url(), {"file": create_source_file()})

    submission = Submission.objects.get()
    assert response.url == submission.get_absolute_url()
    assert (get_grade(assignment, student).submission, submission.version.bot.course) == (submission, course)


def test_form_takes_exactly_one_of_a_file_and_a_version(course, student):
    url, client = create_assignment(course).get_absolute_url(), create_client(student.user)
    version = upload_bot(student.user)

    for data in {"name": "x"}, {"version": version.pk, "file": create_source_file()}:
        assert "either a file or a version" in client.post(url, data).text
    assert "errorlist" in client.post(url, {"file": SimpleUploadedFile("notes.txt", b"text")}).text
    assert not Submission.objects.exists()

    assert client.post(url, {"version": version.pk}).status_code == 302
    assert Submission.objects.get().version == version


def test_submission_counts_for_the_members_at_that_time(course, add_student):
    assignment = create_assignment(course)
    ann, bob = add_student("ann", team="Owls"), add_student("bob", team="Owls")
    dropped = add_student("dan", team="Owls", dropped_at=timezone.now())
    create_client(ann.user).post(assignment.get_absolute_url(), {"file": create_source_file()})
    first = Submission.objects.get()
    Membership.objects.filter(pk=bob.pk).update(team=None)
    joiner = add_student("cat", team="Owls")
    assert [get_grade(assignment, member).submission for member in (ann, bob, joiner, dropped)] == [
        first,
        first,
        None,
        None,
    ]

    second_id = post_version(joiner, assignment, first.version).json()["id"]

    assert [get_grade(assignment, member).submission.pk for member in (ann, bob, joiner)] == [
        second_id,
        first.pk,
        second_id,
    ]
    assert post_version(bob, assignment, first.version).status_code == 403


def test_quota_and_archive_refuse_a_submission(course, student, add_student):
    assignment, version, classmate = create_assignment(course), upload_bot(student.user), add_student("bob")
    SiteSettings.objects.update(uploads_per_hour=2)

    assert [post_version(student, assignment, version).status_code for _ in range(3)] == [201, 201, 429]
    assert post_version(classmate, assignment, upload_bot(classmate.user)).status_code == 201

    Submission.objects.update(submitted_at=timezone.now() - timedelta(hours=1))
    Course.objects.update(archived_at=timezone.now())
    assert "archived" in post_version(student, assignment, version).json()["detail"]


def test_scores_points_games_and_seed_appear_only_after_the_release(course, instructor, student):
    assignment, client = create_assignment(course), create_client(student.user)
    submission = finish_grading(create_submission(assignment, student), [0.8125, 0.25])
    override_grade(instructor, assignment, student, 7.77, "Oral exam")
    result = submission.results.earliest("pk")
    paths = [course.get_absolute_url(), assignment.get_absolute_url(), submission.get_absolute_url()]
    paths += [f"/api/v1/assignments/{assignment.pk}{suffix}" for suffix in ("", "/submissions")]
    secrets = ["81.2%", "0.8125", "7.77", str(assignment.seed), f'/matches/{result.match_id}/"']

    def find_secrets():
        text = "".join(client.get(path).text for path in paths)
        assert f"/matches/{result.practice_match_id}/" in text
        assert "Oral exam" not in text
        return [secret for secret in secrets if secret in text]

    checks = client.get(f"/api/v1/submissions/{submission.pk}").json()["checks"]
    assert [(check["passed"], check["score"], check["match"]) for check in checks] == [
        (True, None, None),
        (False, None, None),
    ]
    assert find_secrets() == []
    assert client.get(f"/matches/{result.match_id}/").status_code == 404

    release_grades(instructor, assignment)
    assert find_secrets() == secrets
    assert client.get(f"/matches/{result.match_id}/").status_code == 200


def test_query_counts_do_not_grow_with_assignments_or_submissions(course, instructor, student):
    assignment = create_assignment(course)
    paths = [course.get_absolute_url(), assignment.get_absolute_url(), f"/api/v1/courses/{course.slug}/assignments"]
    paths.append(f"/api/v1/assignments/{assignment.pk}/submissions")
    clients = [create_client(instructor), create_client(student.user)]

    def add_rows_and_count_queries():
        for target in assignment, create_assignment(course):
            finish_grading(create_submission(target, student))
        with CaptureQueriesContext(connection) as queries:
            assert {client.get(path).status_code for client in clients for path in paths} == {200}
        return len(queries)

    add_rows_and_count_queries()  # The first use of a token is recorded.
    assert add_rows_and_count_queries() == add_rows_and_count_queries()


def test_assignment_list_shows_status_and_only_released_points(course, instructor, student):
    Course.objects.update(free_late_days=2)
    course.refresh_from_db()
    assignment = create_assignment(
        course, deadline=timezone.now(), max_late_days=1, checks=[("greedy", 0, 3), ("raft", 1, 5)]
    )
    create_assignment(course, "Homework 2")
    finish_grading(create_submission(assignment, student), [0, 0])

    def render_list():
        return " ".join(strip_tags(create_client(student.user).get(course.get_absolute_url()).text).split())

    assert all(text in render_list() for text in ("submitted late – / 8", "not submitted – / 10", "left: 1 of 2"))
    release_grades(instructor, assignment)
    assert "submitted late 3 / 8" in render_list()


def test_concurrent_submissions_cannot_exceed_the_quota(transactional_db, course, student):
    assignment, version = create_assignment(course), upload_bot(student.user)
    SiteSettings.objects.update(uploads_per_hour=2)

    def submit(_index):
        with closing(connection), suppress(QuotaExceededError):
            submit_version(User.objects.get(pk=student.user_id), assignment, version)

    with ThreadPoolExecutor(6) as executor:
        list(executor.map(submit, range(6)))

    assert Submission.objects.count() == 2
