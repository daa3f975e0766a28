"""A course's ladder: who plays on it, what it costs, and how an instructor changes it."""

import pytest
from django.utils import timezone

from maklum_arena.bots.services.management import delete_bot
from maklum_arena.ladders.selectors import get_playing_versions
from maklum_arena.ladders.services.course_ladders import get_course_ladder, update_course_ladder
from maklum_arena.ladders.services.matchmaking import enqueue_ladder_matches
from maklum_arena.models import Ladder, Match, Worker
from maklum_arena.scheduler.loop import refit_changed_ladders
from maklum_engine.rules import Ruleset
from tests.arena.bots.course_helpers import (
    build_small_course,
    finish_queued_matches,
    update_member,
    upload_ready_version,
)
from tests.arena.factories import create_client, store_house_match


@pytest.fixture
def sample(site):
    return build_small_course()


def schedule_matches(ladder):
    refit_changed_ladders()
    ladder.refresh_from_db()
    enqueue_ladder_matches(ladder, [Worker(lane=Worker.Lane.SLOT, languages=["python"])], 16)
    return list(Match.objects.prefetch_sides().filter(ladder=ladder, status=Match.Status.QUEUED))


def get_trial_rules(version):
    return {str(trial.ruleset) for trial in version.trials.all()}


def test_each_bot_plays_only_on_the_ladders_of_its_own_course(sample):
    other = build_small_course("Other")
    versions = {
        sample.ladder: upload_ready_version(sample.cat, "tiger", sample.course),
        other.ladder: upload_ready_version(other.cat, "tiger", other.course),
        Ladder.objects.get(slug="maklum"): upload_ready_version(sample.cat, "tiger"),
    }

    for ladder, version in versions.items():
        assert list(get_playing_versions(ladder).exclude(language="house")) == [version]
        matches = Match.objects.filter(sides__version=version)
        expected_audience = "course" if ladder.course_id else "public"
        assert set(matches.values_list("ladder__course", "course", "audience")) == {
            (ladder.course_id, ladder.course_id, expected_audience)
        }


def test_course_ladder_reuses_the_sites_house_results_and_schedules_none(sample):
    store_house_match(ladder="maklum", pairs=3)
    store_house_match(ladder="masters", pairs=5)

    assert schedule_matches(sample.ladder) == []
    assert not Ladder.objects.get(pk=sample.ladder.pk).is_busy
    assert list(sample.ladder.ratings.values_list("pairs", flat=True)) == [3, 3]

    version = upload_ready_version(sample.cat, "tiger", sample.course)
    finish_queued_matches()
    matches = schedule_matches(sample.ladder)
    assert matches
    assert all(match.ordered_sides[0].version == version for match in matches)


def test_bot_plays_only_while_one_of_its_authors_is_in_the_course(sample):
    team_version, solo_version = (
        upload_ready_version(user, "tiger", sample.course) for user in (sample.ann, sample.cat)
    )

    def get_versions_after(user, dropped_at):
        update_member(sample.course, user, dropped_at=dropped_at)
        return set(get_playing_versions(sample.ladder).exclude(language="house"))

    assert get_versions_after(sample.ann, timezone.now()) == {team_version, solo_version}
    assert get_versions_after(sample.ben, timezone.now()) == {solo_version}
    assert get_versions_after(sample.cat, timezone.now()) == set()
    assert get_versions_after(sample.cat, None) == {solo_version}


def test_bots_of_one_team_are_not_paired(sample):
    for user, name in (sample.ann, "tiger"), (sample.ben, "falcon"):
        upload_ready_version(user, name, sample.course)
    finish_queued_matches()
    house_versions = get_playing_versions(sample.ladder).filter(language="house")
    for version in house_versions:
        version.suspensions.create(ladder=sample.ladder)

    assert schedule_matches(sample.ladder) == []


def test_change_of_a_bot_invalidates_only_its_own_ladders(sample):
    build_small_course("Other")

    def get_invalidated_course_ids(change):
        revisions = dict(Ladder.objects.values_list("pk", "revision"))
        change()
        return {ladder.course_id for ladder in Ladder.objects.all() if ladder.revision != revisions[ladder.pk]}

    course = sample.course
    assert get_invalidated_course_ids(lambda: upload_ready_version(sample.cat, "tiger", course)) == {course.pk}
    assert get_invalidated_course_ids(lambda: delete_bot(sample.cat, course.bots.get())) == {course.pk}
    assert get_invalidated_course_ids(lambda: upload_ready_version(sample.cat, "tiger")) == {None}


def test_new_ruleset_starts_a_new_ladder_and_affects_only_the_courses_trials(sample):
    version = upload_ready_version(sample.cat, "tiger", sample.course)
    public_version = upload_ready_version(sample.cat, "tiger")
    finish_queued_matches()

    ladder = update_course_ladder(sample.instructor, sample.course, rules="sungka")
    refit_changed_ladders()

    assert get_course_ladder(sample.course) == ladder != sample.ladder
    assert list(sample.course.ladders.values_list("is_open", flat=True)) == [False, True]
    assert sample.ladder.ratings.filter(version=version, rank__isnull=False).exists()
    assert get_trial_rules(version) == {"maklum", "sungka"}
    assert get_trial_rules(upload_ready_version(sample.cat, "tiger", sample.course)) == {"sungka"}
    assert (
        get_trial_rules(public_version)
        == get_trial_rules(upload_ready_version(sample.cat, "tiger"))
        == {"maklum", "masters"}
    )
    assert Ladder.objects.get_default(Ruleset.parse("sungka")).slug == "maklum"
    assert sample.course.audit_events.get().changes == {"rules": {"old": "maklum", "new": "sungka"}}


def test_instructor_closes_and_reopens_the_ladder(sample):
    version = upload_ready_version(sample.cat, "tiger", sample.course)
    client = create_client(sample.instructor)

    def patch_ladder(**body):
        return client.patch("/api/v1/courses/ai-101/ladder", body, "application/json")

    assert patch_ladder(is_open=False).json()["is_open"] is False
    assert Match.objects.get(ladder=sample.ladder).status == Match.Status.VOID
    assert patch_ladder(is_open=True, rules="maklum").json()["slug"] == sample.ladder.slug
    assert version in get_playing_versions(get_course_ladder(sample.course))
    for body in {"rules": "chess"}, {"rules": ""}, {"clock": "1\0"}, {"clock": "1" * 31}:
        response = patch_ladder(**body)
        assert (response.status_code, response.json()["detail"].split(":")[0]) == (400, *body)
    assert patch_ladder().status_code == 200
    assert sample.course.audit_events.count() == 2


def test_unplayed_ladder_is_replaced_without_a_trace(sample):
    update_course_ladder(sample.instructor, sample.course, clock="2+0.1")

    assert list(sample.course.ladders.values_list("clock", "is_open")) == [("2+0.1", True)]
