"""Uploads through the service, the page and the API."""

import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from maklum_arena.bots.services.management import choose_version, retire_bot
from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.models import Bot, Entry, Job, SiteSettings, Version, Worker
from maklum_arena.tournaments.services.entries import enter_tournament
from maklum_arena.tournaments.services.transitions import advance_tournaments
from maklum_arena.worker.process import WorkerProcess
from maklum_sandbox.intake import MAX_UPLOAD_BYTES
from tests.arena.factories import create_client, create_source_file, create_user, upload_bot
from tests.arena.tournaments.factories import create_test_tournament
from tests.requirements import require_dependency
from tests.samples import CRASHING, GREEDY


def post_upload(client, name="mine", file=None, **fields):
    return client.post(f"/api/v1/bots/{name}/versions", {"file": file or create_source_file(), **fields})


def test_upload_passes_its_trial_and_plays_on_both_ladders(author, run_pending_jobs):
    client = create_client(author)
    response = post_upload(client)
    assert (response.status_code, response.json()["status"]) == (201, "pending")

    run_pending_jobs()

    version = client.get(f"/api/v1/versions/{response.json()['id']}").json()
    assert (version["status"], version["playing"], version["diagnosis"]) == ("ready", True, None)
    matches = client.get("/api/v1/matches", {"version": version["id"]}).json()["items"]
    assert sorted((match["rules"], match["status"]) for match in matches) == [
        ("maklum", "finished"),
        ("masters", "finished"),
    ]


def test_failed_version_has_a_diagnosis_and_does_not_replace_the_playing_version(author, run_pending_jobs):
    valid_version = upload_bot(author)
    run_pending_jobs()
    crashing_version = upload_bot(author, code=CRASHING)
    run_pending_jobs()

    assert Bot.objects.get(owner=author).playing == valid_version
    payload = create_client(author).get(f"/api/v1/versions/{crashing_version.pk}").json()
    assert payload["status"] == "failed"
    assert "Request: choose south 7 7 7" in payload["diagnosis"]
    assert "RuntimeError: private traceback" in payload["diagnosis"]


def test_compile_error_diagnosis_contains_the_compiler_output(author, run_pending_jobs, worker_process):
    require_dependency("c" in worker_process.worker.languages, "gcc")
    version, _ = upload_version(author, "mine", SimpleUploadedFile("bot.c", b"int main() { return nonsense; }"))
    run_pending_jobs()

    version.refresh_from_db()
    assert version.status == "failed"
    assert "nonsense" in version.diagnosis


def test_same_content_in_another_format_is_the_same_version(author, settings):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("directory/bot.py", GREEDY.replace("\n", "\r\n"))
        archive.writestr("__MACOSX/._bot.py", "ignored")
    client = create_client(author)

    first = post_upload(client, file=SimpleUploadedFile("My Bot.PY", GREEDY.encode()))
    duplicate = post_upload(client, "MINE", SimpleUploadedFile("bot.zip", buffer.getvalue()))

    assert (first.status_code, duplicate.status_code) == (201, 200)
    assert duplicate.json()["id"] == first.json()["id"]
    assert len(list((settings.MEDIA_ROOT / "uploads").iterdir())) == 1


def test_late_trial_result_does_not_replace_a_newer_version(author, run_pending_jobs):
    older, newer = upload_bot(author), upload_bot(author)
    Job.objects.filter(version=older).update(queue_position=99)
    run_pending_jobs()

    assert Bot.objects.get(owner=author).playing == newer


def test_owner_can_choose_a_held_version_roll_back_and_retire(author, run_pending_jobs):
    first = upload_bot(author)
    run_pending_jobs()
    held = upload_bot(author, hold=True)
    run_pending_jobs()
    bot = Bot.objects.filter(owner=author)
    assert bot.get().playing == first

    for version in (held, first):
        choose_version(author, Version.objects.get(pk=version.pk))
        assert bot.get().playing == version
    retire_bot(author, bot.get())
    assert bot.get().playing is None


