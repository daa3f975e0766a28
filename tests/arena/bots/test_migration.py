"""The selection log, trials and manifests that the migrations derive from released rows."""

from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connections
from django.db.migrations.executor import MigrationExecutor
from django.test import override_settings
from django.utils import timezone

from maklum_arena.bots.selection import SelectionRequest, TrialOutcome, resolve_selection
from maklum_arena.models.constants import SelectionAction, TrialStatus
from maklum_arena.models.selection import decode_ruleset
from tests.sandbox.intake.test_manifest import PYTHON_SHA256, PYTHON_UPLOAD
from tests.sandbox.intake.test_uploads import create_zip

STORED_ARCHIVE = create_zip(PYTHON_UPLOAD)
DATABASE_ALIAS = "selection_migration"
START_TIME = timezone.now() - timedelta(days=1)

# Each bot's version statuses in upload order, the number of its playing version, and the expected playing and
# pending version numbers.
BOTS = {
    "newest": (["ready", "ready", "failed"], 2, (2, None)),
    "rolled back": (["ready", "ready"], 1, (1, None)),
    "rolled back and pending": (["ready", "pending", "ready"], 1, (1, 2)),
    "superseded": (["pending", "ready"], 2, (2, None)),
    "holding": (["ready", "held"], 1, (1, None)),
    "retired": (["ready"], None, (None, None)),
    "retired and pending": (["ready", "pending"], None, (None, 2)),
    "banned": (["ready"], None, (1, None)),
    "suspended": (["ready", "ready"], None, (1, None)),
}


def create_released_rows(get_rows):
    ladders = [get_rows("Ladder").create(slug=rules, rules=rules) for rules in ("maklum", "masters")]
    for name, (statuses, playing_number, _expected) in BOTS.items():
        owner = get_rows("User").create(username=name, banned_at=START_TIME if name == "banned" else None)
        bot = get_rows("Bot").create(owner=owner, name=name, benched_at=START_TIME if name == "suspended" else None)
        for number, status in enumerate(statuses, 1):
            fields = {"status": status.replace("held", "ready"), "held": status == "held", "language": "python"}
            version = get_rows("Version").create(bot=bot, number=number, sha256=str(number), **fields)
            upload_time = START_TIME + timedelta(minutes=number)
            get_rows("Version").filter(pk=version.pk).update(created_at=upload_time, offered_at=upload_time)
            if number == playing_number:
                get_rows("Bot").filter(pk=bot.pk).update(playing=version)

    suspended_version = get_rows("Version").get(bot__name="suspended", number=1)
    match = get_rows("Match").create(kind="ladder", ladder=ladders[1], pairs=16, seed=0)
    get_rows("Side").create(
        match=match,
        position=0,
        version=suspended_version,
        bot=suspended_version.bot,
        opponent=suspended_version.bot,
        forfeits=32,
    )

    versions = get_rows("Version").filter(bot__name="newest")
    path = default_storage.save("uploads/stored", ContentFile(STORED_ARCHIVE))
    versions.filter(number=1).update(upload=path, filename="bot.zip", sha256=PYTHON_SHA256)
    versions.filter(number=2).update(upload="uploads/missing", filename="bot.zip")


@pytest.fixture(scope="module")
def get_rows(django_db_blocker, tmp_path_factory):
    """Returns the manager of a model in a database that was filled before these migrations."""
    directory = tmp_path_factory.mktemp("migration")
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}
    connections.settings[DATABASE_ALIAS] = connections.configure_settings({"default": database})["default"]

    def apply_migrations(name):
        apps = MigrationExecutor(connections[DATABASE_ALIAS]).migrate([("arena", name)]).apps
        return lambda model: apps.get_model("arena", model).objects.db_manager(DATABASE_ALIAS)

    try:
        with django_db_blocker.unblock(), override_settings(MEDIA_ROOT=directory):
            create_released_rows(apply_migrations("0002_cache"))
            yield apply_migrations("0013_fill_version_manifests")
    finally:
        del connections[DATABASE_ALIAS], connections.settings[DATABASE_ALIAS]


def resolve_version_numbers(get_rows, name, at):
    """Return the playing and pending version numbers of the bot `name` at the time `at`."""
    events = get_rows("SelectionEvent").filter(bot__name=name).values_list("at", "action", "version__number")
    trials = get_rows("Trial").filter(version__bot__name=name)
    selection = resolve_selection(
        [SelectionRequest(at, SelectionAction(action), number) for at, action, number in events],
        [
            TrialOutcome(
                trial.requested_at, trial.version.number, decode_ruleset(trial.switches), TrialStatus(trial.status)
            )
            for trial in trials
        ],
        at,
    )
    return selection.version_id, selection.pending_version_id


def test_log_resolves_to_the_released_state(get_rows):
    selections = {name: resolve_version_numbers(get_rows, name, timezone.now()) for name in BOTS}

    assert selections == {name: expected for name, (_statuses, _playing_number, expected) in BOTS.items()}


def test_past_deadline_resolves_to_the_newest_upload_of_that_time(get_rows):
    deadlines = [START_TIME + timedelta(minutes=minutes) for minutes in (0.5, 1.5, 2.5)]

    assert [resolve_version_numbers(get_rows, "rolled back", deadline)[0] for deadline in deadlines] == [None, 1, 2]


def test_playing_version_gets_a_passed_trial_on_every_open_ladder(get_rows):
    trials = get_rows("Trial").filter(version__bot__name="newest", status="passed")

    passes = [(trial.version.number, str(decode_ruleset(trial.switches))) for trial in trials]

    assert passes == [(1, "maklum"), (2, "maklum"), (2, "masters")]


def test_benched_at_becomes_a_suspension_from_every_open_ladder(get_rows):
    suspensions = get_rows("Suspension").values_list("version__bot__name", "version__number", "ladder__slug")

    assert sorted(suspensions) == [("suspended", 1, "maklum"), ("suspended", 1, "masters")]


def test_stored_upload_gets_a_manifest_and_a_missing_one_is_skipped(get_rows):
    stored_version, missing_version, _failed = get_rows("Version").filter(bot__name="newest").order_by("number")

    assert (stored_version.manifest["sha256"], stored_version.size) == (PYTHON_SHA256, len(STORED_ARCHIVE))
    assert (missing_version.manifest, missing_version.status) == (None, "ready")
