"""A platform fault leaves an upload pending."""

from datetime import timedelta

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from django.utils import timezone

from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.jobs import services as job_services
from maklum_arena.jobs.services import MAX_BACKOFF_SECONDS, claim_job
from maklum_arena.models import AuditEvent, Job, Ladder, Upload, Version, Worker
from maklum_arena.scheduler.loop import run_iteration
from maklum_arena.worker.retries import handle_job_failure
from tests.arena.bots.helpers import get_ladder_slugs, get_playing, upload_content
from tests.arena.factories import create_client


def skip_backoff():
    Job.objects.update(not_before=timezone.now() - timedelta(hours=1))


def test_trial_is_retried_with_capped_backoff_until_it_has_a_result(author, worker_process, run_pending_jobs):
    version = upload_content(author, "a")
    delays = []
    for _ in range(25):
        handle_job_failure(claim_job(worker_process.worker), "the sandbox did not start")
        delays.append((Job.objects.get().not_before - timezone.now()).total_seconds())
        skip_backoff()

    assert delays[0] < delays[10] < max(delays) <= MAX_BACKOFF_SECONDS
    assert Version.objects.get(pk=version.pk).status == "pending"
    run_pending_jobs()
    assert get_playing(author) == version


def test_staff_see_the_cause_of_a_fault_and_the_owner_sees_only_the_delay(author, staff, worker_process, client):
    version = upload_content(author, "a")
    handle_job_failure(claim_job(worker_process.worker), "internal cause")
    author_client, staff_client = create_client(author), create_client(staff)

    for path in (version.get_absolute_url(), f"/api/v1/versions/{version.pk}"):
        texts = [user_client.get(path).text for user_client in (client, author_client, staff_client)]
        assert ["will try again" in text for text in texts] == [False, True, True]
        assert ["internal cause" in text for text in texts] == [False, False, True]
    assert "internal cause" in staff_client.get("/admin/arena/version/?trial=delayed").text
    assert "cannot run at present: 1" in staff_client.get("/").text
    assert "cannot run at present" not in author_client.get("/").text


def test_trial_waits_for_a_missing_file_and_runs_once_it_is_uploaded_again(author, run_pending_jobs):
    version = upload_content(author, "a")
    default_storage.delete(version.upload.name)
    Job.objects.update(fault_count=20)
    run_pending_jobs()
    assert Version.objects.get(pk=version.pk).status == "pending"

    upload_content(author, "a")
    run_pending_jobs()

    assert get_playing(author) == version
    assert Upload.objects.filter(user=author).count() == 2


def test_upload_in_an_unsupported_language_stays_pending_until_staff_cancel_it(author, staff):
    version = upload_version(author, "mine", SimpleUploadedFile("bot.rs", b"fn main() {}"))[0]
    Worker.objects.create(lane="quick", languages=["python"])
    skip_backoff()
    run_iteration()
    staff_client, path = create_client(staff), f"/api/v1/versions/{version.pk}"

    response = create_client(author).get(path).json()
    assert (response["status"], response["delay"]) == ("pending", "No worker of this site can run Rust.")
    assert "can run Rust" in staff_client.get("/admin/arena/version/?trial=delayed").text

    response = staff_client.post(f"{path}/cancel-trial").json()

    assert (response["status"], "Staff cancelled" in response["diagnosis"]) == ("failed", True)
    assert not Job.objects.filter(version=version).exists()
    assert AuditEvent.objects.get(action="cancel").changes == {"status": {"old": "pending", "new": "failed"}}
    assert "no pending trial" in staff_client.post(f"{path}/cancel-trial").json()["detail"]


def test_trial_requested_during_a_build_gets_its_own_job(author, worker_process, run_pending_jobs, monkeypatch):
    version = upload_content(author, "a")
    build_version = worker_process.build_cache.build_version

    def add_ladder_then_build(version):
        Ladder.objects.get_or_create(slug="sungka", rules="sungka")
        upload_content(author, "a")
        return build_version(version)

    monkeypatch.setattr(worker_process.build_cache, "build_version", add_ladder_then_build)
    run_pending_jobs()

    assert get_ladder_slugs(version) == ["maklum", "masters", "sungka"]


def test_broker_error_after_the_commit_does_not_lose_the_upload(
    transactional_db, author, run_pending_jobs, monkeypatch
):
    def raise_error(_lane):
        raise OperationalError("database or disk is full")

    monkeypatch.setattr(job_services, "notify_worker", raise_error)
    version = upload_content(author, "a")
    run_pending_jobs()

    assert get_playing(author) == version
