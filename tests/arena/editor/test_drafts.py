"""Drafts: their origins, revisions, limits and destinations."""

import io
import zipfile
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.editor.files import build_upload
from maklum_arena.editor.services import drafts
from maklum_arena.models import Draft, StarterCode, Submission, Version, Worker
from maklum_platform.starter_kits import read_kit
from maklum_sandbox.intake import read_upload
from maklum_sandbox.languages import LANGUAGES
from tests.arena.editor.requests import create_draft, post_json, save_draft
from tests.arena.factories import create_client, create_user, pass_trials, upload_bot
from tests.samples import GREEDY


def submit_draft(client, draft, **fields):
    return post_json(client, f"drafts/{draft['id']}/submit", **fields)


def test_draft_of_each_kit_submits_as_that_kit(client):
    for language in LANGUAGES:
        draft = create_draft(client, language=language)
        version = Version.objects.get(pk=submit_draft(client, draft).json()["version"])

        assert (version.language, version.sha256, version.bot.course) == (language, read_kit(language).sha256, None)
        assert draft["entry"] in draft["files"]


def test_only_the_languages_that_the_site_runs_are_offered(client):
    Worker.objects.create(lane="slot", languages=["c"])

    assert client.get("/editor/").context["form"].fields["origin"].choices == [("Starter kits", [("language:c", "C")])]
    assert "languages: c." in post_json(client, "drafts", name="mine", language="python").json()["detail"]


def test_language_without_a_kit_starts_with_an_empty_file(client, monkeypatch):
    monkeypatch.setattr(drafts, "LANGUAGES", {"c": replace(LANGUAGES["c"], kit=None)})

    assert create_draft(client, language="c")["files"] == {"bot.c": ""}


def test_draft_starts_from_an_own_version_only(client, author):
    files = {"bot.py": GREEDY, "data/ตาราง.txt": "หนึ่ง\n"}
    version = upload_version(author, "mine", build_upload(files))[0]

    draft = create_draft(client, version=version.pk)

    assert draft["files"] == files
    archive = zipfile.ZipFile(io.BytesIO(client.get(f"/editor/drafts/{draft['id']}/download/").getvalue()))
    assert {name: archive.read(name).decode() for name in archive.namelist()} == files
    assert post_json(create_client(create_user("other")), "drafts", name="copy", version=version.pk).status_code == 404
    author.tokens.update(scope_limit=["write"])
    assert post_json(client, "drafts", name="copy", version=version.pk).status_code == 403


