import csv
import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from maklum_arena.models import GradeOverride, Membership
from maklum_sandbox.intake import read_path
from tests.arena.assignments.factories import create_assignment, create_submission, finish_grading
from tests.arena.course_factories import add_member
from tests.arena.factories import create_user

CANVAS_LIST = """Student,ID,SIS User ID,SIS Login ID,Section,Bot 1 (4101)
    Points Possible,,,,,10.00
"One, Student",9001,0670001,s1@example.org,Section 1,
"Two, Student",9002,0670002,s2@example.org,Section 2,EX
"""
MOODLE_LIST = """First name,Last name,ID number,Email address,Groups
Student,One,0670001,s1@example.org,Section 1
Student,Two,,s2@example.org,Section 2
"""
GOOGLE_LIST = "Last Name,First Name,Email Address\nOne,Student,s1@example.org\nTwo,Student,s2@example.org\n"
PLAIN_LIST = "student_id,name,email,section,team\n0670001,=1+1,,-A,Tigers\n0670002,นักศึกษา สอง,s2@example.org,2,\n"


@pytest.fixture
def import_roster(course, staff_client):
    def import_roster(content):
        file = SimpleUploadedFile("list.csv", content.encode() if isinstance(content, str) else content)
        response = staff_client.post(f"/api/v1/courses/{course.slug}/roster", {"file": file})
        assert response.status_code == 200, response.text
        return list(course.memberships.filter(role="student").order_by("pk"))

    return import_roster


@pytest.fixture
def export(assignment, staff_client):
    def export(query, path=f"assignments/{assignment.pk}"):
        return parse_csv(staff_client.get(f"/api/v1/{path}/grades.csv?format={query}").content)

    return export


def parse_csv(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def set_points(assignment, student, points):
    GradeOverride.objects.create(assignment=assignment, membership=student, points=points, reason="Test")


def test_canvas_export_echoes_its_identity_columns(course, assignment, import_roster, export):
    set_points(assignment, import_roster(CANVAS_LIST)[0], 7.5)
    add_member(course, student_id="0670003", name="Added Later", email="s3@example.org", section="3")

    assert export("canvas") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework 1"],
        ["Points Possible", "", "", "", "", "10"],
        ["One, Student", "9001", "0670001", "s1@example.org", "Section 1", "7.5"],
        ["Two, Student", "9002", "0670002", "s2@example.org", "Section 2", ""],
        ["Added Later", "", "0670003", "s3@example.org", "3", ""],
    ]
    assert [row[-1] for row in export("canvas&missing_as_zero=true")[2:]] == ["7.5", "0", "0"]


def test_canvas_titles_are_unique_and_avoid_reserved_words(course, export):
    for name in "Final Score", "My final  grade", "Current Points 2", "homework 1", "Section", "=1":
        create_assignment(course, name)
    add_member(course, lms_fields={"Root Account": "school", "Integration ID": "i1"})

    assert export("canvas", f"courses/{course.slug}")[0][4:] == [
        *("Integration ID", "Root Account", "Section", "Homework 1", "Final-Score", "My final-grade"),
        *("Current-Points 2", "homework 1~2", "Section~2", "'=1"),
    ]


def test_moodle_export_has_no_user_that_moodle_does_not_know(course, assignment, import_roster, export, staff_client):
    set_points(assignment, import_roster(MOODLE_LIST)[1], 0)
    add_member(course, student_id="0670003", name="Added Later", email="s3@example.org")

    assert export("moodle") == [
        ["First name", "Last name", "ID number", "Email address", "Homework 1"],
        ["Student", "One", "0670001", "s1@example.org", ""],
        ["Student", "Two", "", "s2@example.org", "0"],
    ]
    text = staff_client.get(f"/assignments/{assignment.pk}/grades/export/").text
    assert "Added Later" in text
    assert "“Email address”" in text
    assert staff_client.get(f"/api/v1/courses/{course.slug}/grades.csv?format=moodle")["Omitted-Students"] == "1"


def test_moodle_export_of_another_roster_omits_only_unidentifiable_students(course, export):
    add_member(course, student_id="0670001", name="Student One")
    add_member(course, student_id="0670002", dropped_at=timezone.now())
    add_member(course, name="No Identity")
    assert export("moodle")[1:] == [["Student", "One", "0670001", "", ""]]


def test_pending_grade_is_never_a_number(course, assignment, add_student, export):
    student = add_student("ann")
    finish_grading(create_submission(assignment, student), [1, 1])
    assert dict(zip(*export("plain"), strict=True)).items() >= {"points": "10", "score_2": "1"}.items()

    create_submission(assignment, student)

    row = dict(zip(*export("plain"), strict=True))
    assert (row["status"], row["points"], row["score_1"], row["penalty"]) == ("pending", "", "", "")
    for export_format in "plain", "canvas", "moodle":
        assert export(f"{export_format}&missing_as_zero=true", f"courses/{course.slug}")[-1][-1] == ""


def test_formulas_stay_text_and_leading_zeros_remain(import_roster, export):
    import_roster(PLAIN_LIST)
    assert export("plain")[1][:4] == ["0670001", "'=1+1", "", "'-A"]
    assert export("canvas")[2][:5] == ["'=1+1", "", "0670001", "", "'-A"]
    assert export("moodle")[1][:3] == ["'=1+1", "", "0670001"]


@pytest.mark.parametrize("class_list", [CANVAS_LIST, MOODLE_LIST, GOOGLE_LIST, PLAIN_LIST], ids=lambda text: text[:7])
def test_every_export_imports_again_without_a_change(course, assignment, import_roster, staff_client, class_list):
    def list_members():
        return list(Membership.objects.order_by("pk").values_list("student_id", "name", "email", "section", "team"))

    set_points(assignment, import_roster(class_list)[0], 3)
    create_assignment(course, "Team")
    expected_members = list_members()

    for path in f"assignments/{assignment.pk}", f"courses/{course.slug}":
        for export_format in "plain", "moodle", "canvas":
            import_roster(staff_client.get(f"/api/v1/{path}/grades.csv?format={export_format}").content)
            assert list_members() == expected_members, export_format


def test_archive_has_safe_unique_paths_and_lists_missing_sources(course, assignment, staff_client, tmp_path):
    student_ids = ["0670001", "../x", "..\\X", "index.csv", "NUL", "", "lost"]
    students = [
        add_member(course, create_user(f"user{index}"), student_id=student_id, team="Tigers" if index < 2 else None)
        for index, student_id in enumerate(student_ids)
    ]
    submissions = [create_submission(assignment, student) for student in students]
    submissions[-1].version.upload.storage.delete(submissions[-1].version.upload.name)
    add_member(course, student_id="absent")

    response = staff_client.get(f"/api/v1/assignments/{assignment.pk}/submissions.zip")
    chunks = list(response.streaming_content)
    archive = zipfile.ZipFile(io.BytesIO(b"".join(chunks)))
    archive.extractall(tmp_path / "sources")

    directories = ["0670001", "_._x", "_._X~2", "index.csv~2", "_NUL", f"member-{students[5].pk}"]
    assert len(chunks) > len(directories)
    assert archive.namelist() == [*(f"{directory}/bot.py" for directory in directories), "index.csv"]
    assert read_path(tmp_path / "sources/0670001").sha256 == submissions[1].version.sha256
    assert [(row[0], row[3]) for row in parse_csv(archive.read("index.csv"))[-3:]] == [
        ("", "included"),
        ("lost", "missing from storage"),
        ("absent", "not submitted"),
    ]
