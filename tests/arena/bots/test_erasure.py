"""No copy of a deleted bot's code remains in the file storage, in a worker or in the database."""

import shutil
import tarfile
from contextlib import closing

import pytest

from maklum_arena.bots.services import erasure, management
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.matches.services.lifecycle import create_match, store_result
from maklum_arena.models import Bot, Match, PendingErasure, SideLog, Trial, Version
from maklum_arena.scheduler.cleanup import delete_expired_data
from maklum_arena.worker import handlers
from maklum_arena.worker.build_cache import BuildCache
from maklum_engine.referee.match import play_match
from maklum_engine.terms import Terms
from tests.arena.factories import create_client, create_user, upload_bot
from tests.samples import CRASHING, VERBOSE

MARKER = b"private"

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def find_copies(settings):
    """Returns the files of the storage and of all workers that contain MARKER, also inside a build archive."""

    def contains_marker(path):
        if path.name.endswith(".tar.gz"):
            with tarfile.open(path) as archive:
                return MARKER in archive.extractfile("./source/bot.py").read()
        return path.name != "kit.zip" and MARKER in path.read_bytes()

    def find_copies():
        paths = [*settings.MEDIA_ROOT.rglob("*"), *(settings.DATA_DIRECTORY / "unpacked").rglob("*")]
        return [path for path in paths if path.is_file() and contains_marker(path)]

    return find_copies


def delete_bot(version):
    management.delete_bot(version.bot.owner, Bot.objects.get(pk=version.bot_id))


def test_bot_deletion_erases_every_copy(worker_process, run_pending_jobs, find_copies):
    version = upload_bot(create_user(), code=VERBOSE)
    run_pending_jobs()
    assert len(find_copies()) == 3

    delete_bot(version)
    worker_process.evict_erased_builds()

    assert find_copies() == []
    assert Version.objects.get(pk=version.pk).manifest is None


def test_build_that_finishes_after_deletion_is_erased(worker_process, run_pending_jobs, find_copies, monkeypatch):
    version = upload_bot(create_user(), code=VERBOSE)
    original_build = worker_process.sandbox.build_source

    def delete_and_build(*arguments):
        delete_bot(version)
        return original_build(*arguments)

    monkeypatch.setattr(worker_process.sandbox, "build_source", delete_and_build)
    run_pending_jobs()

    assert Bot.objects.get(pk=version.bot_id).deleted_at
    assert find_copies() == []


def test_trial_that_finishes_after_deletion_stores_no_diagnosis_or_log(run_pending_jobs, find_copies, monkeypatch):
    version = upload_bot(create_user(), code=CRASHING)
    original_play_trial = handlers.play_trial

    def play_and_delete(*arguments):
        played_match = original_play_trial(*arguments)
        if not Bot.objects.get(pk=version.bot_id).deleted_at:
            delete_bot(version)
        return played_match

    monkeypatch.setattr(handlers, "play_trial", play_and_delete)
    run_pending_jobs()

    version.refresh_from_db()
    assert (version.upload.name, version.failure, version.build_log) == ("", None, "")
    assert not Trial.objects.filter(failure__isnull=False).exists()
    assert not SideLog.objects.exists()
    assert find_copies() == []


def test_match_that_finishes_after_deletion_stores_no_log(worker_process, run_pending_jobs):
    version = upload_bot(create_user(), code=VERBOSE)
    run_pending_jobs()
    match = create_match(Match.Kind.TOURNAMENT, version, get_house_version("random"), Terms(pairs=1))
    played_match = play_match(
        *(worker_process.build_cache.get_player_factory(side.version) for side in match.ordered_sides), match.terms
    )

    delete_bot(version)
    store_result(match, played_match, 1)

    assert not SideLog.objects.exists()


def test_cleanup_completes_an_erasure_interrupted_after_commit(
    worker_process, run_pending_jobs, find_copies, monkeypatch
):
    version = upload_bot(create_user(), code=VERBOSE)
    run_pending_jobs()
    with monkeypatch.context() as patch:
        patch.setattr(erasure, "delete_erased_files", lambda: None)
        delete_bot(version)
    worker_process.evict_erased_builds()
    assert len(find_copies()) == 2

    delete_expired_data()

    assert find_copies() == []
    assert not PendingErasure.objects.exists()


def test_orphan_removal_deletes_only_the_cache_of_a_killed_worker(
    worker_process, run_pending_jobs, find_copies, settings
):
    upload_bot(create_user(), code=VERBOSE)
    run_pending_jobs()
    expected = set(find_copies())
    (live_copy,) = (settings.DATA_DIRECTORY / "unpacked").rglob("bot.py")
    shutil.copytree(live_copy.parent, settings.DATA_DIRECTORY / "unpacked/99/1/source")

    with closing(BuildCache(worker_process.sandbox)) as other_cache:
        other_cache.remove_abandoned_directories()

    assert set(find_copies()) == expected


def test_only_staff_can_download_source_that_is_retained_after_deletion(site):
    owner, staff = create_user(), create_user("staff", admin=True)
    version = upload_bot(owner, code=VERBOSE)
    Bot.objects.filter(pk=version.bot_id).update(deleted_at=version.created_at)
    url = f"/api/v1/versions/{version.pk}/source"

    assert create_client(owner).get(url).status_code == 404
    assert create_client(staff).get(url).getvalue().startswith(VERBOSE.encode())
