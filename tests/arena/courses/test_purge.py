"""A purge deletes everything that a course stores about its students."""

from pathlib import Path

from django.conf import settings
from django.utils import timezone

from maklum_arena.models import Match, Submission, Tournament, Version
from tests.arena.accounts.test_deletion import find_columns_containing
from tests.arena.course_cases import COURSE_CASES, build_full_sample_course
from tests.arena.course_factories import add_member, create_course, get_instructor
from tests.arena.factories import create_client
from tests.arena.test_course_access import read_response, send_request

STUDENT_ROLES = "classmate", "author", "teammate", "unclaimed"


def test_purge_leaves_no_student_data_and_every_page_works(run_pending_jobs):
    sample = build_full_sample_course(run_pending_jobs)
    course, instructor = sample.course, create_client(sample.users["instructor"])
    url = f"/api/v1/courses/{course.slug}"
    students = [sample.memberships[role] for role in STUDENT_ROLES]
    users = [student.user for student in students if student.user]
    texts = [text.lower() for item in students for text in (item.student_id, item.name, item.email, item.nickname)]
    upload_names = list(
        Version.objects.filter(bot__course=course, bot__owner__in=users).exclude(upload="").values_list("upload")
    )
    upload_paths = [Path(settings.MEDIA_ROOT, name) for (name,) in upload_names]
    assignment_count = course.assignments.count()
    assert upload_paths and all(path.exists() for path in upload_paths)
    assert "Archive the course" in instructor.post(f"{url}/purge", {}, "application/json").json()["detail"]
    course.tournaments.exclude(status=Tournament.Status.FINISHED).update(status=Tournament.Status.CANCELLED)
    instructor.post(f"{url}/archive")

    preview = instructor.post(f"{url}/purge", {"dry_run": True}, "application/json").json()
    assert all(find_columns_containing(text) for text in texts)
    effect = instructor.post(f"{url}/purge", {}, "application/json").json()

    assert effect == preview | {"dry_run": False}
    assert min(effect[name] for name in ("students", "submissions", "bots", "matches", "tournaments")) > 0
    assert {text: columns for text in [*texts, "secret team"] if (columns := find_columns_containing(text))} == {}
    assert not any(path.exists() for path in upload_paths)
    assert not Match.objects.filter(course=course).exists() and not Submission.objects.exists()
    assert not Version.objects.filter(bot__course=course, bot__owner__in=users).exists()
    assert course.assignments.count() == assignment_count > 0
    assert instructor.post(f"{url}/unarchive").status_code == 400
    for case in (case for case in COURSE_CASES if case.method == "GET"):
        response = send_request(instructor, case, sample)
        assert response.status_code in (200, 302, 400, 403, 404), case.path
        assert "Fullname" not in read_response(response), case.path


def test_misplaced_or_misspelled_dry_run_deletes_nothing(site):
    course = create_course(archived_at=timezone.now())
    student, client = add_member(course, student_id="1"), create_client(get_instructor(course))
    url = f"/api/v1/courses/{course.slug}/purge"

    assert client.post(f"{url}?dry_run=true", {}, "application/json").json()["dry_run"] is True
    assert client.post(url, {"dryRun": True}, "application/json").status_code == 422
    assert course.memberships.contains(student)