@pytest.mark.parametrize(
    ("content", "expected_text"), [(b"\xff\xfe", "weights.bin"), (b"0" * 300_000, "256 KB")], ids=["binary", "large"]
)
def test_version_that_the_editor_cannot_hold_is_rejected_whole(client, author, content, expected_text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("bot.py", GREEDY)
        archive.writestr("weights.bin", content)
    version = upload_version(author, "mine", SimpleUploadedFile("bot.zip", buffer.getvalue()))[0]

    assert expected_text in post_json(client, "drafts", name="mine", version=version.pk).json()["detail"]


def test_save_must_name_the_current_revision_unless_it_repeats_the_stored_files(client):
    draft = create_draft(client)

    responses = [save_draft(client, draft, {"bot.py": text}) for text in ("first", "first", "second")]

    assert [(response.status_code, response.json().get("revision")) for response in responses] == [
        (200, 2),
        (200, 2),
        (409, None),
    ]
    assert Draft.objects.get().files == {"bot.py": "first"}
    assert submit_draft(client, draft, revision=1).status_code == 409


def test_invalid_files_are_rejected_and_the_draft_is_unchanged(client):
    draft = create_draft(client)
    invalid_files = [
        {},
        {f"{number}.py": "" for number in range(51)},
        {"a.py": "ก" * 50_000, "b.py": "ก" * 50_000},
        {"a": "", "a/b.py": ""},
        *({"bot.py": text} for text in ("\0", "\ud800")),
        *({path: ""} for path in ("", "/a.py", "a//b.py", "../a.py", "a\\b.py", "a\0.py", "\ud800", "a" * 256)),
    ]

    for files in invalid_files:
        assert save_draft(client, draft, files).status_code in (400, 422), list(files)
    assert Draft.objects.get().files == draft["files"]
    body = {"revision": 1, "files": {"bot.py": "#" * 3_000_000}}
    response = client.put(f"/editor/drafts/{draft['id']}/files/", body, "application/json")
    assert (response.status_code, response.json()) == (413, {"detail": "The request is over the limit of 2.5 MB."})


def test_draft_count_is_limited_and_adds_no_queries(client, author, assignment):
    def count_queries():
        with CaptureQueriesContext(connection) as queries:
            for path in ("/editor/", "/api/v1/drafts", f"/editor/drafts/{draft['id']}/"):
                assert client.get(path).status_code == 200
        return len(queries)

    draft = create_draft(client, assignment=assignment.pk)
    count_queries()
    initial_query_count = count_queries()
    for _ in range(drafts.MAX_DRAFT_COUNT - 1):
        create_draft(client, assignment=assignment.pk)
    for name in "abc":
        pass_trials(upload_bot(author, name))

    assert count_queries() == initial_query_count
    assert post_json(client, "drafts", name="extra", language="python").status_code == 429


def test_assignment_link_starts_from_the_starter_code_then_resumes_and_submits_privately(client, assignment):
    upload = build_upload({"bot.py": f"# Your code here\n{GREEDY}"})
    manifest = read_upload(upload.open("rb"), upload.name).manifest.to_json()
    StarterCode.objects.create(
        assignment=assignment, filename=upload.name, content=upload.open().read(), manifest=manifest
    )
    url = f"/editor/?assignment={assignment.pk}"
    first_origin = client.get(url).context["form"].fields["origin"].choices[0][0]

    page = client.post(url, {"name": "homework", "origin": first_origin}, follow=True)

    draft = page.context["editor_data"]["draft"]
    assert draft["files"]["bot.py"].startswith("# Your code here")
    assert page.context["default_destination"] == f"assignment:{assignment.pk}"
    assert client.get(url).url == f"/editor/drafts/{draft['id']}/"
    submission = Submission.objects.get(pk=submit_draft(client, draft).json()["submission"])
    assert (submission.assignment, submission.version.bot.course) == (assignment, assignment.course)
    assert create_draft(client, version=submission.version_id)["course"] == assignment.course.slug


def test_course_member_must_choose_a_public_upload(client, assignment):
    draft = create_draft(client)

    assert client.get(f"/editor/drafts/{draft['id']}/").context["default_destination"] is None
    assert submit_draft(client, draft).status_code == 400
    assert submit_draft(client, draft, public=True, assignment=assignment.pk).status_code == 400
    versions = [
        Version.objects.get(pk=submit_draft(client, draft, **fields).json()["version"])
        for fields in ({"course": assignment.course.slug, "hold": True}, {"public": True}, {})
    ]
    assert [version.bot.course for version in versions] == [assignment.course, None, assignment.course]


def test_coursework_does_not_default_to_public_after_its_author_leaves_the_course(client, assignment):
    draft = create_draft(client, assignment=assignment.pk)
    assignment.course.memberships.all().delete()

    page = client.get(f"/editor/drafts/{draft['id']}/")

    assert page.context["default_destination"] is None
    assert assignment.name not in page.text
    assert submit_draft(client, draft).status_code == 404
    assignment.course.delete()
    assert submit_draft(client, draft).status_code == 400


def test_tab_of_the_previous_user_cannot_act_as_the_next_user(client, author):
    next_client = create_client(create_user("next"))
    body = {"name": "copy", "files": {"bot.py": "secret"}}

    response = next_client.post("/editor/drafts/", body, "application/json", headers={"X-Editor-User": str(author.pk)})

    assert (response.status_code, Draft.objects.count()) == (401, 0)
