import io
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from maklum_arena.assignments.services.grades import regrade_assignment
from maklum_arena.models import Course, SimilarityReport, StarterCode, SubmissionDigest, Version
from maklum_arena.similarity import services
from maklum_arena.similarity.services import purge_similarity_data, refresh_reports
from maklum_platform.starter_kits import read_kit
from maklum_sandbox.intake import read_upload
from maklum_sandbox.similarity import read_code
from tests.arena.assignments.factories import create_assignment, create_submission, finish_grading
from tests.arena.course_factories import add_member, create_course
from tests.arena.factories import create_user
from tests.sandbox.similarity.solutions import disguise_solution, generate_code, get_solutions

PYTHON_SEARCH = """from maklum_engine import Position, run

def get_value(position, seat, depth):
    if position.over or depth == 0:
        return EVALUATION
    values = [get_value(position.play(pit), seat, depth - 1) for pit in position.legal_pits()]
    return max(values) if position.seat == seat else min(values)

def choose(position):
    return max(position.legal_pits(), key=lambda pit: get_value(position.play(pit), position.seat, 1))

run(choose)
"""
JAVASCRIPT_EVALUATION = """function evaluatePosition(position) {
  const replies = position.player < 0 || position.player > 1 ? [] : legalPits(position);
  if (replies.length === 0) return lead(position);
  return Math[position.player === ME ? "max" : "min"](...replies.map((pit) => lead(play(rules, position, pit))));
}
function evaluateGreedily("""


@pytest.fixture
def submit(assignment, add_student):
    def submit(name, code, strategy="greedy", **fields):
        return finish_grading(create_submission(assignment, add_student(name, **fields), code), strategy=strategy)

    return submit


@pytest.fixture
def get_report(assignment, staff_client):
    def get_report(assignment=assignment):
        refresh_reports()
        return staff_client.get(f"/api/v1/assignments/{assignment.pk}/similarity").json()

    return get_report


def list_pairs(report):
    return [
        tuple(" ".join(student["student_id"] for student in side["students"]) for side in item["submissions"])
        for item in report["items"]
    ]


def test_disguised_copy_is_shown_side_by_side(submit, get_report, staff_client, assignment):
    original, independent = get_solutions("python")
    submit("ann", disguise_solution(original, "python", ()) + "# <script>\nx = 1")
    submit("bob", independent)
    submit("cat", disguise_solution(original, "python", ("rename", "reformat", "reorder", "dead_code")))

    report = get_report()

    assert (report["status"], report["submission_count"]) == ("ready", 3)
    assert list_pairs(report) == [("id-ann", "id-cat")]
    text = staff_client.get(report["items"][0]["url"]).text
    assert "in sorted(state.legal_pits()" in text
    assert "in sorted(my_etats.legal_pits()" in text
    assert "# <script>" not in text
    regions = staff_client.get(f"/api/v1/assignments/{assignment.pk}/similarity/{report['items'][0]['id']}").json()
    assert [span["file"] for span in regions["regions"][0]] == ["bot.py", "bot.py"]


def test_teammates_and_superseded_submissions_are_no_pair(assignment, add_student, submit, get_report):
    ann = add_student("ann", team="Tigers")
    submit("bob", generate_code(0), team="Tigers")
    ann.team = None
    ann.save()
    finish_grading(create_submission(assignment, ann, generate_code(0)))
    copy = submit("cat", generate_code(0))
    assert sorted(list_pairs(get_report())) == [("id-ann", "id-cat"), ("id-ann id-bob", "id-cat")]

    finish_grading(create_submission(assignment, copy.submitter, generate_code(1)))

    assert get_report()["items"] == []
    assert SubmissionDigest.objects.count() == 3


def test_unchanged_kits_and_starters_flag_nobody_and_identical_work_scores_one(course, add_student, get_report):
    assignment = create_assignment(course, checks=[("greedy", 0.5, 1)], pairs=8)
    starter, kit = generate_code("starter", 80), read_code(read_kit("python")).files["bot.py"]
    manifest = read_upload(io.BytesIO(starter.encode()), "bot.py").manifest.to_json()
    StarterCode.objects.create(assignment=assignment, filename="bot.py", content=starter.encode(), manifest=manifest)
    work = starter + generate_code(0, 5)
    for index, code in enumerate([kit, kit, starter, starter, work, work, starter + generate_code(1)]):
        submission = create_submission(assignment, add_student(f"student{index}"), code)
        finish_grading(submission, strategy="random" if code == starter else "greedy")

    report = get_report(assignment)

    assert list_pairs(report) == [("id-student4", "id-student5")]
    assert report["items"][0]["score"] == 1


