import json
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from maklum_arena.models import Course, Membership
from tests.arena.accounts.clients import map_concurrently
from tests.arena.course_factories import add_member, create_course
from tests.arena.factories import create_user
from tests.arena.rosters.clients import CLASS_LISTS, RosterClient, build_upload, build_workbook

LMS_STUDENTS = [
    ("0670001", "Student One", "s1@example.org", "Section 1"),
    ("0670002", "Student Two", "s2@example.org", "Section 2"),
]
SAMPLE_STUDENTS = {
    "canvas.csv": LMS_STUDENTS,
    "moodle.csv": LMS_STUDENTS,
    "google-classroom.csv": [("", "Student One", "s1@example.org", ""), ("", "Student Two", "s2@example.org", "")],
    "thai-registrar.csv": [("0670001", "นักศึกษา หนึ่ง", "", "1"), ("0670002", "นักศึกษา สอง", "", "2")],
}


def read_sample(name):
    return (CLASS_LISTS / name).read_bytes()


def count_outcomes(report):
    return {key: len(report[key]) for key in ("added", "changed", "returning", "unchanged") if report[key]}


def read_form_values(response):
    """The hidden fields and the digest of a preview page."""
    return dict(re.findall(r'name="(content|sheet|digest)" value="([^"]*)"', response.text))


@pytest.mark.parametrize("name", SAMPLE_STUDENTS)
def test_sample_imports_as_two_students_and_again_without_change(roster, name):
    assert count_outcomes(roster.import_valid_file(read_sample(name))) == {"added": 2}
    assert count_outcomes(roster.import_valid_file(read_sample(name))) == {"unchanged": 2}
    assert roster.list_students() == SAMPLE_STUDENTS[name]


def test_lists_from_several_systems_complete_the_same_members(roster, course):
    for name in ("google-classroom.csv", "canvas.csv", "moodle.csv", "google-classroom.csv"):
        roster.import_valid_file(read_sample(name))

    assert roster.list_students() == LMS_STUDENTS
    assert course.memberships.get(student_id="0670001").lms_fields == {
        "Student": "One, Student",
        "ID": "9001",
        "SIS User ID": "0670001",
        "SIS Login ID": "s1@example.org",
        "Section": "Section 1",
        "First name": "Student",
        "Last name": "One",
        "ID number": "0670001",
        "Email address": "s1@example.org",
    }


def test_dry_run_reports_changes_and_stores_nothing(roster, course):
    roster.import_valid_file("id,name\n1,One\n2,Two\n3,Three\n4,Four")
    course.memberships.filter(student_id="3").update(dropped_at=timezone.now())
    stored_rows = list(Membership.objects.order_by("pk").values())
    content = "id,name,team\n1,One,\n2,Second,Red\n3,Three,\n5,Five,"

    report = roster.import_valid_file(content, dry_run="true")
    roster.client.post(f"{roster.api_path}/roster?dry_run=true", {"file": build_upload(content)})

    assert count_outcomes(report) == {"added": 1, "changed": 1, "returning": 1, "unchanged": 1}
    assert report["changed"][0]["changes"] == {"name": ["Two", "Second"], "team": ["", "Red"]}
    assert [member["student_id"] for member in report["not_in_file"]] == ["4"]
    assert list(Membership.objects.order_by("pk").values()) == stored_rows
    assert not course.teams.exists()


def test_second_import_drops_nobody_and_restores_only_returning_students(roster, course):
    now = timezone.now()
    add_member(course, student_id="by-hand")
    add_member(course, role="assistant", student_id="assistant")
    add_member(course, role="assistant", student_id="former-assistant", dropped_at=now)
    add_member(course, student_id="returning", dropped_at=now)

    roster.import_valid_file("id\nreturning\nassistant\nformer-assistant")

    assert set(course.memberships.filter(dropped_at=None).values_list("student_id", "role")) == {
        ("", "instructor"),
        ("by-hand", "student"),
        ("assistant", "assistant"),
        ("returning", "student"),
    }


