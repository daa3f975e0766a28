"""Creating, editing, archiving and copying a course."""

from datetime import UTC, datetime

import pytest

from maklum_arena.models import Course, Ladder, User
from tests.arena.assignments.factories import create_assignment
from tests.arena.course_factories import add_member
from tests.arena.factories import create_client, create_source_file, create_user

JSON = "application/json"


@pytest.fixture
def teacher(site):
    user = create_user("teacher")
    User.objects.filter(pk=user.pk).update(can_create_courses=True)
    return create_client(user)


@pytest.fixture
def course_url(teacher):
    response = teacher.post("/api/v1/courses", {"name": "AI 101", "time_zone": "America/New_York"}, JSON)
    assert response.status_code == 201
    return f"/api/v1/courses/{response.json()['slug']}"


def test_creator_becomes_instructor_of_course_with_its_own_ladder(teacher, course_url):
    course = Course.objects.get()

    assert [(member.user.username, member.role) for member in course.memberships.all()] == [("teacher", "instructor")]
    assert course.ladders.get().is_open
    assert [item["role"] for item in teacher.get("/api/v1/courses").json()["items"]] == ["instructor"]


def test_thai_and_repeated_names_get_distinct_slugs(teacher):
    slugs = {teacher.post("/api/v1/courses", {"name": "ปัญญาประดิษฐ์"}, JSON).json()["slug"] for _ in range(2)}

    assert [teacher.get(f"/courses/{slug}/").status_code for slug in slugs] == [200, 200]


@pytest.mark.parametrize(
    ("body", "expected_text"),
    [
        ({"name": " "}, "1 to 80 characters"),
        ({"name": "a\0b"}, "control characters"),
        ({"time_zone": "Bangkok"}, "“Bangkok” is unknown"),
        ({"max_team_size": 0}, "max_team_size"),
        ({"free_late_days": 2**70}, "free_late_days"),
        ({"teams_close_at": "2027-01-01T12:00"}, "timezone"),
    ],
)
def test_invalid_value_is_named_and_changes_nothing(teacher, course_url, body, expected_text):
    before = teacher.get(course_url).json()

    assert expected_text in teacher.patch(course_url, body, JSON).json()["detail"]
    assert teacher.get(course_url).json() == before


def test_settings_form_reads_times_in_submitted_zone_and_history_shows_change(teacher, course_url):
    page_url = Course.objects.get().get_absolute_url()
    form = {"name": "AI 102", "time_zone": "Asia/Bangkok", "max_team_size": 3, "free_late_days": 2}

    teacher.post(f"{page_url}settings/", form | {"teams_close_at": "2027-02-01T18:00"})

    assert Course.objects.get().teams_close_at == datetime(2027, 2, 1, 11, tzinfo=UTC)
    assert 'value="2027-02-01T18:00"' in teacher.get(f"{page_url}settings/").text
    assert "AI 101 → AI 102" in teacher.get(f"{page_url}history/").text
    assert teacher.get(f"{course_url}/audit").json()["items"][0]["changes"]["max_team_size"] == {"old": 1, "new": 3}


def test_archived_course_is_read_only_until_reopened(teacher, course_url):
    course = Course.objects.get()
    student = create_client(add_member(course, create_user("student")).user)

    def upload_bot():
        return student.post("/api/v1/bots/mine/versions", {"file": create_source_file(), "course": course.slug})

    teacher.post(f"{course_url}/archive")
    assert "archived" in upload_bot().json()["detail"]
    assert "archived" in teacher.patch(course_url, {"name": "Renamed"}, JSON).json()["detail"]
    assert not Ladder.objects.get(course=course).is_open
    assert student.get(course.get_absolute_url()).status_code == 200

    teacher.post(f"{course_url}/unarchive")
    assert upload_bot().status_code == 201
    assert Ladder.objects.get(course=course).is_open


def test_copy_has_settings_and_local_times_but_no_students(teacher, course_url):
    source = Course.objects.get()
    add_member(source, student_id="0670001")
    teacher.patch(course_url, {"max_team_size": 3, "teams_close_at": "2027-02-01T18:00-05:00"}, JSON)
    create_assignment(source)
    teacher.patch(f"{course_url}/ladder", {"rules": "masters"}, JSON)

    slug = teacher.post(f"{course_url}/copy", {"name": "Summer", "shift_days": 182}, JSON).json()["slug"]

    course = Course.objects.get(slug=slug)
    assert (course.previous_term, course.max_team_size, course.ladders.get().rules) == (source, 3, "masters")
    assert course.teams_close_at.astimezone(course.zone_info).isoformat() == "2027-08-02T18:00:00-04:00"
    assert [member.role for member in course.memberships.all()] == ["instructor"]
    assert course.assignments.get().checks.count() == 2


def test_header_mentions_courses_only_to_members_and_creators(teacher, course_url, client):
    student = create_client(add_member(Course.objects.get(), create_user("student")).user)
    clients = teacher, student, create_client(create_user("other")), client

    assert ['href="/courses/"' in item.get("/").text for item in clients] == [True, True, False, False]
