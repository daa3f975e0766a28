"""The owner's latest request decides, unless staff removed the bot."""

import pytest

from maklum_arena.accounts.services.management import ban_user, lift_ban
from maklum_arena.bots.services.management import (
    choose_version,
    delete_bot,
    remove_from_ladders,
    rename_bot,
    retire_bot,
)
from maklum_arena.models import AuditEvent, Version
from tests.arena.bots.helpers import get_ladder_slugs, get_playing, upload_content, upload_ready
from tests.arena.factories import create_client, finish_trials, pass_trials


@pytest.mark.parametrize("trial_order", [(0, 1), (1, 0)])
def test_uploading_a_b_a_selects_a(author, trial_order):
    versions = [upload_content(author, label) for label in "aba"]
    for index in trial_order:
        pass_trials(versions[index])

    assert get_playing(author) == versions[0]


@pytest.mark.parametrize("hold", [False, True])
def test_latest_hold_flag_applies_to_a_pending_version(author, hold):
    first = upload_ready(author, "first")
    upload_content(author, "second", hold=not hold)
    second = upload_content(author, "second", hold=hold)
    pass_trials(second)

    assert get_playing(author) == (first if hold else second)
    assert Version.objects.get(pk=second.pk).held == hold


def test_uploading_the_playing_version_with_hold_leaves_it_playing(author):
    version = upload_ready(author, "a")

    assert not upload_content(author, "a", hold=True).held
    assert get_playing(author) == version


def test_retirement_overrides_a_pending_upload_but_not_a_later_one(author):
    version = upload_content(author, "a")
    retire_bot(author, version.bot)
    pass_trials(version)
    assert get_playing(author) is None

    assert upload_ready(author, "b") == get_playing(author)


def test_choice_of_an_older_version_overrides_a_pending_upload(author):
    older = upload_ready(author, "older")
    newer = upload_content(author, "newer")
    choose_version(author, older)
    pass_trials(newer)

    assert get_playing(author) == older


def test_earlier_pending_upload_plays_if_the_later_one_fails(author):
    earlier, later = upload_content(author, "earlier"), upload_content(author, "later")
    finish_trials(later)
    pass_trials(earlier)

    assert get_playing(author) == earlier


@pytest.mark.parametrize("interface", ["admin", "page", "api"])
def test_only_staff_reverse_a_staff_removal(author, staff, interface):
    first = upload_ready(author, "first")
    bot_id, author_client, staff_client = first.bot_id, create_client(author), create_client(staff)

    def apply_as_staff(action):
        if interface == "admin":
            staff_client.post("/admin/arena/bot/", {"action": action, "_selected_action": bot_id})
        else:
            staff_client.post(f"/api/v1/bots/{bot_id}/{action}" if interface == "api" else f"/bots/{bot_id}/{action}/")

    apply_as_staff("retire")
    response = author_client.post(f"/api/v1/versions/{first.pk}/choose")
    assert (response.status_code, "Only staff can put it back" in response.json()["detail"]) == (400, True)
    upload_content(author, "first")
    second = upload_ready(author, "second")
    assert author_client.post(f"/api/v1/bots/{bot_id}/restore").status_code == 403
    assert get_playing(author) is None
    assert author_client.get(f"/api/v1/bots/{bot_id}").json()["removed"]
    assert "Only staff can put it back" in author_client.get(second.get_absolute_url()).text

    apply_as_staff("restore")

    assert get_playing(author) == second
    events = AuditEvent.objects.filter(target=f"bot:{bot_id}", actor=staff).order_by("pk")
    assert [(event.action, event.changes["playing"]) for event in events] == [
        ("retire", {"old": first.pk, "new": None}),
        ("reinstate", {"old": None, "new": second.pk}),
    ]


def test_staff_choice_reverses_a_removal_and_is_audited(author, staff):
    version = upload_ready(author, "a")
    remove_from_ladders(staff, version.bot)

    choose_version(staff, version)

    assert get_playing(author) == version
    assert AuditEvent.objects.get(action="choose").changes["removed"] == {"old": True, "new": False}


def test_staff_rename_and_deletion_are_audited(author, staff):
    bot = upload_ready(author, "a").bot
    rename_bot(author, bot, "second")
    rename_bot(staff, bot, "third")
    assert AuditEvent.objects.get().changes == {"name": {"old": "second", "new": "third"}}

    delete_bot(staff, bot)

    assert AuditEvent.objects.get(action="delete").actor == staff
    assert AuditEvent.objects.get(action="edit").changes == {}


@pytest.mark.parametrize("is_retired", [False, True])
def test_lifting_a_ban_restores_the_result_of_the_log(author, is_retired):
    upload_ready(author, "first")
    second = upload_content(author, "second")
    if is_retired:
        retire_bot(author, second.bot)
    ban_user(author)
    pass_trials(second)
    assert get_playing(author) is None

    lift_ban(author)

    assert get_ladder_slugs(second) == ([] if is_retired else ["maklum", "masters"])