def test_id_without_its_leading_zeros_is_reported_and_keeps_them(roster, course):
    roster.import_valid_file(read_sample("canvas.csv"))

    report = roster.import_valid_file(read_sample("canvas.csv").replace(b"067000", b"67000"))

    assert report["leading_zeros"][0] == {"row": 4, "student_id": "670001", "member_student_id": "0670001"}
    assert roster.list_students() == LMS_STUDENTS
    assert course.memberships.get(student_id="0670001").lms_fields["SIS User ID"] == "0670001"


def test_later_list_restores_leading_zeros_that_a_workbook_lost(roster):
    report = roster.import_valid_file(build_workbook(List=[["id"], [670001]]))
    roster.import_valid_file("id\n0670001")

    assert "stored as numbers" in report["warnings"][0]
    assert roster.list_students("student_id") == [("0670001",)]


def test_ids_that_differ_in_zeros_are_two_students_if_the_file_says_so(roster):
    roster.import_valid_file("id,email\n01,a@example.org")

    assert "leading zeros" in roster.import_file("id,email\n1,b@example.org").json()["detail"]
    roster.import_valid_file("id,email\n1,b@example.org\n01,a@example.org")
    assert roster.list_students("student_id") == [("01",), ("1",)]


def test_changed_email_keeps_the_member_and_equal_names_are_not_merged(roster, course):
    member = add_member(course, create_user(), student_id="1", name="Same", email="a@example.org")
    add_member(course, student_id="2", email="b@example.org")

    roster.import_valid_file("id,name,email\n1,Same,b@example.org\n2,Same,a@example.org\n3,Same,")

    assert course.memberships.get(email="b@example.org", user=member.user) == member
    assert roster.list_students("student_id") == [("1",), ("2",), ("3",)]


def test_moodle_row_still_matches_after_its_email_was_edited(roster):
    content = "First name,Last name,ID number,Email address\nStudent,One,,old@example.org"
    member_id = roster.import_valid_file(content)["added"][0]["id"]
    roster.send_json("patch", f"members/{member_id}", email="new@example.org")

    assert count_outcomes(roster.import_valid_file(content)) == {"changed": 1}


def test_conflicts_are_reported_by_row_and_import_nothing(roster, course):
    add_member(course, create_user("taken"), student_id="1", email="a@example.org")
    create_user("free")
    content = (
        "id,name,email,username\n2,,,\n2,Other,,\n3,,a@example.org,\n,Only name,,\n4,,,nobody\n5,,,taken\n1,,,free"
    )

    response = roster.import_file(content)

    expected_texts = {
        3: "Row 2 has the same",
        4: "Another member has the email",
        5: "no student id",
        6: "no active account named nobody",
        7: "belongs to another row",
        8: "Unlink it first",
    }
    errors = {error["row"]: error["message"] for error in response.json()["errors"]}
    assert response.status_code == 400
    assert {row: text for row, text in expected_texts.items() if text in errors.pop(row)} == expected_texts
    assert not errors
    assert roster.list_students("student_id") == [("1",)]


def test_api_asks_for_an_ambiguous_column_and_accepts_the_answer(roster):
    content = "id,section,group\n1,A,Red\n2,A,red"

    assert "ambiguous: group" in roster.import_file(content).json()["detail"]
    assert "Cannot use column 9" in roster.import_file(content, columns='{"9": "team"}').json()["detail"]
    assert "JSON object" in roster.import_file(content, columns="[").json()["detail"]
    roster.import_valid_file(content, columns=json.dumps({"group": "team"}))
    assert roster.list_students("team") == [("Red",), ("Red",)]


