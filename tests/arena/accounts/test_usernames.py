from threading import Barrier

import pytest
from django.contrib.auth.hashers import make_password

from maklum_arena.accounts.services import usernames
from maklum_arena.accounts.services.management import delete_account, rename_account
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.validators import reject_house_bot_name
from maklum_arena.models import AuditEvent, Invitation, SiteSettings, User
from maklum_engine.house.roster import HOUSE_BOTS
from tests.arena.accounts.clients import log_in, map_concurrently, sign_up
from tests.arena.accounts.migrations import run_data_migration
from tests.arena.factories import create_client, create_user
from tests.samples import PASSWORD

pytestmark = pytest.mark.usefixtures("site")

EQUIVALENT_NAMES = {
    "NFC and NFD": ("caf\u00e9", "cafe\u0301"),
    "Thai mark order": ("\u0e17\u0e35\u0e48", "\u0e17\u0e48\u0e35"),
    "sara am": ("\u0e19\u0e49\u0e33", "\u0e19\u0e49\u0e4d\u0e32"),
    "tone mark inside sara am": ("\u0e19\u0e49\u0e33", "\u0e19\u0e4d\u0e49\u0e32"),
    "tone mark after sara am": ("\u0e19\u0e49\u0e33", "\u0e19\u0e33\u0e49"),
    "repeated tone mark": ("\u0e1b\u0e48\u0e32", "\u0e1b\u0e48\u0e48\u0e32"),
    "sara ae": ("\u0e41\u0e01", "\u0e40\u0e40\u0e01"),
    "Cyrillic o": ("robot", "r\u043ebot"),
    "capital I for l": ("alice", "aIice"),
    "non-ASCII case": ("\u00c9MILIE", "\u00e9milie"),
    "invisible letter": ("bob", "bob\u3164"),
}


@pytest.mark.parametrize(("name", "variant"), EQUIVALENT_NAMES.values(), ids=EQUIVALENT_NAMES)
def test_equivalent_names_are_one_name_at_sign_up_rename_and_login(name, variant):
    sign_up(name)

    assert "is taken" in sign_up(variant).text
    assert "is taken" in create_client(create_user("other")).post("/account/", {"name": variant}).text
    assert log_in(variant) == User.objects.get(username=name).pk


@pytest.mark.parametrize("names", [("ข้าว", "ขาว"), ("ดี", "ตี"), ("café", "cafe"), ("ian", "lan"), ("s1", "s2")])
def test_distinguishable_names_are_separate_accounts(names):
    assert [sign_up(name).status_code for name in names] == [302, 302]
    assert [User.objects.get(pk=log_in(name)).username for name in names] == list(names)


@pytest.mark.parametrize("name", ["h\u043euse", "d\u0435leted-1", "\u3164"])
def test_variants_of_reserved_names_and_invisible_names_are_rejected(name):
    assert sign_up(name).context["form"].errors.keys() == {"username"}


def test_house_bot_names_and_their_variants_are_rejected():
    for name in [*HOUSE_BOTS, *map(str.upper, HOUSE_BOTS), "n\u0430ga"]:
        with pytest.raises(ServiceError, match="house bot"):
            reject_house_bot_name(name)
    reject_house_bot_name("naga 2")


def test_former_username_is_reserved_for_its_owner():
    user = create_user("winner")
    rename_account(user, "renamed")

    assert "is taken" in sign_up("Winner").text
    assert log_in("winner") is None
    assert AuditEvent.objects.get().changes == {"username": {"old": "winner", "new": "renamed"}}
    rename_account(user, "winner")
    assert log_in("winner") == user.pk


def test_concurrent_sign_ups_with_equivalent_names_create_one_account(transactional_db, monkeypatch):
    SiteSettings.objects.update(signup="invite")
    invitation = Invitation.objects.create(note="class", uses_left=5)
    barrier, clean_username = Barrier(2, timeout=60), usernames.clean_username

    def clean_username_at_barrier(text):
        username = clean_username(text)
        barrier.wait()
        return username

    monkeypatch.setattr(usernames, "clean_username", clean_username_at_barrier)

    responses = map_concurrently(lambda name: sign_up(name, invitation=invitation.code), ["robot", "r\u043ebot"])

    assert sorted((response.status_code, "is taken" in response.text) for response in responses) == [
        (200, True),
        (302, False),
    ]
    assert Invitation.objects.get().uses_left == 4


def test_migration_reserves_existing_names_and_colliding_accounts_still_log_in():
    names = ["caf\u00e9", "cafe\u0301", "CAF\u00c9", "h\u043euse", "robot"]
    users = User.objects.bulk_create(User(username=name, password=make_password(PASSWORD)) for name in names)

    run_data_migration("reserve_usernames")

    assert [log_in(name) for name in names] == [user.pk for user in users]
    assert log_in("CAFE\u0301") == users[1].pk
    assert log_in("ROBOT") == users[4].pk
    delete_account(users[0])
    assert "is taken" in sign_up("caf\u00e9").text


@pytest.mark.parametrize("name", ["\ud800", "a\0b", "a" * 100_000], ids=["surrogate", "NUL", "long"])
def test_api_rejects_a_malformed_name(name):
    response = create_client(create_user()).patch("/api/v1/me", {"username": name}, content_type="application/json")

    assert response.status_code in (400, 422)
