"""The audiences of a course's matches, the logs and source of submissions, and who may challenge whom."""

import json

import pytest
from django.utils import timezone

from maklum_arena.bots.services.management import delete_bot
from maklum_arena.challenges.services import create_challenge
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.matches.selectors import get_visible_matches
from maklum_arena.matches.services.lifecycle import create_match, enqueue_match
from maklum_arena.matches.services.voiding import void_match_as_staff
from maklum_arena.models import Job, Match
from maklum_engine.terms import Terms
from tests.arena.bots.course_helpers import (
    build_small_course,
    create_submission,
    finish_match,
    finish_queued_matches,
    update_member,
    upload_ready_version,
)
from tests.arena.course_factories import add_member
from tests.arena.factories import create_client, create_user


@pytest.fixture
def sample(site):
    return build_small_course()


def get_viewer_names(sample, match):
    names = "ann", "ben", "cat", "assistant", "instructor"
    return {name for name in names if match in get_visible_matches(getattr(sample, name))}


def create_submission_match(submission, opponent, kind=Match.Kind.PRACTICE):
    return create_match(kind, submission.version, opponent, Terms(pairs=1, seed=1), submission=submission)


def test_private_match_follows_the_current_team_and_is_not_shown_to_the_opponent(sample):
    version = upload_ready_version(sample.ann, "tiger", sample.course, hold=True)
    rival = upload_ready_version(sample.cat, "falcon", sample.course)
    match = create_challenge(sample.ann, version, rival, 1, sample.ladder)
    assert get_viewer_names(sample, match) == {"ann", "ben", "assistant", "instructor"}

    update_member(sample.course, sample.ann, team=None)
    update_member(sample.course, sample.assistant, dropped_at=timezone.now())
    assert get_viewer_names(sample, match) == {"ben", "instructor"}


def test_submission_match_follows_the_members_at_submission(sample):
    version = upload_ready_version(sample.ann, "tiger", sample.course)
    match = create_submission_match(
        create_submission(sample.course, version, sample.ann, sample.ben), get_house_version("greedy")
    )
    finish_match(match, ("own-log", ""))
    update_member(sample.course, sample.ann, team=None)
    update_member(sample.course, sample.ben, dropped_at=timezone.now())
    update_member(sample.course, sample.cat, team=version.bot.team)
    client = create_client(sample.ann)

    assert get_viewer_names(sample, match) == {"ann", "assistant", "instructor"}
    assert "own-log" in client.get(f"/api/v1/matches/{match.pk}/logs").text
    assert client.get(f"/versions/{version.pk}/source/").status_code == 200
    newer_version = upload_ready_version(sample.cat, "tiger", sample.course)
    assert client.get(f"/versions/{newer_version.pk}/source/").status_code == 403


def test_submitted_public_bot_is_readable_in_the_course_and_discloses_nothing_outside(sample, client):
    version = upload_ready_version(sample.ann, "tiger")
    opponent = upload_ready_version(sample.instructor, "boss", sample.course)
    match = create_submission_match(create_submission(sample.course, version, sample.ann, sample.ben), opponent)
    finish_match(match, ("own-log", "opponent-log"))
    teammate, assistant = create_client(sample.ben), create_client(sample.assistant)

    for path in f"/matches/{match.pk}/games/1/", f"/api/v1/matches/{match.pk}/logs":
        text = teammate.get(path).text
        assert ("own-log" in text, "opponent-log" in text, sample.ann.username in text) == (True, False, False)
        assert "own-log" in assistant.get(path).text
    page = teammate.get(f"/matches/{match.pk}/").text
    assert "boss" in page
    assert opponent.bot.get_absolute_url() not in page
    assert opponent.bot.owner_alias not in page
    readers = teammate, assistant, create_client(sample.cat)
    assert [reader.get(f"/versions/{version.pk}/source/").status_code for reader in readers] == [200, 200, 403]
    assert teammate.get(f"/versions/{opponent.pk}/source/").status_code == 404
    for outsider in client, create_client(sample.cat):
        assert "boss" not in outsider.get(f"/bots/{version.bot_id}/").text


