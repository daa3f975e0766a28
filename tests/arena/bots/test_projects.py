"""Projects and added languages on the site."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.models import Ladder, Version
from tests.arena.factories import create_client, create_user
from tests.samples import GREEDY
from tests.sandbox.intake.test_uploads import create_zip
from tests.sandbox.test_language_files import OPERATOR_DIRECTORY

PROJECT = {"tiger.py": GREEDY, "tests/check.py": "pass", "secret-env/pyvenv.cfg": "", "<b>book.txt": ""}


def upload_project(author, files):
    return upload_version(author, "mine", SimpleUploadedFile("bot.zip", create_zip(files)))[0]


@pytest.fixture
def added_language(monkeypatch):
    monkeypatch.setenv("MAKLUM_LANGUAGES", str(OPERATOR_DIRECTORY))


def test_added_language_passes_its_trial_and_keeps_its_pages_once_removed(
    added_language, author, run_pending_jobs, monkeypatch
):
    client = create_client(author)
    kit = SimpleUploadedFile("kit.zip", client.get("/kits/perl.zip").getvalue())
    version_id = client.post("/api/v1/bots/mine/versions", {"file": kit}).json()["id"]
    run_pending_jobs()
    version = Version.objects.get(pk=version_id)
    assert (version.status, version.language_title) == ("ready", "Perl")

    monkeypatch.delenv("MAKLUM_LANGUAGES")
    pages = [version, version.bot, version.trials.first().match, Ladder.objects.first()]
    for url in [*(page.get_absolute_url() for page in pages), f"/api/v1/versions/{version_id}", "/queue/"]:
        assert client.get(url, follow=True).status_code == 200, url
    assert "<dd>perl</dd>" in client.get(version.get_absolute_url()).text


def test_version_page_lists_files_to_the_owner_only(author):
    url = upload_project(author, PROJECT).get_absolute_url()
    text = create_client(author).get(url).text
    for expected in (
        "<code>tiger.py</code>",
        "&lt;b&gt;book.txt",
        "test, not compiled",
        "Virtual environment",
        "secret-env/",
    ):
        assert expected in text
    other_text = create_client(create_user("other")).get(url).text
    assert "tiger.py" not in other_text
    assert "secret-env" not in other_text


def test_api_lists_files(author):
    assert create_client(author).get(f"/api/v1/versions/{upload_project(author, PROJECT).pk}/files").json() == {
        "entry": "tiger.py",
        "used": [
            {"path": "<b>book.txt", "is_test": False},
            {"path": "tests/check.py", "is_test": True},
            {"path": "tiger.py", "is_test": False},
        ],
        "excluded": [{"path": "secret-env/", "reason": "environment", "file_count": 1}],
    }


def test_version_page_shows_a_manifest_without_exclusions(author):
    version = upload_project(author, PROJECT)
    del version.manifest["exclusions"], version.manifest["tests"]
    version.save()
    assert "were not recorded" in create_client(author).get(version.get_absolute_url()).text


def test_failed_version_with_an_earlier_releases_recipe_says_how_to_get_a_new_one(author, run_pending_jobs):
    version = upload_project(author, {"bot.py": "import torch"})
    run_pending_jobs()
    client = create_client(author)
    assert "add a comment" not in client.get(version.get_absolute_url()).text

    del version.manifest["exclusions"], version.manifest["tests"]
    version.save(update_fields=["manifest"])
    assert "add a comment" in client.get(version.get_absolute_url()).text

    file = SimpleUploadedFile("bot.py", b"import torch")
    text = client.post(reverse("upload"), {"name": "mine", "file": file}, follow=True).text
    assert "add a comment" in text.partition('id="duplicate"')[2].partition("</section>")[0]


def test_diagnosis_is_shown_in_the_readers_language(author, run_pending_jobs):
    url = upload_project(author, {"bot.py": "import torch"}).get_absolute_url()
    run_pending_jobs()
    client = create_client(author)
    assert "The library torch is missing" in client.get(url).text
    assert "ไม่พบไลบรารี torch" in client.get(url, headers={"Accept-Language": "th"}).text