def test_choice_agreement_finds_a_rewrite_in_another_language(course, add_student, get_report, run_pending_jobs):
    assignment = create_assignment(course, checks=[("greedy", 0.5, 1)], pairs=8, seed=7)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, text in read_code(read_kit("javascript")).files.items():
            archive.writestr(path, text.replace("function evaluatePosition(", JAVASCRIPT_EVALUATION))
    create_submission(assignment, add_student("rewrite"), file=SimpleUploadedFile("bot.zip", buffer.getvalue()))
    for name, evaluation in {
        "original": "position.lead(seat)",
        "hoarder": "2 * position.lead(seat) + sum(position.pits(seat))",
        "raider": "position.store(seat) + 6 * position.pits(seat).count(0)",
    }.items():
        create_submission(assignment, add_student(name), PYTHON_SEARCH.replace("EVALUATION", evaluation))
    run_pending_jobs()

    report = get_report(assignment)

    items = dict(zip(list_pairs(report), report["items"], strict=True))
    item = items.pop(("id-rewrite", "id-original"))
    assert (item["rank"], item["score"]) == (1, None)
    assert item["agreement"] == 1
    assert item["positions"] > 50
    assert not any("id-rewrite" in key for key in items)
    assert [other["agreement"] for other in items.values() if (other["agreement"] or 0) > 0.9] == []


def test_earlier_term_is_shown_only_to_its_staff_and_survives_a_purge(
    course, instructor, submit, get_report, staff_client
):
    oldest_term = create_course("Oldest Term")
    Course.objects.filter(pk=course.pk).update(previous_term=create_course("Last Term", previous_term=oldest_term))
    submit("ann", generate_code(0))
    assert get_report()["items"] == []
    old_assignment = create_assignment(oldest_term)
    for name in "senior", "partner":
        senior = add_member(oldest_term, create_user(name), student_id=f"id-{name}", name="Senior Student")
        finish_grading(create_submission(old_assignment, senior, generate_code(0).replace("total", "old_variable")))

    def read_responses():
        refresh_reports()
        report = get_report()
        assert [item["score"] for item in report["items"]] == [1, 1]
        url = report["items"][0]["url"]
        api_path = f"/api/v1/assignments/{course.assignments.get().pk}/similarity/{report['items'][0]['id']}"
        texts = [staff_client.get(path).text for path in (url, url.rsplit("/", 3)[0] + "/", api_path)]
        assert "total = " in texts[0]
        return str([report, *texts])

    secrets = "old_variable", "id-senior", "Senior Student", "Oldest Term"
    text = read_responses()
    assert not any(secret in text for secret in secrets)
    add_member(oldest_term, instructor, role="assistant")
    text = read_responses()
    assert all(secret in text for secret in secrets)

    Course.objects.filter(pk=oldest_term.pk).update(purged_at=timezone.now())
    purge_similarity_data(oldest_term)

    text = read_responses()
    assert not any(secret in text for secret in secrets)
    retained = old_assignment.digests.values_list("submission", "files", "locations", "choices", "match_ids")
    assert list(retained) == [(None, b"", b"", b"", [])] * 2
    assert not old_assignment.similar_pairs.exists()


def test_requests_compute_nothing_and_refreshes_read_each_source_once(
    assignment, instructor, submit, get_report, staff_client, monkeypatch
):
    url = f"/assignments/{assignment.pk}/similarity"
    submit("ann", generate_code(0))
    assert "Waiting for" in staff_client.get(f"{url}/").text
    assert not SubmissionDigest.objects.exists()
    assert get_report()["status"] == "ready"
    submit("bob", generate_code(0))
    assert staff_client.get(f"/api/v1{url}").json()["status"] == "pending"
    texts, fill_code = [], services.fill_code
    monkeypatch.setattr(
        services,
        "fill_code",
        lambda *arguments: (texts.append(staff_client.get(f"{url}/").text), fill_code(*arguments)),
    )

    assert len(get_report()["items"]) == 1

    (text,) = texts
    assert "<progress" in text
    regrade_assignment(instructor, assignment)
    report = get_report()
    assert (report["status"], len(report["items"])) == ("pending", 1)


def test_missing_and_erased_sources_are_listed_and_not_shown(submit, get_report, staff_client):
    first, _second = submit("ann", generate_code(0).replace("total", "erased_name")), submit("bob", generate_code(0))
    url = get_report()["items"][0]["url"]

    Version.objects.filter(pk=first.version_id).update(upload="")
    assert "erased_name" not in staff_client.get(url).text
    SimilarityReport.objects.update(revision="")

    assert get_report()["skipped_submissions"] == [first.pk]
    assert SubmissionDigest.objects.get(submission=first).files == b""


def test_failed_refresh_blocks_no_other_assignment_and_is_retried(course, assignment, submit, get_report, caplog):
    submit("ann", generate_code(0))
    starter = StarterCode.objects.create(assignment=assignment, content=b"", manifest={})
    other = create_assignment(course, deadline=timezone.now())

    assert get_report()["status"] == "pending"
    assert get_report(other)["computed_at"]
    assert caplog.text.count("Copy detection failed") == 1

    starter.delete()
    SimilarityReport.objects.filter(pk=assignment.pk).update(started_at=timezone.now() - timedelta(minutes=2))
    assert get_report()["status"] == "ready"


def test_query_counts_do_not_grow_with_the_pairs(assignment, submit, staff_client):
    def count_queries():
        refresh_reports()
        staff_client.get("/api/v1/me")
        with CaptureQueriesContext(connection) as queries:
            staff_client.get(f"/assignments/{assignment.pk}/similarity/")
            staff_client.get(f"/api/v1/assignments/{assignment.pk}/similarity")
        return len(queries)

    for name in "ann", "bob":
        submit(name, generate_code(0))
    expected_count = count_queries()
    for name in "cat", "dan":
        submit(name, generate_code(0))
    assert count_queries() == expected_count
