import csv
import io

import pytest
from django.test import Client
from django.utils import timezone

from maklum_arena.models import Course, SiteSettings, User
from maklum_arena.rosters.selectors import get_pending_invitations
from maklum_arena.rosters.services.claims import format_claim_code, get_claim_path
from tests.arena.accounts.clients import log_in, map_concurrently
from tests.arena.course_factories import add_member
from tests.arena.factories import create_client, create_user
from tests.arena.rosters.clients import RosterClient, claim_with_new_account


@pytest.fixture
def member(course):
    return add_member(course, student_id="0670001", name="Student One", section="A")


@pytest.mark.parametrize("signup", ["closed", "invite"])
def test_link_creates_one_account_on_a_closed_login_only_site(course, member, signup):
    SiteSettings.objects.update_or_create(pk=1, defaults={"signup": signup, "login_required": True})
    client = Client()

    assert "Student One" in client.get(get_claim_path(member)).text
    assert claim_with_new_account(member, "first", "Otter", client).url == course.get_absolute_url()
    assert claim_with_new_account(member, "second").status_code == 404

    member.refresh_from_db()
    assert (member.user.username, member.nickname) == ("first", "Otter")
    assert client.get(course.get_absolute_url()).status_code == 200
    assert log_in("first") == member.user_id
    assert not User.objects.filter(username="second").exists()


def test_typed_code_ignores_case_and_spacing(member):
    typed_code = format_claim_code(member).lower().replace("-", " ")

    assert Client().post("/join/", {"code": typed_code}).url == get_claim_path(member)
    assert "mistyped" in Client().post("/join/", {"code": typed_code[1:]}).text


def test_rejected_claim_leaves_no_account_and_keeps_the_link(course, member):
    add_member(course, create_user("taken"), nickname="Otter")

    assert "is taken" in claim_with_new_account(member, "Taken").text
    assert "already looks like" in claim_with_new_account(member, "new", "0tter").text
    assert claim_with_new_account(member, "new").status_code == 302


def test_logged_in_account_claims_only_by_post_and_only_one_row(course, member):
    user, other_row = create_user(), add_member(course, student_id="2")
    client = create_client(user)

    client.get(get_claim_path(member))
    assert not user.memberships.exists()
    client.post(get_claim_path(member), {"nickname": "Otter"})
    response = client.post("/api/v1/claims", {"code": other_row.claim_code}, "application/json")

    assert "already has a row" in response.json()["detail"]
    assert list(user.memberships.all()) == [member]


def test_concurrent_claims_create_one_account(transactional_db, member):
    responses = map_concurrently(lambda name: claim_with_new_account(member, name), ["new-a", "new-b", "new-c"])

    assert [response.status_code for response in responses].count(302) == 1
    assert User.objects.filter(username__startswith="new-").count() == 1


def test_link_of_a_dropped_member_or_an_archived_course_is_invalid(course, member):
    dropped = add_member(course, dropped_at=timezone.now())
    assert Client().get(get_claim_path(dropped)).status_code == 404

    Course.objects.update(archived_at=timezone.now())
    assert Client().get(get_claim_path(member)).status_code == 404


def test_sheet_and_reissue_cover_the_unclaimed_rows_of_one_section(roster, course, member):
    other_section = add_member(course, name="=Other", section="B")
    add_member(course, create_user(), name="Claimed", section="A")

    sheet = roster.client.get(f"{roster.page_path}/links/", {"section": "A"}).text
    roster.client.post(f"{roster.page_path}/links/reissue/?section=A")

    assert format_claim_code(member) in sheet and "Other" not in sheet and "Claimed" not in sheet
    assert Client().get(get_claim_path(member)).status_code == 404
    rows = list(csv.reader(io.StringIO(roster.client.get(f"{roster.page_path}/links.csv").text)))
    assert Client().get(rows[1][-1]).status_code == 200
    assert (rows[2][1], rows[2][-1]) == ("'=Other", f"http://testserver{get_claim_path(other_section)}")


def test_sheet_warns_of_links_that_only_this_computer_can_open(roster, member, settings):
    settings.ALLOWED_HOSTS = ["*"]
    hosts = "localhost:8000", "127.0.0.1", "[::1]:8000", "192.0.2.1:8000"

    sheets = [roster.client.get(f"{roster.page_path}/links/", headers={"Host": host}).text for host in hosts]

    assert ["only on this computer" in sheet for sheet in sheets] == [True, True, True, False]


def test_unlink_removes_access_and_issues_a_new_link(roster, course, member):
    client = Client()
    claim_with_new_account(member, "wrong", client=client)

    roster.send_json("post", f"members/{member.pk}/unlink")

    assert client.get(course.get_absolute_url()).status_code == 404
    assert claim_with_new_account(member, "right").status_code == 404
    (link,) = roster.send_json("get", "claim-links").json()["items"]
    assert "Student One" in Client().get(link["url"]).text


def test_username_links_at_once_for_site_staff(course):
    create_user("Ann")

    roster = RosterClient(course, create_user("admin", admin=True))
    for _ in range(2):
        roster.import_valid_file("username\nann")

    assert roster.list_students("username") == [("Ann",)]


def test_username_from_an_instructor_needs_its_owner_to_accept(roster, course):
    user = create_user("ann")
    client = create_client(user)
    roster.import_valid_file("username,name\nann,Student One")
    assert client.get(course.get_absolute_url()).status_code == 404

    (invitation,) = client.get("/api/v1/invitations").json()["items"]
    path = f"/invitations/{invitation['id']}/"
    assert "Student One" not in client.get(path).text
    assert roster.client.post(path, {"nickname": "Otter"}).status_code == 404
    client.post(path, {"nickname": "Otter"})

    assert roster.list_students("username", "nickname", "invited_username") == [("ann", "Otter", None)]


def test_declined_invitation_is_not_repeated_by_an_import_but_can_be_by_hand(roster, course):
    user = create_user("ann")
    member_id = roster.import_valid_file("username\nann")["added"][0]["id"]

    assert create_client(user).post(f"/api/v1/invitations/{member_id}/decline").status_code == 204
    roster.import_valid_file("username\nann")
    assert not get_pending_invitations(user)
    assert len(roster.list_students()) == 1

    roster.send_json("patch", f"members/{member_id}", username="ann")
    response = create_client(user).post(f"/api/v1/invitations/{member_id}/accept", {}, "application/json")
    assert response.json()["course"] == course.slug
