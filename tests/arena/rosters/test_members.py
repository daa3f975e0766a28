import pytest
from django.utils import timezone

from maklum_arena.accounts.services.management import ban_user, delete_account, lift_ban
from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.models import AuditEvent, Course, User
from tests.arena.accounts.clients import map_concurrently
from tests.arena.assignments.factories import create_assignment, create_submission
from tests.arena.course_factories import add_member, create_course, get_instructor
from tests.arena.factories import create_client, create_source_file, create_user
from tests.arena.rosters.clients import RosterClient, claim_with_new_account


def test_search_and_filters_select_members(roster, course):
    add_member(course, create_user("ann"), student_id="1", name="Student One", section="A", team="Red")
    add_member(course, student_id="2", name="Student Two", section="B")
    add_member(course, student_id="3", name="Student Three", section="B", dropped_at=timezone.now())

    def find_ids(**query):
        return [student_id for (student_id,) in roster.list_students("student_id", **query)]

    assert find_ids() == ["1", "2"]
    assert find_ids(search="one STUDENT") == find_ids(search="ann") == find_ids(search="red") == ["1"]
    assert find_ids(section="B") == find_ids(state="unclaimed") == ["2"]
    assert find_ids(state="dropped") == ["3"]
    page = roster.client.get(f"{roster.page_path}/", {"section": "B"}).text
    assert "Student Two" in page and "Student One" not in page


def test_page_adds_and_edits_a_member_without_auditing_the_identity(roster, course):
    form = {"student_id": "007", "name": "Student One", "email": "S1@example.org", "role": "assistant"}

    member_path = roster.client.post(f"{roster.page_path}/new/", form).url
    roster.client.post(member_path, form | {"role": "student", "email": "", "section": "A"})

    assert roster.list_students() == [("007", "Student One", "", "A")]
    events = list(course.audit_events.order_by("pk").values_list("action", "changes"))
    assert [(action, changes["role"]["new"]) for action, changes in events] == [
        ("create", "assistant"),
        ("edit", "student"),
    ]
    assert not any(value in str(events) for value in ("007", "Student One", "example.org"))


def test_invalid_member_is_rejected_with_its_cause(roster, course):
    add_member(course, student_id="A1", email="a@example.org", nickname="Ian", dropped_at=timezone.now())
    cases = [
        ({"name": "Only a name"}, "Give a student id"),
        ({"student_id": "a1"}, "belongs to another member"),
        ({"email": "A@example.org"}, "belongs to another member"),
        ({"email": "a"}, "not an email address"),
        ({"student_id": "1\0"}, "control character"),
        ({"student_id": "1", "section": "x" * 101}, "101 characters"),
        ({"student_id": "1", "nickname": "lan"}, "already looks like"),
        ({"username": "house"}, "no active account"),
        ({"username": get_instructor(course).username}, "belongs to another row"),
    ]

    details = [roster.send_json("post", "members", **body).json()["detail"] for body, _ in cases]

    assert [text for (_, text), detail in zip(cases, details, strict=True) if text not in detail] == []
    assert course.memberships.count() == 2


def test_rows_of_another_course_cannot_be_changed(roster):
    member = add_member(create_course("Other"), create_user(), student_id="1")

    responses = [
        roster.send_json("patch", f"members/{member.pk}", role="instructor"),
        roster.send_json("post", "members/drop", members=[member.pk]),
        roster.send_json("post", f"members/{member.pk}/unlink"),
        roster.send_json("post", f"members/{member.pk}/password-link"),
        roster.send_json("post", "claim-links/reissue", member=member.pk),
    ]

    assert {response.status_code for response in responses} == {404}


def test_drop_removes_access_and_restore_reverses_it(roster, course):
    member = add_member(course, create_user(), team="Red")
    student = RosterClient(course, member.user)

    roster.send_json("post", "members/drop", members=[member.pk])
    assert student.send_json("get", "members/me").status_code == 404
    roster.send_json("post", "members/restore", members=[member.pk])

    assert student.send_json("get", "members/me").json()["team"] == "Red"


