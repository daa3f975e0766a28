"""A real site on a size-limited tmpfs that fills up, and then has space again."""

import io
import os
import random
import shutil
import subprocess
import tempfile
import zipfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import psycopg
import pytest

from maklum_arena.models import Job
from tests.arena.factories import create_user, upload_bot
from tests.live_site import MAKLUM, LiveSite, upload_and_wait, wait_for_completion, wait_until
from tests.requirements import require_dependency
from tests.samples import GREEDY, PASSWORD, SLOW

MB = 1024 * 1024
PLAY_PAYLOAD = {"bot": "greedy", "seat": "south", "pit": 1}


@pytest.fixture
def small_disk():
    """A 32 MB tmpfs in a mount namespace that only this thread and its new child processes use."""
    require_dependency(os.geteuid() == 0, "root, to mount a tmpfs")
    working_directory = Path.cwd()
    with tempfile.TemporaryDirectory() as directory, Path("/proc/thread-self/ns/mnt").open() as original_namespace:
        os.unshare(os.CLONE_NEWNS)
        try:
            subprocess.run(["mount", "--make-rprivate", "/"], check=True)
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", directory], check=True)
            yield Path(directory)
        finally:
            os.unshare(os.CLONE_FS)
            os.setns(original_namespace, os.CLONE_NEWNS)
            os.chdir(working_directory)


def get_free_bytes(mount_point):
    return shutil.disk_usage(mount_point).free


@contextmanager
def fill_disk(mount_point, free_bytes=0):
    assert mount_point.is_mount()
    with tempfile.TemporaryFile(dir=mount_point) as file:

        def allocate_free_space():
            # It fails if the site writes between the measurement and the allocation.
            with suppress(OSError):
                os.posix_fallocate(file.fileno(), 0, get_free_bytes(mount_point) - free_bytes)
                return True

        wait_until(allocate_free_space)
        yield


def create_site(directory, disk, **environment):
    (disk / "tmp").mkdir()
    environment = {"MAKLUM_DATA": str(disk / "data"), "TMPDIR": str(disk / "tmp"), **environment}
    return LiveSite(directory, environment=environment).deactivate_house_bots()


@contextmanager
def serve_pages(site):
    site.start("web")
    try:
        yield
    finally:
        site.stop()


