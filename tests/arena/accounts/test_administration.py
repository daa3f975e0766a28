from threading import Barrier

import pytest
from django.contrib.admin import AdminSite
from playwright.sync_api import expect

from maklum_arena.accounts.services.management import ban_user, delete_account
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import AuditEvent, Invitation, User
from tests.arena.accounts.clients import NEW_PASSWORD, map_concurrently
from tests.arena.factories import create_client, create_user, upload_bot
from tests.samples import PASSWORD

pytestmark = pytest.mark.usefixtures("site")


def apply_action(client, action, user):
    form = {"action": action, "_selected_action": user.pk, "confirmed": "yes"}
    return client.post("/admin/arena/user/", form, follow=True)


def open_page_as_admin(page, live_server, path):
    create_user("admin", admin=True)
    page.goto(f"{live_server.url}/accounts/login/?next={path}")
    page.fill("[name=login]", "admin")
    page.fill("[name=password]", PASSWORD)
    page.press("[name=password]", "Enter")
    page.wait_for_url(f"{live_server.url}{path}")


def test_staff_actions_on_accounts_are_audited():
    admin, user = create_user("admin", admin=True), create_user()
    client = create_client(admin)

    client.post(f"/admin/arena/user/{user.pk}/change/", {"is_staff": "on"})
    for action in ("issue_password_link", "ban_users", "ban_users", "lift_ban", "ban_users", "delete_banned_users"):
        apply_action(client, action, user)

    events = AuditEvent.objects.filter(actor=admin, affected_user=user).order_by("pk")
    assert [(event.action, *event.changes) for event in events] == [
        ("edit", "is_staff"),
        ("password-link",),
        ("ban", "banned_at"),
        ("unban", "banned_at"),
        ("ban", "banned_at"),
        ("delete", "deleted_at"),
    ]


@pytest.mark.parametrize("remove", [ban_user, delete_account])
def test_last_admin_with_access_to_the_admin_cannot_be_removed(remove):
    admin, former_staff = create_user("admin", admin=True), create_user("former", admin=True)
    User.objects.filter(pk=former_staff.pk).update(is_staff=False)

    with pytest.raises(ServiceError, match="only admin"):
        remove(admin)


@pytest.mark.parametrize("route", ["demote", "ban"])
def test_two_admins_cannot_remove_each_other_concurrently(transactional_db, monkeypatch, route):
    first, second = create_user("first", admin=True), create_user("second", admin=True)
    barrier, has_permission = Barrier(2, timeout=60), AdminSite.has_permission

    def check_permission_at_barrier(site, request):
        is_permitted = has_permission(site, request)
        if not hasattr(request, "is_authorized"):
            request.is_authorized = True
            barrier.wait()
        return is_permitted

    def remove_admin(arguments):
        client, user = arguments
        if route == "demote":
            return client.post(f"/admin/arena/user/{user.pk}/change/", {"is_staff": "on"})
        form = {"action": "ban_users", "_selected_action": user.pk, "confirmed": "yes"}
        return client.post("/admin/arena/user/", form)

    monkeypatch.setattr(AdminSite, "has_permission", check_permission_at_barrier)

    map_concurrently(remove_admin, [(create_client(first), second), (create_client(second), first)])

    assert User.objects.filter(is_superuser=True, is_staff=True, is_active=True).count() == 1


def test_ban_requires_a_confirmation_that_states_its_effect(page, live_server):
    user = upload_bot(create_user()).bot.owner
    open_page_as_admin(page, live_server, "/admin/arena/user/")

    page.check(f"[name=_selected_action][value='{user.pk}']")
    page.select_option("select[name=action]", "ban_users")
    page.click("button[name=index]")

    expect(page.get_by_text("Their bots leave the ladders")).to_be_visible()
    expect(page.get_by_role("listitem").filter(has_text="author")).to_contain_text("1 bot")
    assert User.objects.get(pk=user.pk).is_active
    page.get_by_role("button", name="Ban", exact=True).click()
    expect(page.get_by_text("Done: author.")).to_be_visible()
    assert not User.objects.get(pk=user.pk).is_active


def test_invitations_are_searchable_and_show_an_absolute_url(page, live_server):
    invitation = Invitation.objects.create(note="morning class")
    Invitation.objects.create(note="evening class")
    open_page_as_admin(page, live_server, "/admin/arena/invitation/")

    page.fill("#searchbar", "morning")
    page.press("#searchbar", "Enter")

    expected_url = f"{live_server.url}/accounts/signup/?invitation={invitation.code}"
    expect(page.locator("a[href*='?invitation=']")).to_have_text([expected_url])


def test_links_use_the_public_url_when_one_is_set(settings):
    settings.PUBLIC_URL = "https://arena.example.org"
    Invitation.objects.create(note="class")
    client = create_client(create_user("admin", admin=True))

    assert ">https://arena.example.org/accounts/signup/" in client.get("/admin/arena/invitation/").text
    assert (
        "https://arena.example.org/accounts/password/"
        in apply_action(client, "issue_password_link", create_user()).text
    )


def test_password_change_shows_a_message_on_the_account_page(page, live_server):
    open_page_as_admin(page, live_server, "/accounts/password/")

    page.fill("[name=oldpassword]", PASSWORD)
    page.fill("[name=password1]", NEW_PASSWORD)
    page.fill("[name=password2]", NEW_PASSWORD)
    page.get_by_role("button", name="Save").click()

    expect(page.get_by_text("Your new password is saved.")).to_be_visible()
    assert page.url == f"{live_server.url}/account/"