def test_graded_match_is_in_no_response_to_its_student_until_release(sample):
    version = upload_ready_version(sample.cat, "tiger", sample.course)
    opponent = upload_ready_version(sample.instructor, "boss", sample.course)
    finish_queued_matches()
    submission, client = create_submission(sample.course, version, sample.cat), create_client(sample.cat)
    paths = [
        *(
            f"/api/v1/{path}"
            for path in ("matches?course=ai-101", "games?course=ai-101", "games?course=ai-101&cursor=0")
        ),
        *(f"/api/v1/matches?bot={bot_id}" for bot_id in (version.bot_id, opponent.bot_id)),
        f"/api/v1/matches?bot={version.bot_id}&result=loss",
        f"/api/v1/bots/{version.bot_id}/lost-games",
        f"/api/v1/versions/{version.pk}/opponents",
        f"/api/v1/versions/{version.pk}",
        "/api/v1/queue",
    ]

    def fetch_responses():
        return [client.get(path).getvalue() for path in paths]

    initial_responses = fetch_responses()
    match = enqueue_match(create_submission_match(submission, opponent, Match.Kind.GRADED), Job.Priority.CHALLENGE)
    assert fetch_responses() == initial_responses
    finish_match(match)
    assert fetch_responses() == initial_responses
    assert "boss" not in client.get(f"/bots/{version.bot_id}/").text + client.get(f"/versions/{version.pk}/").text

    Match.objects.filter(pk=match.pk).update(audience=Match.Audience.SUBMITTERS)
    last_cursor = json.loads(initial_responses[2].splitlines()[-1])["cursor"]
    lines = client.get(f"/api/v1/games?course=ai-101&cursor={last_cursor}").getvalue().splitlines()
    assert [json.loads(line)["match"] for line in lines] == [match.pk] * 2


def test_graded_match_survives_deletion_and_cannot_be_voided(sample):
    version = upload_ready_version(sample.cat, "tiger", sample.course)
    submission = create_submission(sample.course, version, sample.cat)
    match = create_submission_match(submission, get_house_version("greedy"), Match.Kind.GRADED)
    enqueue_match(match, Job.Priority.CHALLENGE)

    delete_bot(sample.cat, version.bot)
    with pytest.raises(ServiceError, match="regrade"):
        void_match_as_staff(create_user("root", admin=True), match)

    assert Job.objects.filter(match=match, match__status=Match.Status.QUEUED).exists()


def test_course_bot_plays_no_other_course_and_no_public_bot_of_another_user(sample):
    other = build_small_course("Other")
    add_member(other.course, sample.cat)
    version = upload_ready_version(sample.cat, "tiger", sample.course)
    forbidden_versions = (
        upload_ready_version(sample.cat, "tiger", other.course),
        upload_ready_version(sample.ann, "open"),
    )
    admin = create_user("root", admin=True)

    for opponent in forbidden_versions:
        for user, versions in (
            (sample.cat, (version, opponent)),
            (admin, (version, opponent)),
            (admin, (opponent, version)),
        ):
            with pytest.raises(ServiceError, match="is not in"):
                create_challenge(user, *versions, 1, sample.ladder)


def test_challenge_with_an_own_public_bot_is_private(sample):
    rival = upload_ready_version(sample.cat, "falcon", sample.course)

    match = create_challenge(sample.ann, upload_ready_version(sample.ann, "open"), rival, 1, sample.ladder)

    assert match.course == sample.course
    assert get_viewer_names(sample, match) == {"ann", "assistant", "instructor"}


def test_challenge_form_defaults_to_the_courses_bot_and_ladder(sample):
    version = upload_ready_version(sample.ann, "tiger", sample.course)
    upload_ready_version(sample.ben, "open")
    rival = upload_ready_version(sample.cat, "falcon", sample.course)
    public_rival = upload_ready_version(sample.cat, "open")
    client = create_client(sample.ben)

    assert client.get(f"/versions/{rival.pk}/challenge/").context["form"].initial == {
        "own": version,
        "ladder": sample.ladder,
    }
    assert version not in client.get(f"/versions/{public_rival.pk}/challenge/").context["form"].fields["own"].queryset
