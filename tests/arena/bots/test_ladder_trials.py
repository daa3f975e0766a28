"""Trials and suspensions are per ladder."""

import pytest
from django.utils.html import escape

from maklum_arena.bots.services import management
from maklum_arena.bots.services.management import choose_version
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.ladders.services.matchmaking import enqueue_ladder_matches
from maklum_arena.matches.services.lifecycle import create_match, enqueue_match
from maklum_arena.models import AuditEvent, Job, Ladder, Match, SiteSettings, Suspension, Trial, Version, Worker
from maklum_arena.scheduler.loop import refit_changed_ladders, run_iteration
from maklum_engine.terms import Terms
from tests.arena.bots.helpers import (
    CRASHES_ON_MASTERS,
    create_file,
    get_ladder_slugs,
    get_playing,
    upload_content,
    upload_ready,
)
from tests.arena.factories import create_client, finish_trials, pass_trials
from tests.samples import CRASHING


def get_trial_rules(version):
    return [str(trial.ruleset) for trial in Trial.objects.filter(version=version)]


def test_version_plays_only_on_passed_rulesets_and_diagnosis_is_private(author, run_pending_jobs, client):
    version = upload_content(author, "a", CRASHES_ON_MASTERS)
    run_pending_jobs()
    run_iteration()

    assert {side.match.rules for side in version.sides.filter(match__kind="ladder")} == {"maklum"}
    author_client, path = create_client(author), f"/api/v1/versions/{version.pk}"
    response = author_client.get(path).json()
    assert (response["status"], response["playing"], response["diagnosis"]) == ("ready", True, None)
    maklum, masters = response["ladders"]
    assert (maklum["status"], masters["status"]) == ("playing", "failed")
    assert "IndexError" in masters["diagnosis"]
    assert Match.objects.get(pk=masters["trial"]).rules == "masters"
    assert escape(masters["diagnosis"]) in author_client.get(version.get_absolute_url()).text
    assert author_client.get(f"/api/v1/bots/{version.bot_id}").json()["ladders"] == response["ladders"]
    for public_path in (path, version.get_absolute_url(), "/api/v1/bots", version.bot.get_absolute_url()):
        assert "IndexError" not in client.get(public_path).text


def test_each_distinct_open_ruleset_gets_one_trial(author):
    Ladder.objects.create(slug="same", name="Same", rules="MAKLUM,race=1", clock="5+0")
    Ladder.objects.create(slug="closed", name="Closed", rules="sungka", is_open=False)

    assert get_trial_rules(upload_content(author, "a")) == ["maklum", "masters"]


def test_default_ruleset_is_used_without_an_open_ladder(author):
    Ladder.objects.update(is_open=False)
    version = upload_ready(author, "a")

    assert (get_trial_rules(version), get_playing(author)) == (["maklum"], version)
    assert not Job.objects.exists()


@pytest.mark.parametrize("is_reopened", [False, True])
def test_new_or_reopened_ladder_gets_trials_for_playing_versions(author, is_reopened):
    """The scheduler requests the trials independently of matchmaking, so this test has no worker."""
    if is_reopened:
        Ladder.objects.create(slug="sungka", name="Sungka", rules="sungka", is_open=False)
    older, playing = upload_ready(author, "older"), upload_ready(author, "playing")
    Ladder.objects.update_or_create(slug="sungka", defaults={"rules": "sungka", "is_open": True})

    refit_changed_ladders()

    assert (get_trial_rules(older), get_trial_rules(playing)[2:]) == (["maklum", "masters"], ["sungka"])
    assert (Version.objects.get(pk=playing.pk).status, get_ladder_slugs(playing)) == ("ready", ["maklum", "masters"])
    pass_trials(playing)
    assert playing.sides.filter(match__ladder__slug="sungka").count() == 1

    choose_version(author, older)
    assert get_trial_rules(older)[2:] == ["sungka"]


