"""Removing, reinstating, adding and replacing entries."""

import pytest

from maklum_arena.bots.services.management import choose_version, delete_bot, rename_bot
from maklum_arena.bots.services.trials import retry_trials
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Tournament
from maklum_arena.tournaments.services.entries import (
    add_entries,
    enter_tournament,
    reinstate_entry,
    remove_entry,
    withdraw_entry,
)
from maklum_arena.tournaments.services.timing import start_tournament
from tests.arena.factories import create_client, create_user, finish_trials, pass_trials, upload_bot
from tests.arena.tournaments.factories import (
    create_test_tournament,
    create_versions,
    expire_deadline,
    load_snapshot,
    start_test_tournament,
    upload_ready_version,
)

API_URL = "/api/v1/tournaments/final"


@pytest.fixture
def entry(staff, author):
    return enter_tournament(
        author, create_test_tournament(staff, versions=create_versions(2)), upload_ready_version(author).bot
    )


def post_json(user, path, **payload):
    return create_client(user).post(f"{API_URL}/{path}", payload, "application/json")


def test_owner_cannot_enter_after_a_removal_until_staff_reinstate_the_entry(entry, author, staff):
    bot, other_bot = entry.version.bot, upload_ready_version(author, "copy").bot
    assert post_json(staff, "disqualify", entry=entry.pk, reason="Copied code").status_code == 200
    assert len(load_snapshot(entry.tournament).competitors) == 2
    for bot_id in bot.pk, other_bot.pk:
        response = post_json(author, "entries", bot=bot_id)
        assert response.status_code == 400
        assert "until they reinstate it" in response.json()["detail"]
    assert create_client(author).delete(f"{API_URL}/entries/{entry.pk}").status_code == 404
    [receipt] = create_client(author).get(f"{API_URL}/entries").json()["items"]
    assert receipt["removed_at"]

    assert post_json(staff, "reinstate", entry=entry.pk, reason="Cleared").status_code == 204
    assert len(load_snapshot(entry.tournament).competitors) == 3
    assert post_json(author, "entries", bot=bot.pk).json()["id"] == entry.pk
    assert entry.tournament.audit.get(action="reinstate").changes == {"removed": {"old": True, "new": False}}


def test_deleting_the_bot_does_not_reverse_a_removal(entry, author, staff):
    remove_entry(staff, entry, "Copied code")
    delete_bot(author, entry.version.bot)
    new_bot = upload_ready_version(author).bot
    with pytest.raises(ServiceError, match="until they reinstate it"):
        enter_tournament(author, entry.tournament, new_bot)
    reinstate_entry(staff, entry.tournament, entry.pk, "Cleared")
    assert enter_tournament(author, entry.tournament, new_bot).version.bot == new_bot


def test_entry_reinstated_after_the_deadline_has_its_state_at_the_deadline(entry, author, staff):
    on_time_version, held_version = entry.version, upload_ready_version(author, hold=True)
    remove_entry(staff, entry, "Copied code")
    expire_deadline(entry.tournament)
    choose_version(author, held_version)
    rename_bot(author, held_version.bot, "late")
    form = {"step": "reinstate", "reinstate-entry_id": entry.pk, "reinstate-reason": "Cleared"}
    assert create_client(staff).post("/tournaments/final/manage/", form).status_code == 302
    start_tournament(staff, entry.tournament)
    competitor = load_snapshot(entry.tournament).get_competitor(3)
    assert (competitor.version_id, competitor.bot_name) == (on_time_version.pk, "mine")


def test_removal_reason_is_visible_only_to_staff_and_the_owner(entry, author, staff, client):
    remove_entry(staff, entry, "medical reason")
    clients = [client, *map(create_client, [create_user("other"), author, staff])]
    for path in "/tournaments/final/details/", f"{API_URL}/audit":
        assert ["medical reason" in reader.get(path).text for reader in clients] == [False, False, True, True]


def test_adding_an_entry_after_a_rerun_names_the_published_seed(staff, play_tournaments):
    tournament = start_test_tournament(staff, "swiss", 2)
    play_tournaments()
    with pytest.raises(ServiceError, match="has ended"):
        add_entries(staff, tournament, create_versions(1), "Late")
    assert post_json(staff, "rerun", round=1, reason="Power cut").status_code == 200
    assert Tournament.objects.get().status == "running"
    with pytest.raises(ServiceError, match="random seed was published"):
        add_entries(staff, tournament, create_versions(1), "Late")


def test_staff_can_admit_a_version_whose_trial_passed_only_after_the_deadline(staff, author):
    version = upload_bot(author)
    entry = enter_tournament(author, create_test_tournament(staff, versions=create_versions(1)), version.bot)
    finish_trials(version)
    expire_deadline(entry.tournament)
    retry_trials(staff, version)
    pass_trials(version)
    with pytest.raises(ServiceError, match="cannot play"):
        start_tournament(staff, entry.tournament)
    assert "Give a reason" in post_json(staff, "admit", versions=[version.pk]).json()["detail"]
    assert post_json(staff, "admit", versions=[version.pk], reason="Unlucky trial").status_code == 204
    start_tournament(staff, entry.tournament)
    assert load_snapshot(entry.tournament).status == "running"


def test_withdrawing_or_changing_an_entry_that_staff_added_is_audited(staff, author):
    first_version, second_version = upload_ready_version(author), upload_ready_version(author)
    tournament = create_test_tournament(staff, versions=[first_version])
    withdraw_entry(author, enter_tournament(author, tournament, second_version.bot, second_version))
    events = tournament.audit.exclude(action="create").order_by("pk")
    assert [(event.action, event.actor, event.changes) for event in events] == [
        ("add", staff, {"version": {"old": None, "new": first_version.pk}}),
        ("edit", author, {"version": {"old": first_version.pk, "new": second_version.pk}}),
        ("withdraw", author, {"version": {"old": second_version.pk, "new": None}}),
    ]


def test_api_replaces_only_an_entry_of_the_same_owner(entry, author):
    other_bot, foreign_entry = upload_ready_version(author, "other").bot, entry.tournament.entries.earliest("pk")
    assert post_json(author, "entries", bot=other_bot.pk, replaces=foreign_entry.pk).status_code == 400
    assert create_client(author).get(f"/tournaments/final/enter/?entry={foreign_entry.pk}").status_code == 403
    receipt = post_json(author, "entries", bot=other_bot.pk, replaces=entry.pk).json()
    assert (receipt["id"], receipt["bot"]) == (entry.pk, "other")
