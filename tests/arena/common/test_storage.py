"""Stored files are complete and durable, or absent."""

import io
import os
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.db.models.signals import post_save

from maklum_arena.models import Version
from maklum_arena.worker.build_cache import BuildCache
from tests.arena.factories import create_client, create_user, upload_bot

FILE_BYTES = 1024 * 1024
WRITER_SCRIPT = f"""
import sys
from django.conf import settings
from django.core.files.base import ContentFile
from maklum_arena.common.storage import AtomicFileStorage
settings.configure(MEDIA_ROOT=sys.argv[1])
print("ready", flush=True)
sys.stdin.read()
for _ in range(20):
    content = ContentFile(sys.argv[2].encode() * {FILE_BYTES})
    assert AtomicFileStorage().save("builds/1/archive", content) == "builds/1/archive"
"""


class FailingReader(io.BytesIO):
    def read(self, size=-1):
        if self.tell():
            raise OSError("The second read fails.")
        return super().read(size)


def test_concurrent_writers_leave_one_file_and_a_reader_sees_only_complete_content(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    path = tmp_path / default_storage.save("builds/1/archive", ContentFile(b"a" * FILE_BYTES))
    command = [sys.executable, "-c", WRITER_SCRIPT, tmp_path]
    writers = [subprocess.Popen([*command, fill], stdin=subprocess.PIPE, stdout=subprocess.PIPE) for fill in "ab"]
    assert [writer.stdout.readline() for writer in writers] == [b"ready\n"] * 2
    for writer in writers:
        writer.stdin.close()
        writer.stdout.close()

    contents = {path.read_bytes()}
    while any(writer.poll() is None for writer in writers) and len(contents) <= 2:
        contents.add(path.read_bytes())

    assert [writer.wait() for writer in writers] == [0, 0]
    assert contents <= {b"a" * FILE_BYTES, b"b" * FILE_BYTES}
    assert list(path.parent.iterdir()) == [path]


def test_failed_write_preserves_old_file_and_leaves_no_temporary_file(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    path = tmp_path / default_storage.save("uploads/file", ContentFile(b"old"))

    with pytest.raises(OSError, match="second read"):
        default_storage.save("uploads/file", File(FailingReader(bytes(FILE_BYTES))))

    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == b"old"
    assert [stat.S_IMODE(stored_path.stat().st_mode) for stored_path in (path, path.parent)] == [0o600, 0o700]


def test_upload_and_its_directories_are_synced_before_its_row_is_written(site, settings, monkeypatch):
    synced_inodes, inodes_at_insert, real_fsync = [], [], os.fsync

    def record_fsync(descriptor):
        real_fsync(descriptor)
        synced_inodes.append(os.fstat(descriptor).st_ino)

    def record_insert(**_):
        inodes_at_insert.extend(synced_inodes)

    monkeypatch.setattr(os, "fsync", record_fsync)
    post_save.connect(record_insert, Version)
    try:
        path = Path(upload_bot(create_user()).upload.path)
    finally:
        post_save.disconnect(record_insert, Version)

    expected_paths = [settings.MEDIA_ROOT, path, path.parent]
    assert inodes_at_insert[-3:] == [expected_path.stat().st_ino for expected_path in expected_paths]


def test_worker_replaces_corrupt_build_archive(worker_process, run_pending_jobs, settings):
    version = upload_bot(create_user())
    run_pending_jobs()
    (archive_path,) = (settings.MEDIA_ROOT / f"builds/{version.pk}").iterdir()
    archive_path.write_bytes(archive_path.read_bytes()[:500])

    with closing(BuildCache(worker_process.sandbox)) as other_worker:
        other_worker.get_player_factory(version)

    assert list(archive_path.parent.iterdir()) == [archive_path]
    assert archive_path.stat().st_size > 500


def test_missing_upload_returns_404_with_restore_hint(site):
    user = create_user()
    version = upload_bot(user)
    default_storage.delete(version.upload.name)

    response = create_client(user).get(f"/api/v1/versions/{version.pk}/source")

    assert response.status_code == 404
    assert "Upload the same content to restore it" in response.json()["detail"]
