import re

import pytest
from django.test import Client

from maklum_arena.accounts.services.management import ban_user, create_account, delete_account, get_setup_path
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Invitation, Match, Rating, SideLog, SiteSettings, Token, User
from maklum_arena.scheduler.loop import refit_changed_ladders
from tests.arena.factories import create_client, create_user, upload_bot
from tests.samples import PASSWORD, VERBOSE

pytestmark = pytest.mark.usefixtures("site")


def attempt_signup(name, query=""):
    Client().post(f"/accounts/signup/{query}", {"username": name, "password1": PASSWORD, "password2": PASSWORD})
    return User.objects.filter(username=name).exclude(password__startswith="!").exists()


def attempt_login(name, password=PASSWORD):
    client = Client()
    client.post("/accounts/login/", {"login": name, "password": password})
    return "_auth_user_id" in client.session


@pytest.mark.parametrize("name", ["author", "ผู้เขียน", "น้ำ"])
def test_signup_and_login_accept_thai_names_and_send_no_email(name, mailoutbox, client):
    client.post("/accounts/signup/", {"username": name, "password1": PASSWORD, "password2": PASSWORD})

    assert attempt_login(name.upper())
    assert client.get(f"/people/{name}/").context["is_own_page"]
    assert mailoutbox == []


@pytest.mark.parametrize("name", ["House", "deleted-3", "two words", "<b>", "TAKEN"])
def test_reserved_taken_and_unsafe_names_are_rejected(name):
    create_user("taken")

    assert not attempt_signup(name)
    with pytest.raises(ServiceError):
        create_account(name)


def test_invitation_allows_signups_up_to_its_use_count():
    SiteSettings.objects.update(signup="invite")
    query = f"?invitation={Invitation.objects.create(note='class', uses_left=2).code}"

    assert not attempt_signup("stranger")
    assert not attempt_signup("guesser", "?invitation=wrong")
    assert [attempt_signup(name, query) for name in ("one", "two", "three")] == [True, True, False]


def test_closed_signup_rejects_a_valid_invitation():
    SiteSettings.objects.update(signup="closed")

    assert not attempt_signup("invited", f"?invitation={Invitation.objects.create(note='old').code}")


def test_failed_logins_lock_only_the_target_account():
    create_user("target")
    create_user("classmate")
    for guess in range(5):
        attempt_login("target", f"guess {guess}")

    assert not attempt_login("target")
    assert attempt_login("classmate")


def test_password_link_is_valid_once(client):
    user = create_user()
    admin = create_client(create_user("admin", admin=True))
    response = admin.post(
        "/admin/arena/user/", {"action": "issue_password_link", "_selected_action": user.pk}, follow=True
    )
    link = re.search(r"/accounts/password/key/[\w-]+/", response.text)[0]

    client.post(client.get(link).url, {"password1": "a new long phrase", "password2": "a new long phrase"})

    assert attempt_login("author", "a new long phrase")
    assert "has been used" in Client().get(link, follow=True).text


def test_staff_cannot_reset_admin_password_or_promote_themselves():
    admin, staff = create_user("admin", admin=True), create_user("staff")
    User.objects.filter(pk=staff.pk).update(is_staff=True)
    client = create_client(staff)

    response = client.post(
        "/admin/arena/user/", {"action": "issue_password_link", "_selected_action": admin.pk}, follow=True
    )
    client.post(f"/admin/arena/user/{staff.pk}/change/", {"is_staff": "on", "is_superuser": "on"})

    assert "/password/key/" not in response.text
    assert not User.objects.get(pk=staff.pk).is_superuser


def test_setup_link_creates_exactly_one_admin(client):
    link = get_setup_path()
    assert client.get("/setup/wrong/").status_code == 404

    client.post(link, {"name": "teacher", "password": PASSWORD})

    assert client.get("/admin/").status_code == 200
    assert get_setup_path() is None
    assert Client().post(link, {"name": "late", "password": PASSWORD}).status_code == 404


def test_last_admin_cannot_be_deleted():
    with pytest.raises(ServiceError, match="only admin"):
        delete_account(create_user(admin=True))


def test_token_is_stored_hashed_and_rejected_after_revocation(client):
    client.force_login(create_user())
    secret = client.post("/account/tokens/", {"name": "laptop"}).context["secret"]
    api_client = Client(headers={"Authorization": f"Bearer {secret}"})
    assert api_client.get("/api/v1/me").json()["username"] == "author"
    assert secret not in str(Token.objects.values().get())

    client.post(f"/account/tokens/{Token.objects.get().pk}/revoke/")

    assert api_client.get("/api/v1/me").status_code == 401
    assert api_client.get("/api/v1/ladders").status_code == 401


def test_api_ignores_session_cookie(client):
    client.force_login(create_user())

    assert client.get("/api/v1/me").status_code == 401


def test_banned_user_is_rejected_by_pages_and_api():
    user = create_user()
    client = create_client(user)

    ban_user(user)

    assert client.get("/api/v1/me").status_code == 401
    assert client.get("/upload/").status_code == 302
    assert not attempt_login("author")


def test_account_deletion_erases_code_and_preserves_results(
    run_pending_jobs, client, settings, django_capture_on_commit_callbacks
):
    author = create_user()
    version = upload_bot(author, "secret name", VERBOSE)
    run_pending_jobs()
    refit_changed_ladders()
    other_ratings = Rating.objects.exclude(version=version).order_by("pk").values_list("elo", "pairs")
    expected_ratings = list(other_ratings)

    with django_capture_on_commit_callbacks(execute=True):
        create_client(author).post("/account/delete/")
    refit_changed_ladders()

    assert list(other_ratings.all()) == expected_ratings
    assert [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()] == []
    assert not SideLog.objects.exists()
    page = client.get(Match.objects.filter(kind="ladder").first().get_absolute_url())
    assert len(page.context["pairs"]) == 2
    assert "secret name" not in page.text
    assert attempt_signup("author")


def test_rename_preserves_urls_and_rejects_duplicate_name():
    author = create_user()
    bot = upload_bot(author, "one").bot
    upload_bot(author, "two")
    client = create_client(author)

    conflict_response = client.post(f"/bots/{bot.pk}/settings/", {"name": "TWO"})
    client.post(f"/bots/{bot.pk}/settings/", {"name": "เรือ"})
    client.post("/account/", {"name": "writer"})

    assert conflict_response.context["form"].errors == {"name": ["There is already a bot called TWO."]}
    renamed = client.get(f"/api/v1/bots/{bot.pk}").json()
    assert (renamed["name"], renamed["owner"]) == ("เรือ", "writer")


def test_thai_username_is_not_normalized_by_creation_or_admin_edit():
    user = create_user("อำนาจ")
    create_client(create_user("admin", admin=True)).post(f"/admin/arena/user/{user.pk}/change/", {"is_staff": "on"})

    assert User.objects.get(pk=user.pk).is_staff
    assert attempt_login("อำนาจ")
