from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from maklum_arena.models import Course, Extension, Match
from tests.arena.assignments.factories import create_assignment, create_submission, finish_grading
from tests.arena.course_factories import add_member, create_course
from tests.arena.factories import create_client

JSON = "application/json"


@pytest.fixture
def students(course, assignment, add_student):
    """Graded, pending, missing and unclaimed."""
    ann, bob, cat = add_student("ann", section="1"), add_student("bob", section="2"), add_student("cat", section="2")
    finish_grading(create_submission(assignment, ann), [1, 0.5])
    create_submission(assignment, bob)
    add_member(course, student_id="dropped", dropped_at=timezone.now())
    return ann, bob, cat, add_member(course, student_id="0670004", name="<b>Dan</b>")


def list_grades(client, assignment, **query):
    return client.get(f"/api/v1/assignments/{assignment.pk}/grades", query).json()["items"]


def test_every_student_has_a_row(course, assignment, students, staff_client):
    items = list_grades(staff_client, assignment)

    assert [(item["student_id"], item["status"], item["points"], item["scores"]) for item in items] == [
        ("id-ann", "graded", 4, [1, 0.5]),
        ("id-bob", "pending", None, [None, None]),
        ("id-cat", "missing", 0, [None, None]),
        ("0670004", "missing", 0, [None, None]),
    ]
    course_items = staff_client.get(f"/api/v1/courses/{course.slug}/grades").json()["items"]
    assert [item["total"] for item in course_items] == [4, None, 0, 0]
    for path in f"/courses/{course.slug}/gradebook/", f"/assignments/{assignment.pk}/grades/":
        text = staff_client.get(path).text
        assert all(f'"/assignments/{assignment.pk}/grades/{student.pk}/"' in text for student in students)
        assert "&lt;b&gt;Dan" in text
        assert "dropped" not in text


@pytest.mark.parametrize(
    ("query", "expected_ids"),
    [
        ({"search": "DAN"}, ["0670004"]),
        ({"section": "2"}, ["id-bob", "id-cat"]),
        ({"show": "pending"}, ["id-bob"]),
        ({"show": "unsubmitted", "section": "2"}, ["id-cat"]),
        ({"search": "%"}, []),
    ],
)
def test_page_and_api_filter_students(assignment, students, staff_client, query, expected_ids):
    page = staff_client.get(f"/assignments/{assignment.pk}/grades/", query).context["page"]

    assert [student.student_id for student in page.items] == expected_ids
    assert [item["student_id"] for item in list_grades(staff_client, assignment, **query)] == expected_ids


def test_invalid_input_is_rejected(assignment, students, staff_client):
    url, outsider = f"/api/v1/assignments/{assignment.pk}", add_member(create_course("Other"))
    override = {"points": 1, "reason": "x"}

    assert staff_client.get(f"{url}/grades", {"search": "x" * 255}).status_code == 422
    assert staff_client.get(f"{url}/grades.csv?format=xml").status_code == 422
    assert staff_client.get(f"/assignments/{assignment.pk}/grades/", {"section": "9"}).context["form"].errors
    assert staff_client.post(f"{url}/regrade", {"member": students[0].pk}, JSON).status_code == 422
    assert staff_client.put(f"{url}/overrides/{outsider.pk}", override, JSON).status_code == 404
    assert staff_client.put(f"{url}/overrides/{10**30}", override, JSON).status_code == 404
    for change in {"reason": " "}, {"reason": "\0"}, {"points": -1}, {"points": "nan"}:
        assert staff_client.put(f"{url}/overrides/{students[0].pk}", override | change, JSON).status_code in (400, 422)
    assert not assignment.overrides.exists()


def test_student_sees_points_only_while_released(assignment, students, staff_client):
    client, url = create_client(students[0].user), f"/api/v1/assignments/{assignment.pk}"
    staff_client.put(f"{url}/overrides/{students[0].pk}", {"points": 9, "reason": "Appeal"}, JSON)

    (hidden_item,) = list_grades(client, assignment)
    assert staff_client.post(f"{url}/release").json()["released_at"]
    (item,) = list_grades(client, assignment)
    assert client.get(f"/matches/{item['matches'][0]}/").status_code == 200
    staff_client.post(f"/assignments/{assignment.pk}/release/withdraw/")

    assert {key for key, value in hidden_item.items() if value is not None} == {
        *("member_id", "student_id", "name", "section", "status", "submission", "deadline", "late_days", "passed")
    }
    assert (item["points"], item["scores"], item["override_reason"]) == (9, [1, 0.5], None)
    assert list_grades(client, assignment) == [hidden_item]