def test_own_export_keeps_formulas_as_text_and_imports_again(roster, course):
    create_user("invitee")
    roster.import_valid_file("id,name,section,team,username\n007,=1+1,-A,@team,invitee\n8,''=quoted,,,")
    add_member(course, create_user("helper"), role="assistant")
    add_member(course, name="Only a name")
    students = roster.list_students("student_id", "name", "section", "team", "invited_username")

    export = roster.client.get(f"{roster.api_path}/roster.csv").content

    assert "007,'=1+1,,'-A,'@team,invitee,student" in export.decode()
    assert count_outcomes(roster.import_valid_file(export)) == {"unchanged": 4}
    other_roster = RosterClient(create_course("Next term"))
    other_roster.import_valid_file(export.rpartition(b",Only a name")[0])
    assert other_roster.list_students("student_id", "name", "section", "team", "invited_username") == students[:2]


def test_page_previews_then_imports_and_offers_to_drop_separately(roster, course):
    missing = add_member(course, student_id="9", name="Not Listed")
    path = f"{roster.page_path}/import/"

    preview = roster.client.post(path, {"file": build_upload(read_sample("thai-registrar.csv"))})
    assert "นักศึกษา หนึ่ง" in preview.text and "Not Listed" in preview.text
    assert len(roster.list_students()) == 1
    result = roster.client.post(path, read_form_values(preview))

    assert f'name="member" value="{missing.pk}"' in result.text
    assert len(roster.list_students()) == 3


def test_page_does_not_import_what_it_has_not_previewed(roster):
    path = f"{roster.page_path}/import/"
    preview = roster.client.post(path, {"file": build_upload("id,name\n1,One")})

    response = roster.client.post(path, read_form_values(preview) | {"column_2": "team"})

    assert "Nothing was imported" in response.text
    assert roster.list_students() == []


def test_page_asks_for_the_sheet_and_then_the_column(roster):
    path = f"{roster.page_path}/import/"
    content = build_workbook(A=[["id"], ["1"]], B=[["id", "section", "group"], ["2", "B", "Red"]])

    sheet_page = roster.client.post(path, {"file": build_upload(content)})
    column_page = roster.client.post(path, read_form_values(sheet_page) | {"sheet": "B"})
    assert "digest" not in read_form_values(column_page)
    preview = roster.client.post(path, read_form_values(column_page) | {"column_3": "team"})
    roster.client.post(path, read_form_values(preview) | {"column_3": "team"})

    assert roster.list_students("student_id", "team") == [("2", "Red")]


def test_errors_in_many_rows_are_in_the_page_and_not_in_a_cookie(roster):
    content = "id,email\n0,a@example.org\n" + "".join(f"{index},<b>{index}\n" for index in range(1, 301))

    response = roster.client.post(f"{roster.page_path}/import/", {"file": build_upload(content)})

    assert response.text.count("is not an email address") == 300
    assert "<b>" not in response.text and "messages" not in response.cookies
    assert "digest" not in read_form_values(response)
    assert roster.list_students() == []


def test_archived_course_rejects_an_import(roster, course):
    Course.objects.update(archived_at=timezone.now())

    assert "archived" in roster.import_file("id\n1").json()["detail"]


def test_audit_log_has_counts_and_no_identity(roster, course):
    roster.import_valid_file(read_sample("canvas.csv"))

    assert list(course.audit_events.values_list("action", "changes")) == [("import", {"added": {"old": 0, "new": 2}})]


def test_query_counts_do_not_grow_with_the_class(roster):
    def count_queries(student_count):
        rows = "".join(f"{index},Name {student_count},A,Red\n" for index in range(student_count))
        with CaptureQueriesContext(connection) as queries:
            roster.import_valid_file(f"id,name,section,team\n{rows}")
            for path in ("{page}/", "{page}/links/", "{page}.csv", "{api}/members", "{api}/claim-links"):
                assert roster.client.get(path.format(page=roster.page_path, api=roster.api_path)).status_code == 200
        return len(queries)

    count_queries(1)

    assert count_queries(3) == count_queries(40)


def test_concurrent_imports_add_each_student_once(transactional_db, course):
    rosters = [RosterClient(course) for _ in range(3)]

    map_concurrently(lambda roster: roster.import_valid_file(read_sample("google-classroom.csv")), rosters)

    assert len(rosters[0].list_students()) == 2
