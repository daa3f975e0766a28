"""The selection at a past time never changes."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, transaction

from maklum_arena.bots.selection import Selection
from maklum_arena.bots.services import uploads
from maklum_arena.bots.services.management import choose_version, delete_bot
from maklum_arena.bots.services.selection_log import lock_bots, resolve_selections
from maklum_arena.common.database import get_database_time
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Upload
from maklum_engine.rules import Ruleset
from tests.arena.bots.helpers import get_playing, upload_content, upload_ready
from tests.arena.factories import create_user, finish_trials, pass_trials


def resolve_bot_selection(version, deadline):
    return resolve_selections([version.bot_id], deadline, Ruleset())[version.bot_id]


def run_during_next_unpack(monkeypatch, callback):
    read_upload = uploads.read_upload

    def call_then_read(*arguments):
        monkeypatch.undo()
        callback()
        return read_upload(*arguments)

    monkeypatch.setattr(uploads, "read_upload", call_then_read)


def test_new_trial_after_the_deadline_changes_only_the_ladders(author):
    ready, failed = upload_ready(author, "ready"), upload_content(author, "failed")
    finish_trials(failed)
    deadline = get_database_time()

    upload_content(author, "failed")
    assert resolve_bot_selection(ready, deadline) == Selection(ready.pk)
    pass_trials(failed)

    assert (resolve_bot_selection(ready, deadline), get_playing(author)) == (Selection(ready.pk), failed)


def test_upload_is_on_time_if_the_deadline_passes_while_it_is_unpacked(author, monkeypatch):
    first = upload_ready(author, "first")
    observations = []

    def record_deadline():
        deadline = get_database_time()
        observations.append((deadline, resolve_bot_selection(first, deadline)))

    run_during_next_unpack(monkeypatch, record_deadline)
    second = upload_ready(author, "second")

    ((deadline, selection),) = observations
    assert selection.is_pending
    assert resolve_bot_selection(first, deadline) == Selection(second.pk)
    assert second.created_at < deadline


def test_choice_during_unpacking_is_the_later_request(author, monkeypatch):
    first = upload_ready(author, "first")
    run_during_next_unpack(monkeypatch, lambda: choose_version(author, first))

    upload_ready(author, "second")

    assert get_playing(author) == first


def test_on_time_upload_counts_if_a_late_duplicate_finishes_first(author, monkeypatch):
    upload_ready(author, "first")
    deadlines = []

    def upload_after_deadline():
        deadlines.append(get_database_time())
        upload_ready(author, "second")

    run_during_next_unpack(monkeypatch, upload_after_deadline)
    second = upload_content(author, "second")

    assert resolve_bot_selection(second, deadlines[0]) == Selection(second.pk)


def test_deletion_during_unpacking_rejects_the_upload(author, monkeypatch):
    first = upload_ready(author, "first")
    run_during_next_unpack(monkeypatch, lambda: delete_bot(author, first.bot))

    with pytest.raises(ServiceError, match="deleted during the upload"):
        upload_content(author, "second")

    assert first.bot.versions.count() == 1


def test_upload_of_a_killed_process_stops_blocking_after_the_timeout(author):
    version = upload_ready(author, "a")
    upload = Upload.objects.create(user=author, bot=version.bot, received_at=get_database_time())
    assert resolve_bot_selection(version, get_database_time()).is_pending

    Upload.objects.filter(pk=upload.pk).update(received_at=upload.received_at - timedelta(minutes=6))

    assert resolve_bot_selection(version, get_database_time()) == Selection(version.pk)


def test_query_count_is_independent_of_the_bot_count(site, django_assert_num_queries):
    versions = [upload_ready(create_user(f"user{index}"), "a") for index in range(4)]

    with django_assert_num_queries(3):
        selections = resolve_selections([version.bot_id for version in versions])

    assert selections == {version.bot_id: Selection(version.pk) for version in versions}


def test_locked_resolution_waits_for_a_request_that_commits_after_the_deadline(transactional_db, author):
    first, _second = upload_ready(author, "first"), upload_ready(author, "second")
    is_recorded, may_commit = threading.Event(), threading.Event()

    def choose_and_delay_commit():
        try:
            with transaction.atomic():
                choose_version(author, first)
                is_recorded.set()
                may_commit.wait(0.5)
        finally:
            connection.close()

    with ThreadPoolExecutor() as executor:
        future = executor.submit(choose_and_delay_commit)
        assert is_recorded.wait(30)
        deadline = get_database_time()
        with transaction.atomic():
            lock_bots([first.bot_id])
            selection = resolve_bot_selection(first, deadline)
        may_commit.set()
        future.result()

    assert selection == Selection(first.pk)