def test_ladder_that_closed_after_it_was_loaded_gets_no_match(site):
    workers = [Worker.objects.create(lane="slot", languages=["python"])]
    open_ladder, closed_ladder = Ladder.objects.all()
    Ladder.objects.filter(pk=closed_ladder.pk).update(is_open=False)

    for ladder in (open_ladder, closed_ladder):
        enqueue_ladder_matches(ladder, workers, 4)

    assert set(Match.objects.values_list("ladder", flat=True)) == {open_ladder.pk}


def test_suspension_affects_one_ladder_until_the_version_is_chosen_again(author, run_pending_jobs, client, monkeypatch):
    monkeypatch.setattr(management, "MAX_CONSECUTIVE_FORFEITS", 6)
    version = upload_content(author, "a", CRASHES_ON_MASTERS)
    pass_trials(version)
    run_pending_jobs()
    assert get_ladder_slugs(version) == ["maklum", "masters"]

    masters = Ladder.objects.get(slug="masters")
    terms = Terms(masters.ruleset, pairs=1)
    enqueue_match(create_match(Match.Kind.LADDER, version, get_house_version("greedy"), terms, ladder=masters))
    run_pending_jobs()

    author_client, notice = create_client(author), "mine is suspended from Masters"
    assert get_ladder_slugs(version) == ["maklum"]
    assert client.get(f"/api/v1/bots/{version.bot_id}").json()["benched"]
    assert notice in author_client.get("/").text
    assert notice not in client.get("/").text
    refit_changed_ladders()
    assert [rating.rank is None for rating in version.ratings.order_by("ladder")] == [False, True]

    author_client.post(f"/versions/{version.pk}/choose/")

    assert get_ladder_slugs(version) == ["maklum", "masters"]
    assert notice not in author_client.get("/").text


def test_api_reports_a_version_as_playing_until_it_is_suspended_from_every_ladder(author, client):
    version = upload_ready(author, "a")
    reports = []
    for ladder in Ladder.objects.all():
        Suspension.objects.create(version=version, ladder=ladder)
        paths = f"/api/v1/bots/{version.bot_id}", f"/api/v1/versions/{version.pk}"
        reports.append([client.get(path).json()["playing"] for path in paths])

    assert reports == [[version.pk, True], [None, False]]


def test_uploading_failed_content_again_runs_a_new_trial(author, run_pending_jobs):
    version = upload_content(author, "a")
    finish_trials(version)

    response = create_client(author).post("/api/v1/bots/mine/versions", {"file": create_file("a")})
    assert (response.status_code, response.json()["status"], response.json()["diagnosis"]) == (200, "pending", None)
    run_pending_jobs()

    assert get_playing(author) == version


def test_uploading_again_repeats_only_the_failed_ruleset(author):
    version = upload_content(author, "a")
    finish_trials(version, failing_rules=["masters"])

    assert upload_content(author, "a").status == "ready"
    assert (get_trial_rules(version), get_ladder_slugs(version)) == (["maklum", "masters", "masters"], ["maklum"])
    pass_trials(version)
    assert get_ladder_slugs(version) == ["maklum", "masters"]


@pytest.mark.parametrize("interface", ["admin", "page", "api"])
def test_staff_retry_a_version_outside_the_quota(author, staff, interface):
    version = upload_content(author, "a", CRASHING)
    finish_trials(version)
    SiteSettings.objects.update(uploads_per_hour=1)
    request = {
        "admin": ("/admin/arena/version/", {"action": "retry", "_selected_action": version.pk}),
        "page": (f"/versions/{version.pk}/retry/",),
        "api": (f"/api/v1/versions/{version.pk}/retry",),
    }[interface]

    create_client(staff).post(*request)
    pass_trials(version)

    assert get_playing(author) == version
    event = AuditEvent.objects.get(action="retry")
    assert (event.actor, event.changes) == (staff, {"status": {"old": "failed", "new": "pending"}})


def test_staff_retry_does_not_override_a_later_request(author, staff):
    failed = upload_content(author, "failed")
    finish_trials(failed)
    later = upload_ready(author, "later")
    staff_client = create_client(staff)

    staff_client.post(f"/api/v1/versions/{failed.pk}/retry")
    pass_trials(failed)

    assert get_playing(author) == later
    assert "already passed" in staff_client.post(f"/api/v1/versions/{later.pk}/retry").json()["detail"]
