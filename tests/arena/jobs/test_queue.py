"""Job ordering, leases, retries and the queue report."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.files.storage import default_storage
from django.utils import timezone

from maklum_arena.jobs.selectors import build_queue_report
from maklum_arena.jobs.services import claim_job
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.matches.services.lifecycle import create_match, enqueue_match, void_match
from maklum_arena.models import Job, Match, MatchRecord, Worker
from maklum_arena.worker.build_cache import BuildCache
from maklum_arena.worker.handlers import run_job
from maklum_arena.worker.retries import MAX_FAULTS, recover_lost_jobs
from maklum_engine.terms import Terms
from tests.arena.factories import create_client, create_user, store_house_match, upload_bot


@pytest.fixture
def worker(site):
    return Worker.objects.create(name="worker", lane="slot", languages=["python"])


def enqueue_test_match(kind=Match.Kind.CHALLENGE, user=None, first=None, **options):
    versions = first or get_house_version("greedy"), get_house_version("random")
    return enqueue_match(create_match(kind, *versions, Terms(pairs=2), requester_id=user and user.pk, **options))


def claim_all_jobs(worker):
    return list(iter(lambda: claim_job(worker), None))


def expire_lease(job):
    Job.objects.filter(pk=job.pk).update(leased_until=timezone.now() - timedelta(seconds=1))
    recover_lost_jobs()
    skip_backoff()


def skip_backoff():
    Job.objects.update(not_before=timezone.now() - timedelta(seconds=1))


def test_jobs_are_claimed_in_priority_order(worker):
    for kind in (Match.Kind.LADDER, Match.Kind.CHALLENGE, Match.Kind.TOURNAMENT):
        enqueue_test_match(kind)
    upload_bot(create_user())

    order = [job.match.kind if job.match else "trial" for job in claim_all_jobs(worker)]

    assert order == ["trial", "tournament", "challenge", "ladder"]


def test_backlog_of_one_user_does_not_delay_other_users(worker):
    busy_user, other_user = create_user("busy"), create_user("other")
    for _ in range(10):
        upload_bot(busy_user)
    for _ in range(2):
        upload_bot(other_user)

    assert [job.user.username for job in claim_all_jobs(worker)][:5] == ["busy", "other", "busy", "other", "busy"]


def test_quick_worker_claims_only_quick_jobs_in_supported_languages(site):
    enqueue_test_match()
    version = upload_bot(create_user())

    assert claim_all_jobs(Worker.objects.create(lane="quick", languages=["c"])) == []
    assert [job.version for job in claim_all_jobs(Worker.objects.create(lane="quick", languages=["python"]))] == [
        version
    ]


def test_result_is_discarded_after_the_lease_expires(worker_process):
    match = enqueue_test_match()
    expired_job = claim_job(worker_process.worker)
    expire_lease(expired_job)
    current_job = claim_job(worker_process.worker)

    run_job(expired_job, worker_process.build_cache, print)
    assert not MatchRecord.objects.exists()
    run_job(current_job, worker_process.build_cache, print)
    run_job(current_job, worker_process.build_cache, print)

    assert MatchRecord.objects.get().match == match
    assert not Job.objects.exists()


def test_match_voided_while_running_stays_void(worker_process):
    match = enqueue_test_match()
    job = claim_job(worker_process.worker)
    void_match(match, "cancelled")

    run_job(job, worker_process.build_cache, print)

    assert Match.objects.get().status == "void"
    assert not MatchRecord.objects.exists()


def test_match_is_voided_after_max_faults_and_only_staff_see_the_cause(worker_process, run_pending_jobs, client):
    version = upload_bot(create_user())
    run_pending_jobs()
    match = enqueue_test_match(first=version)
    # Delete both the build and the upload, so that every attempt fails.
    worker_process.build_cache.close()
    worker_process.build_cache = BuildCache(worker_process.sandbox)
    default_storage.delete(
        f"builds/{version.pk}/{version.sha256}-{worker_process.sandbox.get_toolchain_key('python')}.tar.gz"
    )
    default_storage.delete(version.upload.name)

    for _ in range(MAX_FAULTS):
        assert Match.objects.get(pk=match.pk).status == "queued"
        skip_backoff()
        assert worker_process.run_next_job()

    match.refresh_from_db()
    assert match.status == "void"
    assert not match.sides.filter(forfeits__gt=0).exists()
    assert "is missing" in create_client(create_user("admin", admin=True)).get(match.get_absolute_url()).text
    assert "is missing" not in client.get(match.get_absolute_url()).text


def test_truncated_build_archive_is_rebuilt(worker_process, run_pending_jobs, settings):
    version = upload_bot(create_user())
    run_pending_jobs()
    (archive_path,) = (settings.MEDIA_ROOT / f"builds/{version.pk}").iterdir()
    archive_path.write_bytes(archive_path.read_bytes()[:500])
    worker_process.build_cache.close()
    worker_process.build_cache = BuildCache(worker_process.sandbox)

    match = enqueue_test_match(first=version)
    run_pending_jobs()

    assert match.sides.get(position=0).ending == "finished"


def test_queue_report_wait_includes_jobs_of_higher_priority(worker):
    store_house_match(pairs=1)
    Match.objects.update(duration_seconds=3)
    for kind in (Match.Kind.TOURNAMENT, Match.Kind.LADDER, Match.Kind.LADDER):
        enqueue_test_match(kind)

    report = build_queue_report(AnonymousUser())

    summaries = {summary.priority.name: (summary.waiting, summary.wait_seconds) for summary in report.summaries}
    assert (summaries["TRIAL"], summaries["CHALLENGE"], summaries["LADDER"]) == ((0, 0), (0, 6), (2, 18))
