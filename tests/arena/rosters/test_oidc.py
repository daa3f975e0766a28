"""Logins through a real provider. `tests/browser/test_rosters.py` covers the environment variables and the CSP."""

import html
import re

import pytest
from allauth.socialaccount.models import SocialAccount
from allauth.socialaccount.providers import registry
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from django.core.exceptions import ImproperlyConfigured
from django.test import Client

from maklum_arena.accounts.services.management import ban_user
from maklum_arena.models import Invitation, SiteSettings, User
from maklum_platform.oidc import build_provider_settings
from tests.arena.accounts.test_deletion import find_columns_containing
from tests.arena.course_factories import add_member, create_course
from tests.arena.factories import create_client, create_user
from tests.live_site import find_free_port

EMAIL = "s1@example.org"


@pytest.fixture
def provider(db, oidc_provider, settings, monkeypatch):
    settings.OIDC_NAME = "Campus Login"
    settings.SOCIALACCOUNT_PROVIDERS = build_provider_settings(oidc_provider.issuer, "maklum", "secret")
    monkeypatch.setitem(registry.provider_map, "openid_connect", OpenIDConnectProvider)
    SiteSettings.objects.update_or_create(pk=1, defaults={"signup": "closed", "login_required": True})
    oidc_provider.set_user("subject", EMAIL.upper(), name="Fullname One", preferred_username="0670001")
    return oidc_provider


@pytest.fixture
def member(course):
    return add_member(course, student_id="0670001", email=EMAIL)


def log_in(provider, subject="subject", username="chosen", client=None, **query):
    """Return the account that is logged in at the end, or None."""
    client = client or Client()
    response = client.get(provider.authorize(client.get("/accounts/oidc/login/", query).url, sub=subject))
    if response.get("Location") == "/accounts/oidc/signup/" and username:
        client.post(response.url, {"name": username})
    return User.objects.filter(pk=client.session.get("_auth_user_id")).first()


def connect_login(provider, client):
    url = re.search(r'url=([^"]+)', client.post("/accounts/oidc/connect/").text)[1]
    return client.get(provider.authorize(html.unescape(url), sub="subject"), follow=True)


def test_verified_email_claims_the_row_and_only_the_email_is_stored(provider, member):
    client = Client()
    assert log_in(provider, username=None, client=client) is None
    assert not re.search("Fullname|0670001|example.org", client.get("/accounts/oidc/signup/").text)

    user = log_in(provider, client=client)

    assert (user.username, user.email, user.get_full_name(), user.memberships.get()) == ("chosen", "", "", member)
    assert list(SocialAccount.objects.values_list("provider", "uid", "extra_data")) == [
        (provider.issuer, "subject", {"email": EMAIL})
    ]
    assert client.get("/accounts/password/").url == "/account/"
    assert log_in(provider, username="unused") == user


def test_unverified_email_never_claims(provider, roster, member):
    provider.set_user("subject", EMAIL, is_verified=False)
    assert log_in(provider) is None

    SiteSettings.objects.update(signup="open")
    user = log_in(provider)
    roster.import_valid_file(f"email\n{EMAIL}")

    assert not user.memberships.exists()


def test_closed_site_gives_an_account_only_for_a_roster_row(provider, roster, course):
    assert log_in(provider) is None
    member, client = add_member(course, email=EMAIL), Client()
    log_in(provider, username=None, client=client)
    roster.send_json("post", "members/drop", members=[member.pk])

    assert "not on a course" in client.post("/accounts/oidc/signup/", {"name": "late"}).text
    assert not User.objects.filter(username="late").exists()


def test_personal_link_or_invitation_admits_one_login(provider, course):
    member = add_member(course, student_id="1")
    assert log_in(provider, code=member.claim_code).memberships.get() == member
    assert log_in(provider, "second", "second", code=member.claim_code) is None

    SiteSettings.objects.update(signup="invite")
    code = Invitation.objects.create().code
    assert log_in(provider, "second", "second", invitation=code)
    assert log_in(provider, "third", "third", invitation=code) is None


