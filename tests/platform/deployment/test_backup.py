import io
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.live_site import MAKLUM, LiveSite, upload_and_wait, wait_until
from tests.platform.deployment.sample_course import create_graded_course, fetch_course_state
from tests.requirements import ROOT
from tests.samples import VERBOSE


def fetch_site_state(site, token, version_id, course):
    api = site.create_api_client(token)
    matches = api.get("matches", params={"version": version_id}).json()["items"]
    return {
        "standings": [api.get(f"ladders/{slug}/standings").json() for slug in ("maklum", "masters")],
        "created_at": [match["created_at"] for match in matches],
        "games": api.get("games").text,
        "logs": api.get(f"matches/{matches[0]['id']}/logs").json(),
        "source": api.get(f"versions/{version_id}/source").text,
        **fetch_course_state(site, *course),
    }


def create_site(tmp_path_factory, **options):
    return LiveSite(tmp_path_factory.mktemp("site"), **options).copy_migrated_database()


@pytest.fixture(scope="module")
def saved_site(live_site, tmp_path_factory):
    token = live_site.add_user("author")
    api = live_site.create_api_client(token)
    version_id = upload_and_wait(api, "บอท", VERBOSE)["id"]
    wait_until(lambda: len(api.get(f"versions/{version_id}").json()["ratings"]) == 2)
    course = create_graded_course(live_site)
    backup_path = tmp_path_factory.mktemp("backup") / "site.zip"
    live_site.run_command("backup", backup_path)
    return backup_path, token, version_id, course, fetch_site_state(live_site, token, version_id, course)


def test_backup_restores_through_postgresql_into_empty_directory(saved_site, postgres, tmp_path_factory):
    backup_path, token, version_id, course, expected_state = saved_site
    postgres_site = create_site(tmp_path_factory, environment={"DATABASE_URL": postgres})
    postgres_site.run_command("restore", backup_path)
    postgres_site.run_command("backup", backup_path.with_name("again.zip"))
    assert postgres_site.add_user("newcomer")

    with create_site(tmp_path_factory) as restored_site:
        restored_site.stop()
        restored_site.run_command("restore", backup_path.with_name("again.zip"))
        assert fetch_site_state(restored_site.start(), token, version_id, course) == expected_state
        assert upload_and_wait(restored_site.create_api_client(token), "next", VERBOSE)["status"] == "ready"
    assert expected_state["source"] == VERBOSE


def test_backup_and_restore_reject_existing_data_and_invalid_input(saved_site, live_site, tmp_path):
    backup_path = saved_site[0]
    (tmp_path / "truncated.zip").write_bytes(backup_path.read_bytes()[:2000])
    zipfile.ZipFile(tmp_path / "other.zip", "w").close()

    def run_rejected_command(*arguments):
        result = subprocess.run([MAKLUM, *arguments], env=live_site.environment, capture_output=True, text=True)
        assert result.returncode == 2
        return result.stderr

    assert "already has accounts" in run_rejected_command("restore", backup_path)
    assert "already exists" in run_rejected_command("backup", backup_path)
    assert "There is no site" in run_rejected_command("backup", tmp_path / "typo.zip", "--data", tmp_path / "typo")
    for name in ("truncated.zip", "other.zip"):
        assert "not a valid backup" in run_rejected_command("restore", tmp_path / name, "--data", tmp_path / "new")


def extract_stored_site(directory):
    with tarfile.open(ROOT / "tests/stored/site-0.1.0.tar.xz") as archive:
        archive.extractall(directory)
    return LiveSite(directory)


def test_backup_retries_snapshot_after_concurrent_bot_deletion(tmp_path):
    output = extract_stored_site(tmp_path).run_python(f"""
from pathlib import Path
from django.core.files.storage import default_storage
from maklum_arena.bots.services.management import delete_bot
from maklum_platform.backup import write_backup

def delete_bot_and_open(name):
    del default_storage.open
    bot = Bot.objects.get(name="benched")
    delete_bot(bot.owner, bot)
    return default_storage.open(name)

default_storage.open = delete_bot_and_open
print(write_backup(Path({str(tmp_path / "new.zip")!r})))
""")

    assert output == "10\n"


def test_backup_reports_missing_uploads_and_fails(tmp_path):
    site, backup_path = extract_stored_site(tmp_path), tmp_path / "incomplete.zip"
    missing_path = Path(site.run_python("print(Version.objects.get(pk=7).upload.path)").strip())
    missing_path.unlink()

    result = subprocess.run([MAKLUM, "backup", backup_path], env=site.environment, capture_output=True, text=True)

    assert result.returncode == 1
    assert f"Saved 10 uploads and the database in {backup_path}; 1 missing" in result.stderr
    assert f"version 7: {missing_path}" in result.stderr
    assert len(zipfile.ZipFile(backup_path).namelist()) == 11


def test_failed_restore_leaves_no_uploads(tmp_path):
    extract_stored_site(tmp_path / "stored")
    content = bytearray((tmp_path / "stored/backup.zip").read_bytes())
    last_upload = zipfile.ZipFile(io.BytesIO(content)).infolist()[-1]
    content[last_upload.header_offset + 100] ^= 0xFF
    backup_path, site = tmp_path / "corrupt.zip", LiveSite(tmp_path)
    backup_path.write_bytes(content)

    result = subprocess.run([MAKLUM, "restore", backup_path], env=site.environment, capture_output=True, text=True)

    assert result.returncode == 2
    assert "not a valid backup" in result.stderr
    assert list((site.data_directory / "files/uploads").iterdir()) == []
