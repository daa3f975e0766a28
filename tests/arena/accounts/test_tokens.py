import re
from datetime import datetime, timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.test import Client
from django.utils import timezone

from maklum_arena.accounts.services.management import create_account, issue_password_path
from maklum_arena.accounts.services.tokens import get_expiry_time, issue_child_token, issue_token
from maklum_arena.models import Token
from tests.arena.accounts.clients import change_password, use_password_link
from tests.arena.factories import create_client, create_source_file, create_user
from tests.platform.cli.conftest import Shell
from tests.samples import GREEDY

pytestmark = pytest.mark.usefixtures("site")


def create_api_client(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"})


def post_token(api_client, **payload):
    return api_client.post("/api/v1/tokens", {"name": "script", **payload}, content_type="application/json")


def create_default_token(user, route="page"):
    client = create_client(user)
    if route == "api":
        return post_token(client).json()["secret"]
    defaults = {field.name: field.initial for field in client.get("/account/tokens/").context["form"]}
    return client.post("/account/tokens/", defaults | {"name": "script"}).context["secret"]


@pytest.mark.parametrize("route", ["page", "api"])
def test_default_token_uploads_and_expires_but_cannot_manage_the_account(route):
    api_client = create_api_client(create_default_token(create_user(), route))
    token = Token.objects.get(name="script")

    assert api_client.get("/api/v1/me").status_code == 200
    assert api_client.post("/api/v1/bots/mine/versions", {"file": create_source_file()}).status_code == 201
    assert (token.expires_at - timezone.now()).days == 89
    for response in [
        post_token(api_client),
        api_client.get("/api/v1/tokens"),
        api_client.delete(f"/api/v1/tokens/{token.pk}"),
        api_client.patch("/api/v1/me", {"username": "stolen"}, content_type="application/json"),
        api_client.delete("/api/v1/me"),
    ]:
        assert response.status_code == 403
        assert "scope account" in response.json()["detail"]


def test_read_token_is_rejected_by_every_endpoint_that_is_not_a_get():
    api_client = create_api_client(issue_token(create_user(admin=True), "reader", ["read"])[1])
    paths = api_client.get("/api/v1/openapi.json").json()["paths"]
    endpoints = [(method, path) for path, methods in paths.items() for method in methods if method != "get"]

    assert len(endpoints) > 15
    for method, path in endpoints:
        response = api_client.generic(method.upper(), re.sub(r"{\w+}", "1", path))
        assert (response.status_code, "lacks the scope" in response.text) == (403, True), (method, path)


def test_child_token_cannot_exceed_parent_scopes_or_expiry():
    parent, secret = issue_token(create_user(), "parent", ["read", "account"], get_expiry_time(2))
    api_client = create_api_client(secret)

    assert post_token(api_client, scopes=["write"]).status_code == 403
    child = post_token(api_client, scopes=["read"], expires_in_days=300).json()
    assert child["scopes"] == ["read"]
    assert datetime.fromisoformat(child["expires_at"]) <= parent.expires_at


def test_token_revoked_during_its_request_creates_no_child():
    parent, _ = issue_token(create_user(), "parent")
    Token.objects.all().delete()

    with pytest.raises(PermissionDenied):
        issue_child_token(parent, "child", ["read"], 1)


@pytest.mark.parametrize("values", [{"scopes": []}, {"scopes": ["root"]}, {"expires_in_days": 366}])
def test_invalid_scopes_and_lifetimes_are_rejected(values):
    client = create_client(create_user())
    values = {"name": "script", "scopes": ["read"], "expires_in_days": 1} | values

    assert post_token(client, **values).status_code == 422
    assert client.post("/account/tokens/", values).context["form"].errors


def test_token_stored_without_limits_has_every_scope_and_no_expiry():
    (token,) = create_client(create_user()).get("/api/v1/tokens").json()["items"]

    assert Token.objects.values_list("scope_limit", "expires_at").get() == (None, None)
    assert (token["scopes"], token["expires_at"]) == (["read", "write", "account"], None)


@pytest.mark.parametrize("route", ["change", "link"])
def test_new_password_revokes_all_tokens_of_that_user_only(route):
    user, other_client = create_user(), create_client(create_user("other"))
    client = create_client(user)

    if route == "change":
        change_password(client)
    else:
        user.refresh_from_db()
        use_password_link(issue_password_path(user), Client())

    assert client.get("/api/v1/me").status_code == 401
    assert other_client.get("/api/v1/me").status_code == 200


def test_first_password_of_an_added_user_keeps_the_token(client):
    user = create_account("added")
    api_client = create_api_client(issue_token(user, "adduser")[1])

    use_password_link(issue_password_path(user), client)

    assert client.get("/account/").status_code == 200
    assert api_client.get("/api/v1/tokens").status_code == 200


def test_commands_work_with_a_default_token_and_report_its_expiry(live_server, tmp_path):
    user, maklum = create_user(), Shell(tmp_path)
    (tmp_path / "mine.py").write_text(GREEDY)

    maklum("login", live_server.url, "--token", create_default_token(user))
    # No worker runs the trial, so the command exits with status 1.
    assert "Uploaded mine v1" in maklum("submit", "mine.py", "--wait", "0", status=1).stdout
    assert user.bots.exists()

    Token.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert "The token expired on" in maklum("status", status=1).stderr