def test_course_keeps_an_instructor_who_can_log_in(roster, course):
    own_id = course.memberships.get().pk
    add_member(course, role="instructor", email="unclaimed@example.org")

    responses = [
        roster.send_json("patch", f"members/{own_id}", role="assistant"),
        roster.send_json("post", "members/drop", members=[own_id]),
        roster.send_json("post", f"members/{own_id}/unlink"),
    ]
    assert all("needs an instructor" in response.json()["detail"] for response in responses)
    assert "only instructor of AI 101" in roster.client.delete("/api/v1/me").json()["detail"]

    add_member(course, create_user(), role="instructor")
    assert roster.client.post(f"{roster.page_path}/drop/", {"member": own_id}).url == "/"


def test_two_instructors_cannot_drop_each_other(transactional_db, course):
    first, second = course.memberships.get(), add_member(course, create_user(), role="instructor")
    requests = [(RosterClient(course, first.user), second.pk), (RosterClient(course, second.user), first.pk)]

    map_concurrently(lambda request: request[0].send_json("post", "members/drop", members=[request[1]]), requests)

    assert course.memberships.filter(dropped_at=None).count() == 1


def test_nickname_is_unique_with_look_alikes_and_reaches_the_bots(site, course):
    add_member(course, nickname="Otter", team="Red")
    member = add_member(course, create_user(), nickname="heron", student_id="0670001")
    bot = upload_version(member.user, "mine", create_source_file(), course)[0].bot
    student = RosterClient(course, member.user)

    for nickname in ("otter", "\u041etter", "RED", "house", ""):
        assert student.send_json("patch", "members/me", nickname=nickname).status_code == 400
    assert student.client.post(f"{student.page_path}/me/", {"nickname": "Heron"}).status_code == 302

    bot.refresh_from_db()
    assert bot.owner_name == "Heron"
    assert "0670001" in student.client.get(f"{student.page_path}/me/").text


@pytest.mark.parametrize("state", ["current", "dropped", "archived"])
def test_deleted_account_leaves_its_roster_row_and_submitted_source(site, course, state):
    member = add_member(course, create_user(), student_id="1", name="Student One")
    invitation = add_member(create_course("Other"), invited_user=member.user)
    bot = upload_version(member.user, "mine", create_source_file(), course)[0].bot
    submission = create_submission(create_assignment(course), member)
    if state == "dropped":
        course.memberships.filter(pk=member.pk).update(dropped_at=timezone.now())
    if state == "archived":
        Course.objects.update(archived_at=timezone.now())

    assert create_client(member.user).delete("/api/v1/me").status_code == 204

    for row in (member, invitation, bot):
        row.refresh_from_db()
    assert (member.user, member.name, invitation.invited_user) == (None, "Student One", None)
    assert bot.deleted_at and not bot.versions.exclude(submissions=submission).exclude(upload="")
    assert member.submissions.get().version.upload.size > 0
    assert claim_with_new_account(member, "again").status_code == (302 if state == "current" else 404)


def test_staff_can_ban_and_delete_the_only_instructor(site, course):
    admin, instructor = create_user("admin", admin=True), get_instructor(course)

    ban_user(instructor, admin)
    lift_ban(instructor, admin)
    assert RosterClient(course).send_json("get", "members").status_code == 200
    delete_account(instructor, admin)

    roster = RosterClient(course, admin)
    assert roster.send_json("post", "members", username="admin", role="instructor").json()["username"] == "admin"


def test_admin_form_grants_the_right_to_create_courses(site):
    user, admin = create_user(), create_user("admin", admin=True)

    create_client(admin).post(f"/admin/arena/user/{user.pk}/change/", {"can_create_courses": "on"})

    assert User.objects.get(pk=user.pk).can_create_courses
    assert AuditEvent.objects.get(actor=admin).changes == {"can_create_courses": {"old": False, "new": True}}
