"""Duplicate uploads, quotas and reserved bot names."""

import io
import os
import zipfile
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from maklum_arena.bots.services import uploads
from maklum_arena.bots.services.management import delete_bot, rename_bot, retire_bot
from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.common.exceptions import QuotaExceededError, ServiceError
from maklum_arena.models import Bot, SiteSettings, Version
from tests.arena.bots.helpers import create_file, get_playing, upload_content, upload_ready
from tests.arena.factories import create_client, finish_trials, pass_trials
from tests.samples import GREEDY


def create_archive(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return SimpleUploadedFile("bot.zip", buffer.getvalue())


def post_file(client, file, name="mine"):
    return client.post(f"/api/v1/bots/{name}/versions", {"file": file})


def test_upload_page_reports_a_duplicate_and_requires_confirmation_of_a_rollback(author):
    first, second = upload_ready(author, "first"), upload_ready(author, "second")
    client = create_client(author)

    response = client.post("/upload/", {"name": "mine", "file": create_file("first")}, follow=True)

    assert "These files are already mine v1" in response.text
    assert "Switch to v1" in response.text
    assert get_playing(author) == second
    assert post_file(client, create_file("first")).status_code == 200
    assert get_playing(author) == first


def test_page_needs_no_confirmation_if_no_version_is_replaced(author):
    version = upload_ready(author, "a")
    retire_bot(author, version.bot)

    response = create_client(author).post("/upload/", {"name": "mine", "file": create_file("a")}, follow=True)

    assert ("already mine v1" in response.text, "Switch to" in response.text) == (True, False)
    assert get_playing(author) == version


@pytest.mark.parametrize("corrupt_file", [Path.unlink, lambda path: path.write_bytes(b"x")], ids=["lost", "truncated"])
def test_duplicate_in_another_format_restores_the_stored_file(author, run_pending_jobs, corrupt_file):
    version = upload_version(author, "mine", SimpleUploadedFile("bot.py", GREEDY.encode()))[0]
    corrupt_file(Path(version.upload.path))
    client, archive = create_client(author), create_archive({".hidden": "", "directory/bot.py": GREEDY})

    assert post_file(client, archive).json()["id"] == version.pk
    run_pending_jobs()

    assert client.get(f"/versions/{version.pk}/source/").getvalue() == archive.open().read()
    assert get_playing(author) == version


def test_version_stores_its_manifest(author):
    archive = create_archive({"main.py": GREEDY, "helper.py": "", "data.txt": "1"})

    manifest = upload_version(author, "mine", archive)[0].manifest

    assert (manifest["entry"], manifest["language"]) == ("main.py", "python")
    assert sorted(file["path"] for file in manifest["files"]) == ["data.txt", "helper.py", "main.py"]


def test_each_build_counts_in_the_quota_and_other_requests_do_not(author):
    SiteSettings.objects.update(uploads_per_hour=3)
    client = create_client(author)
    upload_ready(author, "ready")
    assert post_file(client, create_file("ready")).status_code == 200
    assert post_file(client, SimpleUploadedFile("bot.py", b"")).status_code == 400
    for _ in range(2):
        finish_trials(upload_content(author, "failed"))

    assert post_file(client, create_file("failed")).status_code == 429
    assert Version.objects.get(bot__owner=author, number=2).status == "failed"


@pytest.mark.parametrize("limit", ["uploads_per_hour", "bots_per_user", "storage_mb_per_user"])
def test_quota_is_checked_before_unpacking(author, monkeypatch, limit):
    SiteSettings.objects.update(**{limit: 0})
    monkeypatch.setattr(uploads, "read_upload", lambda *_: pytest.fail("The upload was unpacked."))

    with pytest.raises(QuotaExceededError):
        upload_content(author, "a")


def test_storage_quota_counts_the_stored_uploads_of_all_bots(author, settings):
    SiteSettings.objects.update(storage_mb_per_user=1)
    client = create_client(author)
    contents = [os.urandom(400_000) for _ in range(3)]

    def post_content(index, name):
        return post_file(client, create_archive({"bot.py": GREEDY, "table.bin": contents[index]}), name)

    assert [post_content(0, "one").status_code, post_content(1, "two").status_code] == [201, 201]
    response = post_content(2, "two")
    assert (response.status_code, "1 MB of storage" in response.json()["detail"]) == (429, True)
    assert post_content(1, "two").status_code == 200
    assert len(list((settings.MEDIA_ROOT / "uploads").iterdir())) == 2

    delete_bot(author, author.bots.get(name="one"))
    assert post_content(2, "two").status_code == 201


def test_only_an_existing_bot_can_have_the_name_of_a_house_bot(author):
    with pytest.raises(ServiceError, match="house bot"):
        upload_version(author, "Naga", create_file("a"))
    bot = upload_content(author, "a").bot
    with pytest.raises(ServiceError, match="house bot"):
        rename_bot(author, bot, "naga")

    Bot.objects.filter(pk=bot.pk).update(name="naga")
    version = upload_version(author, "naga", create_file("b"))[0]
    pass_trials(version)

    assert Bot.objects.get(pk=bot.pk).playing == version
