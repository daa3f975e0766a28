"""The migration that freezes stored entries."""

from contextlib import closing

import pytest
from django.db import connections
from django.db.migrations.executor import MigrationExecutor

ALIAS = "entry_migration"


@pytest.fixture(scope="module")
def entries(django_db_blocker):
    """Maps each bot name to its migrated entry, from a database that was filled before the migration."""
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}
    connections.settings[ALIAS] = connections.configure_settings({"default": database})["default"]
    with django_db_blocker.unblock(), closing(connections[ALIAS]):
        create_stored_entries(migrate_database("0016_frozen_entries"))
        rows = migrate_database("0017_freeze_entries")("Entry").select_related("version__bot")
        entries = {entry.version.bot.name: entry for entry in rows}
    del connections[ALIAS], connections.settings[ALIAS]
    return entries


def migrate_database(name):
    apps = MigrationExecutor(connections[ALIAS]).migrate([("arena", name)]).apps
    return lambda model_name: apps.get_model("arena", model_name).objects.using(ALIAS)


def create_stored_entries(get_rows):
    """Each bot has v2 entered and v1 playing."""
    owner = get_rows("User").create(username="somchai")
    for name, tournament_status, version_status, fields in [
        ("finished", "finished", "ready", {"number": 1}),
        ("closed", "closed", "ready", {"follows_uploads": True}),
        ("failed", "closed", "failed", {}),
        ("following", "open", "ready", {"follows_uploads": True}),
        ("fixed", "open", "ready", {}),
        ("deleted", "open", "ready", {}),
    ]:
        bot = get_rows("Bot").create(
            owner=owner, name=name, deleted_at=owner.date_joined if name == "deleted" else None
        )
        bot.playing = get_rows("Version").create(bot=bot, number=1, sha256="1", status="ready")
        bot.save()
        version = get_rows("Version").create(bot=bot, number=2, sha256="2", status=version_status)
        tournament = get_rows("Tournament").create(slug=name, status=tournament_status)
        get_rows("Entry").create(tournament=tournament, version=version, **fields)


@pytest.mark.parametrize("name", ["finished", "closed", "failed"])
def test_entries_past_their_deadline_are_frozen_with_their_version_and_names(entries, name):
    entry = entries[name]
    assert entry.frozen_at
    assert (entry.version.number, entry.sha256, entry.bot_name, entry.owner_name) == (2, "2", name, "somchai")
    assert entry.is_eligible == (name != "failed")


def test_open_entries_stay_unfrozen_and_follow_a_rollback(entries):
    assert (entries["following"].version.number, entries["fixed"].version.number) == (1, 2)
    assert (entries["fixed"].frozen_at, entries["fixed"].bot_name) == (None, "")
    assert "deleted" not in entries
