import pytest
from django.test import Client

from maklum_arena.models import AuditEvent, Invitation, SiteSettings
from tests.arena.factories import create_client, create_user


def get_form_data(client, path):
    form = client.get(path).context["adminform"].form
    return {field.name: field.value() for field in form}


def test_admin_edit_records_actor_and_changed_values_only(site):
    admin = create_user("admin", admin=True)
    client, path = create_client(admin), "/admin/arena/sitesettings/1/change/"

    client.post(path, get_form_data(client, path) | {"log_days": 7})

    event = AuditEvent.objects.get()
    assert SiteSettings.load().log_days == 7
    assert (event.action, event.actor, event.target) == ("edit", admin, "sitesettings:1")
    assert event.changes == {"log_days": {"old": 30, "new": 7}}
    assert "log_days: 30 → 7" in client.get("/admin/arena/auditevent/").text


def test_admin_creation_and_deletion_are_recorded_without_invitation_code(site):
    client = create_client(create_user("admin", admin=True))

    client.post("/admin/arena/invitation/add/", {"note": "class", "uses_left": 30})
    invitation = Invitation.objects.get()
    deletion = {"action": "delete_selected", "_selected_action": invitation.pk, "post": "yes"}
    client.post("/admin/arena/invitation/", deletion)

    assert list(AuditEvent.objects.order_by("pk").values_list("action", "changes")) == [
        ("create", {"note": {"old": None, "new": "class"}, "uses_left": {"old": None, "new": 30}}),
        ("delete", {"note": {"old": "class", "new": None}, "uses_left": {"old": 30, "new": None}}),
    ]


def test_audit_log_is_read_only_and_for_staff(site):
    client = create_client(create_user("admin", admin=True))
    client.post("/admin/arena/invitation/add/", {"note": "class", "uses_left": 30})
    path = f"/admin/arena/auditevent/{AuditEvent.objects.get().pk}"

    assert client.get(f"{path}/change/").status_code == 200
    assert client.post(f"{path}/change/", {"reason": "edited"}).status_code == 403
    assert client.post(f"{path}/delete/", {"post": "yes"}).status_code == 403
    assert Client().get(f"{path}/change/").status_code == 302


@pytest.mark.parametrize("language", ["en", "th"])
def test_admin_times_show_their_zone(site, language):
    client = create_client(create_user("admin", admin=True))
    client.post("/admin/arena/invitation/add/", {"note": "class", "uses_left": 30})

    response = client.get("/admin/arena/auditevent/", headers={"Accept-Language": language})

    assert f"{AuditEvent.objects.get().at:%Y-%m-%d %H:%M:%S} UTC" in response.text