@pytest.mark.parametrize(
    ("filename", "content", "cause"),
    [("bot.py", b"", "empty"), ("bot.zip", b"Rar!\x1a\x07\x00" + bytes(50), "RAR"), ("bot.py.txt", b"1", "bot.py.txt")],
)
def test_invalid_file_is_rejected_by_page_and_api_with_its_cause(author, filename, content, cause):
    client = create_client(author)

    api_response = post_upload(client, file=SimpleUploadedFile(filename, content))
    page_response = client.post("/upload/", {"name": "mine", "file": SimpleUploadedFile(filename, content)})

    assert api_response.status_code == 400
    assert cause in api_response.json()["detail"]
    assert cause in page_response.context["form"].non_field_errors()[0]
    assert not author.bots.exists()


def test_oversized_upload_is_rejected_before_it_is_read(author):
    response = create_client(author).post("/api/v1/bots/mine/versions", CONTENT_LENGTH=str(2 * MAX_UPLOAD_BYTES))

    assert response.status_code == 413
    assert "20 MB" in response.json()["detail"]


def test_exceeded_quota_returns_429_and_stores_no_file(author, settings):
    SiteSettings.objects.update(uploads_per_hour=3, bots_per_user=2)
    client = create_client(author)

    statuses = [post_upload(client, name).status_code for name in ("one", "two", "three", "one", "one")]

    assert statuses == [201, 201, 429, 201, 429]
    assert client.post("/upload/", {"name": "one", "file": create_source_file()}).status_code == 429
    assert len(list((settings.MEDIA_ROOT / "uploads").iterdir())) == 3


def test_bot_names_are_unique_only_per_owner(author):
    assert upload_bot(author).bot != upload_bot(create_user("other")).bot


@pytest.mark.parametrize("name", ["a%0Ab%07", "%20", "x" * 41, "..."])
def test_invalid_bot_name_is_rejected(author, name):
    assert post_upload(create_client(author), name).status_code == 400


def test_names_are_escaped_in_pages_and_headers(author, run_pending_jobs):
    html_name = '<script>alert("\'")<b>'
    version, _ = upload_version(author, html_name, create_source_file(filename='"><img src=x>; บอท.py'))
    run_pending_jobs()
    client = create_client(author)
    match = version.sides.last().match

    for target in (version, version.bot, author, match):
        html = client.get(target.get_absolute_url()).text
        assert "&lt;script&gt;alert" in html
        assert "<script>alert" not in html
        assert "<img src=x>" not in html
    disposition = client.get(f"/versions/{version.pk}/source/")["Content-Disposition"]
    assert disposition.startswith("attachment; filename*=utf-8''%22%3E%3Cimg")


def test_unsupported_language_is_rejected_and_not_listed(author):
    Worker.objects.create(name="one", lane="slot", languages=["python"])
    client = create_client(author)

    response = post_upload(client, file=SimpleUploadedFile("bot.rs", b"fn main() {}"))

    assert response.json()["detail"] == "This site cannot run Rust. It runs: Python."
    assert [language.name for language in client.get("/write/").context["languages"]] == ["python"]


def test_upload_without_a_sandbox_stays_pending_and_page_shows_the_setup_hint(author, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", "unix:///nonexistent/docker.sock")
    worker_process = WorkerProcess(Worker.Lane.SLOT, "docker")
    version = upload_bot(author)

    assert not worker_process.run_next_job()
    response = create_client(author).get(version.get_absolute_url())
    assert response.context["version"].status == "pending"
    assert "no working sandbox" in response.text
    assert "Docker" in response.text
    worker_process.close()


def test_worker_rejects_the_sandbox_name_none(site):
    with pytest.raises(ValueError, match="never runs uploads outside a sandbox"):
        WorkerProcess(Worker.Lane.SLOT, "none")


def test_duplicate_upload_becomes_the_latest_request_for_ladders_and_entries(author, run_pending_jobs):
    def upload_labelled_file(label):
        return upload_version(author, "mine", SimpleUploadedFile("bot.py", f"{GREEDY}# {label}".encode()))[0]

    first = upload_labelled_file("first")
    run_pending_jobs()
    entry = enter_tournament(author, create_test_tournament(create_user("admin", admin=True)), first.bot)
    second = upload_labelled_file("second")
    run_pending_jobs()
    advance_tournaments()
    assert Entry.objects.get(pk=entry.pk).version == second

    upload_labelled_file("pending")
    upload_labelled_file("first")
    run_pending_jobs()
    advance_tournaments()

    assert Entry.objects.get(pk=entry.pk).version == Bot.objects.get(owner=author).playing == first