def test_rows_added_after_the_first_login_are_claimed(provider, roster):
    SiteSettings.objects.update(signup="open")
    user = log_in(provider)

    roster.import_valid_file(f"email\n{EMAIL}")
    assert roster.list_students("username") == [("chosen",)]
    add_member(create_course("Other"), email=EMAIL)
    log_in(provider)
    assert user.memberships.count() == 2


def test_email_claims_a_row_only_once(provider, roster, member):
    user = log_in(provider)

    roster.send_json("post", f"members/{member.pk}/unlink")
    roster.import_valid_file(f"email\n{EMAIL}")

    assert log_in(provider) == user
    assert not user.memberships.exists()


def test_changed_email_neither_doubles_nor_locks_the_account(provider, roster, member):
    user = log_in(provider)

    provider.set_user("subject", "new@example.org")
    assert log_in(provider, username="double") == user
    roster.import_valid_file("id,email\n0670001,new@example.org")

    assert log_in(provider, username="double") == user
    assert roster.list_students("email", "username") == [("new@example.org", "chosen")]


def test_equal_email_or_subject_of_another_issuer_is_another_account(provider, roster, member):
    existing = create_user("0670001")
    User.objects.filter(pk=existing.pk).update(email=EMAIL)
    SocialAccount.objects.create(user=existing, provider="https://other.example.org", uid="subject")
    SiteSettings.objects.update(signup="open")
    first = log_in(provider)
    provider.set_user("successor", EMAIL)

    second = log_in(provider, "successor", "second")

    assert len({existing, first, second}) == 3
    assert (first.memberships.get(), second.memberships.count()) == (member, 0)
    assert SocialAccount.objects.get(extra_data__email=EMAIL).user == second


def test_owner_connects_and_disconnects_an_existing_account(provider, member):
    user = create_user()
    client = create_client(user)

    connect_login(provider, client)

    assert log_in(provider) == user == member.course.memberships.get(email=EMAIL).user
    assert "belongs to another account" in connect_login(provider, create_client(create_user("other"))).text
    client.post("/accounts/oidc/disconnect/")
    assert log_in(provider) is None


def test_banned_account_cannot_log_in(site, provider, member):
    ban_user(log_in(provider))

    assert log_in(provider, username="evader") is None


def test_deletion_erases_the_login(site, provider):
    SiteSettings.objects.update(signup="open")
    provider.set_user("zebra-subject", "zebra@example.org", name="Zebra")
    client = Client()
    log_in(provider, "zebra-subject", client=client)
    assert "socialaccount_socialaccount.uid" in find_columns_containing("zebra")

    client.post("/account/delete/")

    assert find_columns_containing("zebra") == set()


def test_denied_replayed_or_unreachable_login_gets_a_message(provider, settings, member):
    client = Client()
    denied_url = provider.authorize(client.get("/accounts/oidc/login/").url, action="deny")
    other_session_url = provider.authorize(client.get("/accounts/oidc/login/").url, sub="subject")
    responses = [client.get(denied_url), Client().get(other_session_url)]
    settings.SOCIALACCOUNT_PROVIDERS = build_provider_settings(f"http://127.0.0.1:{find_free_port()}", "id", "secret")
    responses.append(client.get("/accounts/oidc/login/"))

    assert [(response.status_code, "Try again" in response.text) for response in responses] == [(401, True)] * 3


@pytest.mark.parametrize(
    ("issuer", "secret", "message"),
    [("http://login.example.org", "secret", "https URL"), ("https://login.example.org", "", "CLIENT_SECRET")],
)
def test_unsafe_or_incomplete_configuration_is_rejected(issuer, secret, message):
    with pytest.raises(ImproperlyConfigured, match=message):
        build_provider_settings(issuer, "maklum", secret)