def assert_backup_reports_full_disk(site, path):
    result = subprocess.run([MAKLUM, "backup", path], env=site.environment, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr == f"Error: Cannot write {path}: the disk is full. Free some space and try again.\n"
    assert sorted(entry.name for entry in path.parent.iterdir()) == ["data", "tmp"]


def create_archive(data_bytes):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("bot.py", GREEDY)
        archive.writestr("weights.bin", random.Random(1).randbytes(data_bytes))
    return content.getvalue()


def list_files(disk):
    return [path for pattern in ("data/files/**/*", "tmp/**/*") for path in disk.glob(pattern) if path.is_file()]


def get_health_status(site):
    return httpx.get(f"{site.url}/healthz").status_code


def assert_reports_full_disk(response):
    assert response.status_code == 507, response.text
    assert "disk is full" in response.json()["detail"]


# Django receives an upload of over 2.5 MB in a temporary file.
@pytest.mark.parametrize("upload_bytes", [2 * MB, 8 * MB])
def test_upload_returns_507_and_leaves_no_file_on_full_disk(small_disk, tmp_path, upload_bytes):
    site = create_site(tmp_path, small_disk)
    api = site.create_api_client(site.add_user("author"))
    files = {"file": ("bot.zip", create_archive(upload_bytes))}
    with serve_pages(site):
        with fill_disk(small_disk, free_bytes=MB):
            assert_reports_full_disk(api.post("bots/mine/versions", files=files))
            assert list_files(small_disk) == []
            assert get_free_bytes(small_disk) > MB / 2
            assert get_health_status(site) == 503

        assert get_health_status(site) == 200
        assert api.post("bots/mine/versions", files=files).status_code == 201

    log = site.log_path.read_text()
    assert (log.count("ERROR"), log.count("the disk is full"), log.count("Traceback")) == (1, 1, 0)


def test_pages_api_and_backup_report_full_sqlite_disk(small_disk, tmp_path):
    site = create_site(tmp_path, small_disk)
    site.add_user("author")
    with serve_pages(site), httpx.Client(base_url=site.url, timeout=60) as browser:
        csrf_token = browser.get("/accounts/signup/").cookies["csrftoken"]
        form = {"username": "late", "password1": PASSWORD, "password2": PASSWORD, "csrfmiddlewaretoken": csrf_token}
        with fill_disk(small_disk):
            assert_reports_full_disk(site.create_api_client().post("play", json=PLAY_PAYLOAD))
            response = browser.post("/accounts/signup/", data=form, headers={"Accept-Language": "th"})
            assert response.status_code == 507
            assert "ดิสก์ของเว็บไซต์เต็ม" in response.text
            assert get_health_status(site) == 503
            assert_backup_reports_full_disk(site, small_disk / "backup.zip")

        assert site.create_api_client().post("play", json=PLAY_PAYLOAD).status_code == 200
        assert browser.post("/accounts/signup/", data=form).status_code == 302
        assert get_health_status(site) == 200
    assert "Traceback" not in site.log_path.read_text()

    # With no open connection, SQLite fails earlier: it cannot create its WAL index.
    with fill_disk(small_disk):
        assert_backup_reports_full_disk(site, small_disk / "backup.zip")


def test_api_reports_full_postgresql_disk(small_disk, postgres, tmp_path):
    tablespace = small_disk / "tablespace"
    tablespace.mkdir()
    shutil.chown(tablespace, "nobody")
    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute(f"CREATE TABLESPACE small LOCATION '{tablespace}'")
        connection.execute("CREATE DATABASE arena TABLESPACE small")
    site = LiveSite(
        tmp_path, environment={"DATABASE_URL": postgres.removesuffix("postgres") + "arena"}
    ).deactivate_house_bots()
    api = site.create_api_client(site.add_user("author"))
    files = {"file": ("bot.py", GREEDY)}
    with serve_pages(site):
        with fill_disk(small_disk):
            assert_reports_full_disk(api.post("bots/mine/versions", files=files))
            assert list_files(tmp_path) == []
            assert get_health_status(site) == 503

        assert get_health_status(site) == 200
        assert api.post("bots/mine/versions", files=files).status_code == 201


def test_worker_retries_job_and_claims_none_on_full_disk(small_disk, worker_process, settings, monkeypatch, caplog):
    settings.MEDIA_ROOT = small_disk
    version = upload_bot(create_user())
    original_build = worker_process.sandbox.build_source

    with ExitStack() as full_disk, monkeypatch.context() as patch:

        def fill_disk_and_build(*arguments):
            full_disk.enter_context(fill_disk(small_disk))
            return original_build(*arguments)

        patch.setattr(worker_process.sandbox, "build_source", fill_disk_and_build)
        assert worker_process.run_next_job()
        Job.objects.update(not_before=version.created_at)
        assert not worker_process.run_next_job()
        assert Job.objects.get().fault_count == 1
        assert list(small_disk.glob("builds/*/*")) == []

    assert worker_process.run_next_job()
    version.refresh_from_db()
    assert version.status == "ready"
    assert "the disk is full" in caplog.text
    assert "Traceback" not in caplog.text


def test_site_resumes_match_after_disk_space_is_freed(small_disk, tmp_path, working_sandbox):
    site = create_site(tmp_path, small_disk)
    site.options = ("--sandbox", "bubblewrap")
    api = site.create_api_client(site.add_user("author"))
    with site:
        version_id = upload_and_wait(api, "mine", SLOW, hold=True)["id"]
        match_id = api.post("matches", json={"versions": [version_id, 1], "pairs": 4}).json()["id"]
        wait_until(lambda: api.get(f"matches/{match_id}").json()["status"] == "running")
        with fill_disk(small_disk):
            wait_until(lambda: "is full" in site.log_path.read_text())

        assert [game["ending"] for game in wait_for_completion(api, f"matches/{match_id}")["games"]] == ["finished"] * 8
    assert "Traceback" not in site.log_path.read_text()
