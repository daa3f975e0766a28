"""Runs: their results, opponents, limits and lifetime."""

from datetime import timedelta

import pytest
from django.utils import timezone

from maklum_arena.accounts.services.management import delete_account
from maklum_arena.bots.services.management import delete_bot
from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.editor.results import RunResult
from maklum_arena.editor.services import runs
from maklum_arena.models import Bot, Draft, Job, Match, Run, Version, Worker
from maklum_arena.scheduler.cleanup import delete_expired_data
from maklum_engine.messages import Message
from tests.arena.course_factories import create_course, get_instructor
from tests.arena.editor.requests import create_draft, get_run, post_run
from tests.arena.factories import create_client, create_source_file, create_user, pass_trials, upload_bot
from tests.samples import CRASHING, GREEDY, VERBOSE


def test_run_plays_one_pair_and_leaves_no_bot_version_match_or_code(finish_run, settings):
    row_counts = [model.objects.count() for model in (Bot, Version, Match)]

    run = finish_run(VERBOSE)

    assert [(game["south"], game["ending"]) for game in run["games"]] == [(0, "finished"), (1, "finished")]
    assert all(
        "private log" in game["logs"]["0"] and game["comments"]["0"] == "private comment" for game in run["games"]
    )
    assert run["diagnosis"] is None
    assert [model.objects.count() for model in (Bot, Version, Match)] == row_counts
    assert Run.objects.get().files == {}
    assert not list(settings.DATA_DIRECTORY.glob("unpacked/*/temporary-*"))


def test_seed_repeats_a_drawn_start_and_a_random_opponent(finish_run):
    first = finish_run(opponent="house:random", starts="drawn")
    second = finish_run(opponent="house:random", starts="drawn", seed=first["seed"])

    assert first["games"][0]["start"] != [7] * 7
    assert [game["choices"] for game in first["games"]] == [game["choices"] for game in second["games"]]


def test_error_marks_its_line_under_the_editors_file_name(finish_run):
    cases = [
        ({"mine.py": CRASHING}, ("mine.py", 5), "private traceback"),
        ({"bot.py": "import helper\n", "helper.py": "\n\ndef f(:\n"}, ("helper.py", 3), "SyntaxError"),
        ({"bot.py": "\nraise ValueError('long\\n' + '.' * 3000)\n"}, ("bot.py", 2), "long"),
        ({"a/bot.c": '#include "b.h"\nint main() {}\n', "a/b.h": "\nint x = missing;\n"}, ("a/b.h", 2), "missing"),
    ]
    for files, expected_location, expected_text in cases:
        run = finish_run(files=files)

        [marker] = run["markers"]  # The callers in a traceback are not marked.
        assert (marker["path"], marker["line"]) == expected_location
        assert expected_text in marker["message"]
        assert expected_text in run["diagnosis"]


def test_every_compile_error_is_marked(finish_run):
    run = finish_run(files={"bot.c": "int a = first;\nint b = second;\nint main() {}\n"})

    assert [marker["line"] for marker in run["markers"]] == [1, 2]


def test_run_contains_no_log_or_diagnosis_of_its_opponent(finish_run, client):
    opponent = upload_bot(create_user("rival"), code=f"print('private log')\n{CRASHING}")
    pass_trials(opponent)

    run = finish_run(opponent=opponent.pk)

    assert [game["ending"] for game in run["games"]] == ["crash", "crash"]
    assert run["diagnosis"] is None
    page_response = client.get(f"/editor/runs/{run['id']}/")
    assert "(rival)" in page_response.text
    assert "private" not in f"{run} {page_response.text} {RunResult.from_blob(Run.objects.get().result)}"


def test_opponent_must_be_a_version_that_the_user_may_challenge(client, author, assignment):
    def upload_ready_version(user, name, course=None, *, hold=False):
        version = upload_version(user, name, create_source_file(), course, hold=hold)[0]
        pass_trials(version)
        return version

    rival, other_course = create_user("rival"), create_course("Other")
    expected_statuses = {
        upload_ready_version(author, "own-held", hold=True): 201,
        upload_ready_version(rival, "public"): 201,
        upload_ready_version(rival, "held", hold=True): 400,
        upload_bot(rival, "pending"): 400,
        upload_ready_version(get_instructor(assignment.course), "private-opponent", assignment.course): 404,
        upload_ready_version(get_instructor(other_course), "foreign", other_course): 404,
    }

    assert {
        version: post_run(client, opponent=version.pk).status_code for version in expected_statuses
    } == expected_statuses
    draft = create_draft(client, assignment=assignment.pk)
    menu = client.get(f"/editor/drafts/{draft['id']}/").context["opponent_groups"]
    assert [option["label"] for _title, options in menu[1:] for option in options] == ["own-held v1 (author)"]
    assert [item["label"] for item in client.get("/editor/opponents/?name=").json()["items"]] == ["public v1 (rival)"]


