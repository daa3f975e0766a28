from threading import Barrier

import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.test import Client

from maklum_arena.accounts.services.management import get_setup_path, issue_password_path
from maklum_arena.accounts.services.tokens import issue_token
from maklum_arena.models import User
from maklum_platform import settings as site_settings
from tests.arena.accounts.clients import (
    NEW_PASSWORD,
    change_password,
    log_in,
    map_concurrently,
    sign_up,
    use_password_link,
)
from tests.arena.factories import create_client, create_user
from tests.samples import PASSWORD

pytestmark = pytest.mark.usefixtures("site")


def exhaust_failure_limit(username, client=None):
    for index in range(5):
        log_in(username, f"guess {index}", client)


@pytest.mark.parametrize("first_action", ["sign-up", "setup", "login"])
def test_other_clients_on_the_same_ip_cannot_block_a_known_browser(first_action, client, settings):
    if first_action == "sign-up":
        sign_up("teacher", client)
    elif first_action == "setup":
        client.post(get_setup_path(), {"name": "teacher", "password": PASSWORD})
    else:
        log_in(create_user("teacher").username, client=client)
    client.post("/accounts/logout/")

    exhaust_failure_limit("teacher")
    settings.RATE_LIMITS = settings.RATE_LIMITS | {"login": (5, 60), "login_failure_by_ip": (5, 60)}

    assert log_in("teacher") is None
    assert log_in("teacher", client=client)


def test_shared_browser_is_known_to_each_account_that_used_it_and_to_no_other(client):
    names = [create_user(name).username for name in ("first", "second", "third")]
    for name in names[:2]:
        log_in(name, client=client)
    for name in names:
        exhaust_failure_limit(name)

    assert [bool(log_in(name, client=client)) for name in names] == [True, True, False]


def test_known_browser_has_its_own_failure_limit(client):
    log_in(create_user().username, client=client)

    exhaust_failure_limit("author", client)

    assert log_in("author", client=client) is None
    assert log_in("author")


def test_existing_session_gets_no_device_cookie():
    client = create_client(create_user())

    client.get("/accounts/login/")
    change_password(client, "wrong")

    assert "devices" not in client.cookies


def test_password_change_invalidates_other_device_cookies(client):
    owner = create_client(create_user())
    log_in("author", client=client)

    change_password(owner)
    owner.post("/accounts/logout/")
    exhaust_failure_limit("author")

    assert log_in("author", NEW_PASSWORD, client) is None
    assert log_in("author", NEW_PASSWORD, owner)


def test_name_variants_and_client_ips_share_the_account_failure_limit():
    create_user("robot")
    for index, name in enumerate(["ROBOT", "r\u043ebot", "rob\u043et", "r0bot", "Robot"]):
        log_in(name, "guess", Client(REMOTE_ADDR=f"192.0.2.{index}"))

    assert log_in("robot") is None


def test_failures_against_many_accounts_are_limited_by_client_ip(settings):
    settings.RATE_LIMITS = settings.RATE_LIMITS | {"login_failure_by_ip": (3, 60)}
    create_user()
    for index in range(3):
        log_in(f"unknown{index}")

    assert log_in("author") is None
    assert log_in("author", client=Client(REMOTE_ADDR="192.0.2.1"))


@pytest.mark.parametrize(("password", "expected_counts"), [("guess", (0, 5, 7)), (PASSWORD, (12, 0, 0))])
def test_concurrent_logins_are_limited_only_by_failures(transactional_db, monkeypatch, password, expected_counts):
    create_user()
    barrier, check_password = Barrier(12, timeout=60), User.check_password

    def check_password_at_barrier(user, password):
        barrier.wait()
        return check_password(user, password)

    monkeypatch.setattr(User, "check_password", check_password_at_barrier)

    responses = map_concurrently(
        lambda _: Client().post("/accounts/login/", {"login": "author", "password": password}), range(12)
    )

    assert expected_counts == (
        sum(response.status_code == 302 for response in responses),
        sum("not correct" in response.text for response in responses),
        sum("Too many failed" in response.text for response in responses),
    )


def test_password_link_logs_in_a_blocked_account(client):
    user = create_user()
    exhaust_failure_limit("author")

    use_password_link(issue_password_path(user), client)

    assert client.get("/account/").status_code == 200
    client.post("/accounts/logout/")
    assert log_in("author", NEW_PASSWORD, client)


def test_admin_login_and_password_forms_redirect_to_account_pages():
    create_user("target", admin=True)
    staff = create_user("staff", admin=True)
    client = create_client(staff)

    assert Client().post("/admin/login/", {"username": "target", "password": PASSWORD}).url.startswith("/accounts/")
    client.post("/admin/login/", {"username": "target", "password": PASSWORD})

    assert client.session["_auth_user_id"] == str(staff.pk)
    assert client.get("/admin/password_change/").url == "/accounts/password/"


def test_guessing_through_the_password_change_form_is_limited():
    client = create_client(create_user())

    assert [change_password(client, "guess").status_code for _ in range(6)] == [200] * 5 + [429]


def test_older_password_hash_is_upgraded_without_revoking_tokens(settings):
    user = create_user()
    issue_token(user, "laptop")
    User.objects.filter(pk=user.pk).update(password=PBKDF2PasswordHasher().encode(PASSWORD, "salt", 1000))
    settings.PASSWORD_HASHERS = site_settings.PASSWORD_HASHERS

    assert log_in("author") == user.pk

    user.refresh_from_db()
    assert user.password.startswith("argon2$argon2id$v=19$m=19456,t=2,p=1$")
    assert user.tokens.exists()
