"""Stored diagnoses contain codes, which the migration derives from their former texts."""

import json
import re
import zlib
from importlib import import_module
from pkgutil import iter_modules
from types import SimpleNamespace

import pytest
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import translation
from django.utils.translation import trans_real

from maklum_arena import migrations
from maklum_arena.models import SideLog, Trial, Version
from maklum_engine.diagnosis import Diagnosis
from maklum_engine.failure_reasons import FailureReason, FailureType
from maklum_engine.messages import Message
from tests.arena.factories import create_user, store_house_match, upload_bot

(MIGRATION_NAME,) = (module.name for module in iter_modules(migrations.__path__) if "failure_codes" in module.name)
migration = import_module(f"{migrations.__name__}.{MIGRATION_NAME}")
DETAILS = {"request": "choose south", "answer": "sow 9", "log_tail": "100% ไทย"}


def create_text_diagnosis(text, **values):
    return {"reason": {"text": text, "values": values}, **DETAILS}


def create_side_log(side, *diagnoses):
    games = [[{"0": "log"}, {"1": "comment"}, diagnosis] for diagnosis in diagnoses]
    return SideLog.objects.create(side=side, blob=zlib.compress(json.dumps(games).encode()))


def run_migration():
    apps = MigrationLoader(None).project_state(("arena", MIGRATION_NAME)).apps
    migration.convert_stored_diagnoses(apps, SimpleNamespace(connection=connection))


def read_reasons(version, language):
    """Return the set of first lines of the diagnoses in the version's row, trials and side logs."""
    with translation.override(language):
        logs = SideLog.objects.filter(side__version=version)
        log_texts = [
            diagnosis.render(translation.gettext) for log in logs for _, diagnosis in log.load_game_notes() if diagnosis
        ]
        trial_texts = [trial.diagnosis for trial in Trial.objects.filter(version=version)]
        assert log_texts
        assert trial_texts
        return {
            text.splitlines()[0] for text in (Version.objects.get(pk=version.pk).diagnosis, *trial_texts, *log_texts)
        }


def test_rewording_applies_to_stored_rows_in_both_languages(run_pending_jobs, monkeypatch):
    version = upload_bot(create_user(), code="raise SystemExit(1)")
    run_pending_jobs()
    version.refresh_from_db()
    assert version.failure["reason"] == {"code": "exited", "values": {"status": 1}}
    (thai_reason,) = read_reasons(version, "th")
    assert re.search("[ก-๙]", thai_reason)

    old_text, new_text = FailureType.EXITED.text, "Exit status: %(status)d."
    catalog = trans_real.translation("th")._catalog
    monkeypatch.setattr(trans_real.translation("th"), "_catalog", {new_text: catalog[old_text]})
    monkeypatch.setattr(FailureType.EXITED, "text", new_text)

    assert read_reasons(version, "en") == {"Exit status: 1."}
    assert read_reasons(version, "th") == {thai_reason}


@pytest.mark.parametrize("code", migration.STORED_TEXTS)
def test_each_migrated_reason_renders_in_both_languages(code):
    text = migration.STORED_TEXTS[code]
    values = dict.fromkeys(re.findall(r"%\((\w+)\)", text), 37)

    stored = migration.convert_diagnosis(create_text_diagnosis(text, **values))

    assert stored == {"reason": {"code": code, "values": values}, **DETAILS}
    diagnosis = Diagnosis.from_json(stored)
    assert diagnosis.to_json() == stored
    with translation.override("th"):
        thai_reason = diagnosis.reason.render(translation.gettext)
    assert re.search("[ก-๙]", thai_reason)
    assert thai_reason.count("37") == str(diagnosis.reason).count("37") >= len(values)


def test_codes_are_unique():
    assert len({failure_type.code for failure_type in FailureType}) == len(FailureType.__members__)


def test_diagnosis_rejects_a_reason_without_a_code():
    with pytest.raises(TypeError, match="FailureReason"):
        Diagnosis(Message("No code."))


def test_migration_converts_every_batch_and_is_idempotent(site, monkeypatch):
    monkeypatch.setattr(migration, "BATCH_SIZE", 2)
    version = upload_bot(create_user())
    failure = create_text_diagnosis("The build took more than %(seconds)d s.", seconds=60)
    Version.objects.exclude(pk=version.pk).update(failure=failure)
    Trial.objects.update(failure=failure)
    *sides, corrupt_side = (*store_house_match().ordered_sides, *store_house_match().ordered_sides)
    for side in sides:
        create_side_log(side, None, failure)
    corrupt_log = SideLog.objects.create(side=corrupt_side, blob=b"corrupt")

    run_migration()
    run_migration()

    expected = Diagnosis(FailureReason(FailureType.BUILD_TIMEOUT, {"seconds": 60}), **DETAILS)
    assert Version.objects.filter(failure=expected.to_json()).count() == Version.objects.count() - 1 > 2
    assert Version.objects.get(failure__isnull=True) == version
    assert Trial.objects.filter(failure=expected.to_json()).count() == Trial.objects.count() > 0
    for side in sides:
        games = SideLog.objects.get(side=side).load_game_notes()
        assert [diagnosis for _, diagnosis in games] == [None, expected]
        assert [(notes.logs, notes.comments) for notes, _ in games] == [({0: "log"}, {1: "comment"})] * 2
    assert SideLog.objects.get(pk=corrupt_log.pk).blob == b"corrupt"


@pytest.mark.parametrize("language", ["en", "th"])
def test_unknown_text_is_displayed_unchanged(site, language):
    Version.objects.update(failure=create_text_diagnosis("Disk %(name)s is 100%% full.", name="%s"))

    run_migration()

    with translation.override(language):
        assert Version.objects.first().diagnosis.splitlines()[0] == "Disk %s is 100% full."