def test_run_takes_the_rules_of_an_assignment_but_not_its_starts(finish_run, assignment):
    run = finish_run(assignment=assignment.pk, starts="drawn")

    assert (run["rules"], run["clock"]) == ("sungka", "2+0.05")
    assert run["seed"] not in (assignment.seed, assignment.practice_seed)
    assert post_run(create_client(create_user("outsider")), assignment=assignment.pk).status_code == 404


@pytest.mark.parametrize(
    ("fields", "expected_text"),
    [
        ({"opponent": "house:nobody"}, "house:greedy"),
        ({"opponent": "\0"}, "house:greedy"),
        ({"opponent": None}, "opponent and position"),
        ({"filename": None}, "filename and source"),
        ({"filename": "../bot.py"}, "is invalid"),
        ({"filename": "notes.txt"}, "notes.txt"),
        ({"source": ""}, "empty"),
        ({"source": "x = '\0'"}, "UTF-8"),
        ({"source": "#" * (256 * 1024 + 1)}, "256 KB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_invalid_run_is_rejected_with_its_cause(client, fields, expected_text):
    response = post_run(client, **fields)

    assert response.status_code == 400
    assert expected_text in response.json()["detail"]
    assert not Run.objects.exists()


def test_quota_of_20_runs_a_minute_is_per_user_and_survives_deletion(client):
    for _ in range(20):
        assert client.delete(f"/api/v1/runs/{post_run(client).json()['id']}").status_code == 204

    response = post_run(client)
    assert (response.status_code, "20 runs a minute" in response.json()["detail"]) == (429, True)
    assert not Job.objects.exists()
    assert post_run(create_client(create_user("other"))).status_code == 201


def test_unfinished_and_stored_runs_are_bounded(client, finish_run, run_pending_jobs, monkeypatch):
    monkeypatch.setattr(runs, "MAX_PENDING_RUNS", 2)
    monkeypatch.setattr(runs, "MAX_STORED_RUNS", 1)

    assert [post_run(client).status_code for _ in range(3)] == [201, 201, 429]
    assert Run.objects.count() == 2
    run_pending_jobs()
    assert [finish_run()["id"]] == [run.pk for run in Run.objects.all()]


def test_run_expires_after_a_day(client):
    old_id, new_id = (post_run(client).json()["id"] for _ in range(2))
    Run.objects.filter(pk=old_id).update(created_at=timezone.now() - timedelta(hours=25))

    assert client.get(f"/api/v1/runs/{old_id}").status_code == 404
    delete_expired_data()
    assert list(Run.objects.values_list("pk", "job__run")) == [(new_id, new_id)]


def test_site_staff_cannot_read_drafts_or_runs(client):
    paths = f"runs/{post_run(client).json()['id']}", f"drafts/{create_draft(client)['id']}"
    staff_client = create_client(create_user("admin", admin=True))

    assert [staff_client.get(f"/api/v1/{path}").status_code for path in paths] == [404, 404]


def test_deleting_the_account_erases_its_drafts_and_runs(client, author):
    post_run(client)
    create_draft(client)

    delete_account(author)

    assert [model.objects.count() for model in (Draft, Run, Job)] == [0, 0, 0]


def test_run_against_a_bot_that_is_deleted_meanwhile_says_so(client, run_pending_jobs):
    opponent = upload_bot(create_user("rival"), code=GREEDY)
    pass_trials(opponent)
    response = post_run(client, opponent=opponent.pk)

    delete_bot(opponent.bot.owner, opponent.bot)
    run_pending_jobs()

    assert "can no longer play" in get_run(client, response)["diagnosis"]


def test_site_without_sandbox_or_worker_says_so(client):
    assert "No worker" in post_run(client).json()["delay"]

    Worker.objects.create(lane="quick", setup_hint=Message("Install bubblewrap.").to_json())

    response = post_run(client)
    assert (response.status_code, "no working sandbox" in response.json()["detail"]) == (400, True)
    for path in ("/editor/", f"/editor/drafts/{create_draft(client)['id']}/"):
        assert "Install bubblewrap." in client.get(path).text
