"""The order of trial jobs, and the position that each author sees."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from maklum_arena.bots.services import trial_order
from maklum_arena.bots.services.trial_order import MAX_HANDICAP_SECONDS, record_trial_cost
from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.common.query_traces import trace_queries
from maklum_arena.events.topics import collect_topic
from maklum_arena.jobs import positions
from maklum_arena.jobs.services import claim_job
from maklum_arena.models import Job, TrialCost, Worker
from maklum_arena.scheduler.loop import refit_changed_ladders
from tests.arena.factories import create_client, create_source_file, create_user, pass_trials, upload_bot
from tests.arena.jobs.test_queue import claim_all_jobs


@pytest.fixture
def worker(site):
    return Worker.objects.create(name="worker", lane="slot", languages=["python", "javascript"])


def upload_javascript_bot(user):
    return upload_version(user, "script", create_source_file(filename="bot.js"))[0]


def claim_all_versions(worker):
    return [job.version for job in claim_all_jobs(worker)]


def get_api_position(user, version):
    return create_client(user).get(f"/api/v1/versions/{version.pk}").json()["queue_position"]


@pytest.mark.parametrize("slow_language", ["python", "javascript"])
def test_language_with_the_lower_measured_cost_is_first(worker, slow_language):
    for language in worker.languages:
        record_trial_cost(language, 1.5 if language == slow_language else 0.1)
    upload_bot(create_user("first"))
    upload_javascript_bot(create_user("second"))

    assert claim_all_versions(worker)[-1].language == slow_language


def test_slowest_language_is_not_overtaken_after_the_max_handicap(worker, monkeypatch):
    TrialCost.objects.create(language="javascript", seconds=10_000)
    slow_version = upload_javascript_bot(create_user("slow"))
    early_version = upload_bot(create_user("early"))
    later_time = timezone.now() + timedelta(seconds=MAX_HANDICAP_SECONDS)
    monkeypatch.setattr(trial_order, "get_database_time", lambda: later_time)
    late_version = upload_bot(create_user("late"))

    assert claim_all_versions(worker) == [early_version, slow_version, late_version]


def test_many_short_jobs_of_one_user_overtake_a_long_one_only_up_to_its_cost(worker):
    TrialCost.objects.bulk_create([TrialCost("python", 1), TrialCost("javascript", 2.9)])
    slow_version = upload_javascript_bot(create_user("slow"))
    busy_user = create_user("busy")
    for _ in range(5):
        upload_bot(busy_user)

    assert claim_all_versions(worker).index(slow_version) == 2


def test_cost_follows_a_lasting_change_but_not_one_outlier(site):
    record_trial_cost("operators", 1)
    record_trial_cost("operators", 600)
    assert TrialCost.objects.get().seconds == pytest.approx(1.2)
    for _ in range(60):
        record_trial_cost("operators", 20)
    assert TrialCost.objects.get().seconds == pytest.approx(20, rel=0.05)


def test_worker_records_the_cost_of_a_trial(run_pending_jobs):
    version = upload_bot(create_user(), hold=True)
    run_pending_jobs()

    cost = TrialCost.objects.get()
    trial_seconds = sum(version.trials.values_list("match__duration_seconds", flat=True))
    assert cost.language == "python"
    assert cost.seconds >= min(trial_seconds, 1.5) > 0


def test_positions_in_the_api_and_on_the_page_are_the_claim_order(worker):
    TrialCost.objects.create(language="javascript", seconds=4)
    users = [create_user(f"author{index}") for index in range(3)]
    versions = [upload_javascript_bot(users[0]), upload_bot(users[1]), upload_bot(users[1]), upload_bot(users[2])]
    api_positions = {version: get_api_position(version.bot.owner, version) for version in versions}
    for version, position in api_positions.items():
        page = create_client(version.bot.owner).get(version.get_absolute_url()).text
        assert re.search(rf"Position in the queue: <strong[^>]*>{position}<", page)
    shared_job_ids = create_client(users[0]).get("/queue/trials/").json()["jobs"]

    jobs = claim_all_jobs(worker)

    assert [api_positions[job.version] for job in jobs] == [1, 2, 3, 4]
    assert [job.pk for job in jobs] == shared_job_ids


def test_position_omits_running_delayed_and_unsupported_jobs(worker):
    user = create_user()
    running_version, delayed_version = upload_bot(user), upload_bot(user)
    unsupported_version = upload_bot(user)
    Job.objects.filter(version=unsupported_version).update(languages="c")
    waiting_version = upload_bot(user)
    claim_job(worker)
    Job.objects.filter(version=delayed_version).update(not_before=timezone.now() + timedelta(minutes=1))

    versions = running_version, delayed_version, unsupported_version, waiting_version
    assert [get_api_position(user, version) for version in versions] == [None, None, None, 1]


def test_only_the_owner_and_staff_see_the_position(worker):
    version, other_user = upload_bot(create_user()), create_user("other")

    assert get_api_position(other_user, version) is None
    assert "queue-position" not in create_client(other_user).get(version.get_absolute_url()).text
    assert get_api_position(create_user("admin", admin=True), version) == 1


def test_waiting_page_is_not_rendered_again_until_its_own_job_is_claimed(worker):
    other_version, version = upload_bot(create_user("other")), upload_bot(create_user())
    client = create_client(version.bot.owner)
    with collect_topic(), trace_queries() as trace:
        assert "queue-position" in client.get(version.get_absolute_url()).text

    assert claim_job(worker).version == other_version
    pass_trials(other_version)
    Worker.objects.update(seen_at=timezone.now())
    assert trace.is_current()
    assert claim_job(worker).version == version
    assert not trace.is_current()


def test_page_is_urgent_until_the_version_has_its_first_ratings(run_pending_jobs):
    version = upload_bot(create_user())

    def get_min_interval():
        with collect_topic() as topic:
            create_client(version.bot.owner).get(version.get_absolute_url())
        return topic.min_interval_seconds

    assert get_min_interval() == 0
    run_pending_jobs()
    assert get_min_interval() == 0
    refit_changed_ladders()
    assert get_min_interval() > 0


def test_position_is_capped(worker, monkeypatch):
    monkeypatch.setattr(positions, "MAX_POSITION", 2)
    user = create_user()
    version_ids = [upload_bot(user).pk for _ in range(4)]

    assert list(positions.get_queue_positions(version_ids).values()) == [1, 2, 2, 2]
