from datetime import datetime, timedelta

import pytest
from allauth.account.utils import user_pk_to_url_str
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.test import Client
from django.utils import timezone

from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.models import Draft, Membership, SiteSettings, User
from tests.arena.accounts.clients import NEW_PASSWORD, log_in
from tests.arena.course_factories import add_member, create_course
from tests.arena.factories import create_source_file, create_user, upload_bot


@pytest.fixture
def member(site, course):
    return add_member(course, create_user("student"), student_id="1")


def issue_link(roster, member):
    return roster.send_json("post", f"members/{member.pk}/password-link")


def use_link(url):
    """Whether the link set the password."""
    return Client().post(url, {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}).status_code == 302


def update_user(**fields):
    return lambda member: User.objects.filter(pk=member.user_id).update(**fields)


def update_member(**fields):
    return lambda member: Membership.objects.filter(pk=member.pk).update(**fields)


DISQUALIFYING_CHANGES = {
    "staff": update_user(is_staff=True),
    "superuser": update_user(is_superuser=True),
    "may create courses": update_user(can_create_courses=True),
    "banned": update_user(is_active=False),
    "assistant": update_member(role="assistant"),
    "dropped": update_member(dropped_at=timezone.now()),
    "unlinked": update_member(user=None),
    "other course": lambda member: add_member(create_course("Other"), member.user),
    "dropped elsewhere": lambda member: add_member(create_course("Other"), member.user, dropped_at=timezone.now()),
    "invited elsewhere": lambda member: add_member(create_course("Other"), invited_user=member.user),
    "public bot": lambda member: upload_bot(member.user),
    "own draft": lambda member: Draft.objects.create(user=member.user, files={}),
    "OpenID Connect": lambda member: SocialAccount.objects.create(user=member.user, provider="issuer", uid="1"),
}


def test_link_works_once_for_a_student_whose_work_is_in_the_course(roster, course, member):
    SiteSettings.objects.update(login_required=True)
    upload_version(member.user, "mine", create_source_file(), course)
    url = issue_link(roster, member).json()["url"]

    assert use_link(url)
    assert not use_link(url)
    assert log_in("student", NEW_PASSWORD) == member.user_id
    assert course.audit_events.filter(action="password-link").count() == 1


def test_rights_or_data_elsewhere_refuse_a_link_and_invalidate_an_earlier_one(roster, member):
    url = issue_link(roster, member).json()["url"]
    results = {}

    for name, apply_change in DISQUALIFYING_CHANGES.items():
        with transaction.atomic():
            apply_change(member)
            results[name] = issue_link(roster, member).status_code, use_link(url)
            transaction.set_rollback(True)

    assert results == dict.fromkeys(DISQUALIFYING_CHANGES, (400, False))
    assert use_link(url)


def test_naming_an_account_does_not_give_the_instructor_control_of_it(site, roster, course):
    create_user("victim")

    roster.import_valid_file("id,username\n1,victim")
    create_user("second-victim")
    roster.send_json("post", "members", username="second-victim")

    assert [issue_link(roster, member).status_code for member in course.memberships.filter(user=None)] == [400, 400]


def test_link_ends_with_its_issuer_role_and_after_three_days(roster, course, member, monkeypatch):
    url = issue_link(roster, member).json()["url"]

    with monkeypatch.context() as patch:
        later = datetime.now() + timedelta(days=3, minutes=1)  # noqa: DTZ005 (Django's tokens use naive local time)
        patch.setattr(PasswordResetTokenGenerator, "_now", lambda _self: later)
        assert not use_link(url)
    course.memberships.filter(role="instructor").update(role="assistant")
    assert not use_link(url)


def test_token_is_not_valid_on_the_unrestricted_reset_page(roster, member):
    token = issue_link(roster, member).json()["url"].split("/")[-2]

    response = Client().get(f"/accounts/password/key/{user_pk_to_url_str(member.user)}-{token}/", follow=True)

    assert "has been used or has expired" in response.text
