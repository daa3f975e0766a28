import pytest
from django.apps import apps
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from maklum_arena.bots.services.management import rename_bot
from maklum_arena.challenges.services import start_comparison
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.matches.services.lifecycle import void_match
from maklum_arena.models import Job, Ladder, User, Version
from maklum_arena.tournaments.services.entries import enter_tournament, remove_entry
from maklum_arena.tournaments.services.timing import start_tournament
from maklum_arena.tournaments.services.transitions import advance_tournaments
from tests.arena.accounts.clients import log_in, sign_up
from tests.arena.accounts.migrations import run_data_migration
from tests.arena.factories import create_client, create_source_file, create_user, store_house_match, upload_bot
from tests.arena.tournaments.factories import create_test_tournament
from tests.samples import CRASHING, PASSWORD, VERBOSE

MARKER = "zebra"
"""Part of every current and former name of the account and its bots."""


def find_columns_containing(text):
    """Searches every column of every table. Sessions are decoded first."""
    columns = {
        f"{model._meta.db_table}.{column}"
        for model in apps.get_models(include_auto_created=True)
        for row in model._base_manager.values()
        for column, value in row.items()
        if text in str(value).lower()
    }
    if any(text in str(session.get_decoded()) for session in Session.objects.all()):
        columns.add("django_session.session_data")
    return columns


def apply_admin_action(client, model_name, action, row):
    form = {"action": action, "_selected_action": row.pk, "confirmed": "yes"}
    assert client.post(f"/admin/arena/{model_name}/", form).status_code == 302


@pytest.fixture
def active_user(run_pending_jobs):
    """An account that has used every feature, as an author and as staff."""
    admin = create_user("admin", admin=True)
    sign_up("zebra-first")
    user = User.objects.get(username="zebra-first")
    Client().post("/accounts/login/", {"login": user.username, "password": PASSWORD})
    log_in(user.username, "wrong")
    admin_client, client = create_client(admin), create_client(user)
    client.post("/account/tokens/", {"name": "zebra's laptop"})

    version = upload_bot(user, "zebra bot", VERBOSE)
    client.post("/api/v1/bots/zebra crash/versions", {"file": create_source_file(CRASHING, "zebra.py")})
    run_pending_jobs()
    held = upload_bot(user, "zebra bot", hold=True)
    run_pending_jobs()
    version, held = Version.objects.get(pk=version.pk), Version.objects.get(pk=held.pk)
    start_comparison(user, held, Ladder.objects.first())
    tournament = create_test_tournament(
        admin, versions=[version, get_house_version("greedy"), get_house_version("random")]
    )
    start_tournament(admin, tournament)
    while Job.objects.exists():
        run_pending_jobs()
        advance_tournaments()
    upcoming = create_test_tournament(admin)
    remove_entry(admin, enter_tournament(user, upcoming, version.bot, version), "zebra asked for it")

    void_match(store_house_match(versions=[version, get_house_version("random")]), f"{version} could not be built.")
    apply_admin_action(admin_client, "user", "issue_password_link", user)
    admin_client.post(f"/admin/arena/user/{user.pk}/change/", {"is_staff": "on"})
    apply_admin_action(client, "match", "void_matches", store_house_match())
    apply_admin_action(admin_client, "bot", "retire", version.bot)
    rename_bot(admin, version.bot, "zebra renamed")
    client.post("/account/", {"name": "zebra-second"})
    return User.objects.get(pk=user.pk)


@pytest.mark.parametrize("actor", ["owner", "staff"])
def test_deletion_erases_current_and_former_names_from_every_table(active_user, actor):
    assert find_columns_containing(MARKER) >= {
        "arena_auditevent.changes",
        "arena_auditevent.reason",
        "arena_entry.owner_name",
        "arena_match.void_reason",
        "arena_usernamereservation.key",
        "django_admin_log.object_repr",
        "django_session.session_data",
    }

    if actor == "owner":
        assert create_client(active_user).delete("/api/v1/me").status_code == 204
    else:
        admin_client = create_client(User.objects.get(username="admin"))
        for action in ("ban_users", "delete_banned_users"):
            apply_admin_action(admin_client, "user", action, active_user)

    assert find_columns_containing(MARKER) == set()


def test_migration_erases_the_names_that_earlier_deletions_left(site):
    deleted, other = create_user("zebra"), create_user("other")
    version, match = upload_bot(deleted, "zebra bot"), store_house_match()
    void_match(match, "Voided by zebra.")
    for row in (deleted, version.bot, version, match, other):
        LogEntry.objects.log_actions(deleted.pk, [row], CHANGE)
    User.objects.filter(pk=deleted.pk).update(deleted_at=timezone.now())
    columns = {"django_admin_log.object_repr", "arena_match.void_reason"}
    assert columns <= find_columns_containing(MARKER)

    run_data_migration("erase_deleted_names")

    assert columns.isdisjoint(find_columns_containing(MARKER))
    assert LogEntry.objects.filter(object_repr="other").exists()