def test_release_preview_shows_what_is_pending(assignment, students, staff_client):
    assignment.deadline, assignment.max_late_days = timezone.now() - timedelta(days=9), 1
    assignment.save()
    assignment.submissions.update(submitted_at=assignment.deadline)
    url = f"/assignments/{assignment.pk}/release"
    assert staff_client.get(f"/api/v1{url}").json() == {
        "released_at": None,
        "student_count": 4,
        "pending_count": 1,
        "unsubmitted_count": 2,
        "open_count": 0,
        "open_until": None,
        "is_tournament_pending": False,
    }

    Extension.objects.create(assignment=assignment, section="2", deadline=timezone.now() - timedelta(hours=1))

    assert "can still submit" in staff_client.get(f"{url}/").text
    assignment.refresh_from_db()
    assert assignment.released_at is None


def test_grade_page_links_to_submission_source_and_games(assignment, students, staff_client):
    submission = students[0].submissions.get()
    matches = submission.matches.filter(kind=Match.Kind.GRADED)

    text = staff_client.get(f"/assignments/{assignment.pk}/grades/{students[0].pk}/").text

    urls = [f"/versions/{submission.version_id}/source/", *(item.get_absolute_url() for item in [submission, *matches])]
    assert len(urls) == 4
    for url in urls:
        assert f'href="{url}"' in text
        assert staff_client.get(url).status_code == 200


def test_override_needs_a_reason_and_can_be_removed(course, assignment, students, staff_client):
    url = f"/assignments/{assignment.pk}/grades/{students[0].pk}/"

    assert staff_client.post(url, {"points": 7.5}).context["form"].errors.keys() == {"reason"}
    assert "Appeal" in staff_client.post(url, {"points": 7.5, "reason": "Appeal"}, follow=True).text
    assert list_grades(staff_client, assignment)[0]["points"] == 7.5
    staff_client.post(f"{url}remove-override/")
    assert list_grades(staff_client, assignment)[0]["points"] == 4

    Course.objects.update(archived_at=timezone.now())
    assert "is archived" in staff_client.post(url, {"points": 1, "reason": "Late"}).text
    assert not assignment.overrides.exists()


def test_regrade_of_one_student_leaves_the_others(assignment, students, staff_client):
    finish_grading(students[1].submissions.get())

    staff_client.post(f"/assignments/{assignment.pk}/grades/{students[0].pk}/regrade/")
    assert [item["status"] for item in list_grades(staff_client, assignment)[:2]] == ["pending", "graded"]

    assert staff_client.post(f"/api/v1/assignments/{assignment.pk}/regrade", {}, JSON).json() == {"submission_count": 2}
    assert [item["student_id"] for item in list_grades(staff_client, assignment, show="pending")] == [
        "id-ann",
        "id-bob",
    ]


def test_query_counts_do_not_grow_with_the_class(course, assignment, students, add_student, staff_client):
    paths = [
        *(f"/courses/{course.slug}/gradebook/{suffix}" for suffix in ("", "export/", "export/?format=moodle")),
        *(f"/api/v1/courses/{course.slug}/{suffix}" for suffix in ("grades", "grades.csv")),
        *(f"/assignments/{assignment.pk}/{suffix}/" for suffix in ("grades", "release", f"grades/{students[0].pk}")),
        *(f"/api/v1/assignments/{assignment.pk}/{suffix}" for suffix in ("grades", "grades.csv", "submissions.zip")),
    ]

    def count_queries(path):
        staff_client.get(path)
        with CaptureQueriesContext(connection) as queries:
            assert staff_client.get(path).getvalue()
        return len(queries)

    expected_counts = list(map(count_queries, paths))
    create_submission(create_assignment(course, "Homework 2"), students[0])
    for student in students[0], add_student("eve", team="Tigers"), add_student("fay", team="Lions"):
        finish_grading(create_submission(assignment, student))

    assert list(map(count_queries, paths)) == expected_counts
