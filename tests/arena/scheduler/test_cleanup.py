"""Periodic deletion of logs, builds and temporary files."""

import os
import time
from contextlib import closing
from datetime import timedelta

from django.test import TestCase
from django.utils import timezone

from maklum_arena.bots.services.management import delete_bot
from maklum_arena.common.storage import TEMPORARY_PREFIX
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.matches.services.lifecycle import create_match
from maklum_arena.models import Match, SideLog, Tournament
from maklum_arena.scheduler.cleanup import MAX_LADDER_LOGS_PER_BOT, delete_expired_data
from maklum_arena.tournaments.services.timing import start_tournament
from maklum_arena.tournaments.services.transitions import advance_tournaments
from maklum_arena.worker.build_cache import BuildCache
from maklum_engine.terms import Terms
from tests.arena.factories import create_user, upload_bot
from tests.arena.tournaments.factories import create_test_tournament
from tests.samples import VERBOSE


def create_log(kind):
    match = create_match(kind, get_house_version("greedy"), get_house_version("random"), Terms(pairs=1))
    return SideLog.objects.create(side=match.ordered_sides[0], blob=b"")


def set_age(paths, **age):
    timestamp = time.time() - timedelta(**age).total_seconds()
    for path in paths:
        os.utime(path, (timestamp, timestamp))


def test_log_limit_evicts_only_the_oldest_ladder_logs(site):
    other_logs = [create_log(kind) for kind in Match.Kind if kind != Match.Kind.LADDER]
    ladder_logs = [create_log(Match.Kind.LADDER) for _ in range(MAX_LADDER_LOGS_PER_BOT + 2)]

    delete_expired_data()

    assert list(SideLog.objects.order_by("pk")) == other_logs + ladder_logs[2:]


def test_logs_expire_after_log_days_and_their_games_remain(run_pending_jobs):
    upload_bot(create_user(), code=VERBOSE)
    run_pending_jobs()
    expired_log, *recent_logs = SideLog.objects.order_by("pk")
    SideLog.objects.update(created_at=timezone.now() - timedelta(days=29))
    SideLog.objects.filter(pk=expired_log.pk).update(created_at=timezone.now() - timedelta(days=31))

    delete_expired_data()

    assert recent_logs
    assert list(SideLog.objects.order_by("pk")) == recent_logs
    assert len(expired_log.side.match.record.load_games()) == 2 * expired_log.side.match.pairs


def test_unused_builds_are_evicted_and_built_again_on_demand(worker_process, run_pending_jobs, settings):
    user = create_user()
    playing = upload_bot(user)
    unused, recently_used, entered = (upload_bot(user, hold=True) for _ in range(3))
    run_pending_jobs()
    entered.refresh_from_db()
    create_test_tournament(create_user("staff", admin=True), versions=[entered])
    builds_directory = settings.MEDIA_ROOT / "builds"
    set_age(builds_directory.glob("*/*"), days=2)
    old_toolchain_archive = builds_directory / f"{playing.pk}/old-toolchain.tar.gz"
    old_toolchain_archive.touch()
    set_age([old_toolchain_archive], days=3)

    def list_built_versions():
        return sorted(int(path.parent.name) for path in builds_directory.glob("*/*"))

    with closing(BuildCache(worker_process.sandbox)) as other_cache:
        other_cache.get_player_factory(recently_used)
        delete_expired_data()
        assert list_built_versions() == [playing.pk, recently_used.pk, entered.pk]
        assert not old_toolchain_archive.exists()

        other_cache.get_player_factory(unused)
        assert unused.pk in list_built_versions()


def test_only_old_temporary_files_are_deleted_from_the_uploads(site, settings):
    upload_path = settings.MEDIA_ROOT / upload_bot(create_user()).upload.name
    abandoned_path, active_path = (upload_path.with_name(f"{TEMPORARY_PREFIX}{name}") for name in "ab")
    abandoned_path.touch()
    active_path.touch()
    set_age([abandoned_path, upload_path], days=2)

    delete_expired_data()

    assert set(upload_path.parent.iterdir()) == {upload_path, active_path}


def test_retained_source_of_a_deleted_bot_is_erased_after_the_retention_period(run_pending_jobs, settings):
    owner, staff = create_user(), create_user("staff", admin=True)
    version = upload_bot(owner)
    run_pending_jobs()
    version.refresh_from_db()
    tournament = create_test_tournament(staff, versions=[version, get_house_version("random")])
    start_tournament(staff, tournament)
    run_pending_jobs()
    advance_tournaments()
    delete_bot(owner, version.bot)

    def expire_and_count_files(days_since_end):
        Tournament.objects.update(finished_at=timezone.now() - timedelta(days=days_since_end))
        with TestCase.captureOnCommitCallbacks(execute=True):
            delete_expired_data()
        return sum(path.is_file() for path in settings.MEDIA_ROOT.rglob("*"))

    assert expire_and_count_files(179) == 2
    assert expire_and_count_files(181) == 0
