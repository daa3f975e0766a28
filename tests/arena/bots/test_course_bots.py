"""Uploads to a course, team bots, hidden bots, and the rights of course staff."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.http import Http404
from django.utils import timezone

from maklum_arena.bots.services import management, trials, uploads
from maklum_arena.bots.services.entry_retention import erase_expired_sources
from maklum_arena.bots.services.ownership import update_owner_aliases
from maklum_arena.challenges.services import create_challenge, start_comparison
from maklum_arena.common.exceptions import QuotaExceededError, ServiceError
from maklum_arena.common.permissions import can_see_bot, is_bot_author
from maklum_arena.common.visibility import get_authored_bots, get_visible_bots
from maklum_arena.ladders.selectors import get_house_version, get_playing_versions
from maklum_arena.models import AuditEvent, Bot, Check, Course, SiteSettings, Team, Version
from tests.arena.bots.course_helpers import build_small_course, create_submission, update_member, upload_ready_version
from tests.arena.course_factories import add_member
from tests.arena.factories import create_client, create_source_file, create_user, finish_trials


@pytest.fixture
def sample(site):
    return build_small_course()


def test_one_name_is_a_different_bot_in_public_in_a_course_and_in_a_team(sample):
    public_bot = upload_ready_version(sample.ann, "tiger").bot
    team_bot = upload_ready_version(sample.ann, "tiger", sample.course).bot
    teammate_version = upload_ready_version(sample.ben, "TIGER", sample.course)
    classmate_bot = upload_ready_version(sample.cat, "tiger", sample.course).bot

    assert (teammate_version.bot, teammate_version.number) == (team_bot, 2)
    assert [bot.owner_name for bot in (public_bot, team_bot, classmate_bot)] == [sample.ann.username, "Herons", "otter"]
    assert upload_ready_version(sample.ann, "tiger").bot == public_bot


def test_teammates_upload_keeps_its_file(sample):
    upload_ready_version(sample.ann, "tiger", sample.course)
    version = upload_ready_version(sample.ben, "tiger", sample.course)

    assert version.upload.size == version.size


@pytest.mark.parametrize("slug", ["ai-101", "missing", "a\0b"])
def test_upload_to_an_unknown_course_creates_no_public_bot(sample, slug):
    client = create_client(create_user("outsider"))

    for path in "/upload/", "/api/v1/bots/tiger/versions":
        assert client.post(path, {"name": "tiger", "file": create_source_file(), "course": slug}).status_code == 404
    assert not Bot.objects.filter(name="tiger").exists()


def test_upload_page_defaults_to_the_users_course_unless_a_public_bot_is_named(sample):
    client = create_client(sample.cat)

    assert client.get("/upload/").context["form"]["course"].value() == "ai-101"
    assert client.get("/upload/?name=tiger").context["form"]["course"].value() == ""
    assert "<select" not in create_client(create_user("outsider")).get("/upload/").text


def test_upload_is_rejected_if_the_team_changes_while_it_is_unpacked(sample, monkeypatch):
    bot = upload_ready_version(sample.ann, "tiger", sample.course).bot
    unpack_source = uploads.unpack_source

    def leave_team_and_unpack(file):
        sample.course.memberships.filter(user=sample.ann).update(team=None)
        return unpack_source(file)

    monkeypatch.setattr(uploads, "unpack_source", leave_team_and_unpack)
    with pytest.raises(ServiceError, match="team changed"):
        upload_ready_version(sample.ann, "tiger", sample.course)
    assert bot.versions.count() == 1


def test_team_bot_counts_in_each_members_quota(sample):
    SiteSettings.objects.update(bots_per_user=1)
    upload_ready_version(sample.ann, "tiger", sample.course)

    with pytest.raises(QuotaExceededError):
        upload_ready_version(sample.ben, "falcon", sample.course)


def test_filters_agree_with_the_permission_checks(sample):
    other = build_small_course("Other")
    add_member(other.course, sample.cat, role="assistant")
    users = [sample.ann, sample.ben, sample.cat, sample.assistant, sample.instructor, create_user("root", admin=True)]
    for user in users:
        for course in None, sample.course:
            uploads.upload_version(user, "tiger", create_source_file(), course)
    uploads.upload_version(other.instructor, "tiger", create_source_file(), other.course)
    update_member(sample.course, sample.ann, team=None)
    update_member(sample.course, sample.cat, dropped_at=timezone.now())
    update_member(sample.course, sample.assistant, role="student")
    bots = list(Bot.objects.all())

    for user in [*users, other.ann, create_user("outsider")]:
        assert set(get_visible_bots(user)) == {bot for bot in bots if can_see_bot(user, bot)}
        assert set(get_authored_bots(user)) == {bot for bot in bots if is_bot_author(user, bot)}
    assert not get_authored_bots(sample.ann).filter(course=sample.course).exists()
    assert not get_visible_bots(sample.cat).filter(course=sample.course).exists()


def test_aliases_follow_nicknames_and_team_names(sample):
    bots = [upload_ready_version(user, "tiger", sample.course).bot for user in (sample.ann, sample.cat)]
    Team.objects.update(name="Cranes")
    update_member(sample.course, sample.cat, nickname="civet")

    update_owner_aliases(sample.course)

    assert [Bot.objects.get(pk=bot.pk).owner_name for bot in bots] == ["Cranes", "civet"]


def test_staff_bot_is_hidden_and_off_the_ladder_until_a_version_is_chosen(sample):
    first, second = (upload_ready_version(sample.instructor, "boss", sample.course) for _ in range(2))
    student_version = upload_ready_version(sample.cat, "tiger", sample.course)
    assert not get_playing_versions(sample.ladder).filter(bot=first.bot).exists()
    with pytest.raises(Http404):
        create_challenge(sample.cat, student_version, first, 1, sample.ladder)

    management.choose_version(sample.instructor, first)

    first, second = (Version.objects.get(pk=version.pk) for version in (first, second))
    assert first in get_playing_versions(sample.ladder)
    assert create_challenge(sample.cat, student_version, first, 1, sample.ladder).audience == "course"
    with pytest.raises(ServiceError, match="held back"):
        create_challenge(sample.cat, student_version, second, 1, sample.ladder)


def test_actions_of_course_staff_are_audited_and_those_of_teammates_are_not(sample):
    old_version, version = (upload_ready_version(sample.ann, "tiger", sample.course) for _ in range(2))
    failed_version = uploads.upload_version(sample.ann, "tiger", create_source_file(), sample.course)[0]
    finish_trials(failed_version)
    bot, instructor = version.bot, sample.instructor
    management.rename_bot(sample.ben, bot, "falcon")
    management.retire_bot(sample.ben, bot)
    management.choose_version(sample.ben, version)
    assert not AuditEvent.objects.exists()

    create_challenge(sample.assistant, version, get_house_version("greedy"), 1, sample.ladder)
    start_comparison(instructor, Version.objects.get(pk=old_version.pk), sample.ladder)
    trials.retry_trials(instructor, failed_version)
    trials.cancel_trials(instructor, failed_version)
    management.retire_bot(instructor, bot)
    with pytest.raises(ServiceError, match="Only staff"):
        management.choose_version(sample.ben, version)
    management.restore_to_ladders(instructor, bot)
    management.choose_version(instructor, old_version)
    management.rename_bot(instructor, bot, "polite")
    with pytest.raises(PermissionDenied):
        management.delete_bot(sample.assistant, bot)
    management.delete_bot(instructor, bot)

    actions = list(sample.course.audit_events.order_by("pk").values_list("action", flat=True))
    assert actions == ["create", "create", "retry", "cancel", "retire", "reinstate", "choose", "edit", "delete"]


def test_archived_course_accepts_no_change(sample):
    old_version, version = (upload_ready_version(sample.cat, "tiger", sample.course) for _ in range(2))
    public_version = upload_ready_version(sample.cat, "tiger")
    Course.objects.update(archived_at=timezone.now())
    client, house_id = create_client(sample.cat), get_house_version("greedy").pk

    responses = [
        client.post("/api/v1/bots/tiger/versions", {"file": create_source_file(), "course": "ai-101"}),
        client.post("/api/v1/matches", {"versions": [version.pk, house_id]}, "application/json"),
        client.post("/api/v1/matches", {"versions": [public_version.pk, version.pk]}, "application/json"),
        client.post("/api/v1/comparisons", {"version": old_version.pk}, "application/json"),
        client.post(f"/api/v1/versions/{old_version.pk}/choose"),
        client.post(f"/api/v1/bots/{version.bot_id}/retire"),
        client.patch(f"/api/v1/bots/{version.bot_id}", {"name": "renamed"}, "application/json"),
        client.delete(f"/api/v1/bots/{version.bot_id}"),
    ]

    assert [(response.status_code, "archived" in response.text) for response in responses] == [(400, True)] * 8
    assert client.get(f"/versions/{version.pk}/source/").status_code == 200


def test_deletion_retains_submitted_code_until_the_purge_and_opponents_for_good(sample):
    submitted, unsubmitted = (upload_ready_version(sample.cat, "tiger") for _ in range(2))
    opponent = upload_ready_version(sample.instructor, "boss", sample.course)
    submission = create_submission(sample.course, submitted, sample.cat)
    Check.objects.create(assignment=submission.assignment, opponent=opponent, min_score=0.5, points=1)

    def get_stored_versions():
        erase_expired_sources()
        return set(Version.objects.filter(pk__in=[submitted.pk, unsubmitted.pk, opponent.pk]).exclude(upload=""))

    management.delete_bot(sample.cat, submitted.bot)
    management.delete_bot(sample.instructor, opponent.bot)
    assert get_stored_versions() == {submitted, opponent}
    Course.objects.update(purged_at=timezone.now())
    assert get_stored_versions() == {opponent}


def test_account_deletion_erases_own_course_bots_but_not_the_teams(sample):
    team_bot = upload_ready_version(sample.ann, "tiger", sample.course).bot
    update_member(sample.course, sample.ann, team=None)
    upload_ready_version(sample.ann, "solo", sample.course)
    update_member(sample.course, sample.ann, dropped_at=timezone.now())

    management.erase_account_bots(sample.ann)

    assert list(sample.course.bots.filter(deleted_at=None)) == [team_bot]


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time")
def test_simultaneous_first_uploads_of_teammates_create_one_bot(transactional_db, sample, monkeypatch):
    barrier, require_bot_quota = threading.Barrier(2), uploads.require_bot_quota

    def wait_and_require_bot_quota(user):
        # Without the lock on the team, both uploads arrive here with a new bot.
        with suppress(threading.BrokenBarrierError):
            barrier.wait(timeout=0.3)
        require_bot_quota(user)

    def upload(user):
        with closing(connection):
            return uploads.upload_version(user, "tiger", create_source_file(), sample.course)[0]

    monkeypatch.setattr(uploads, "require_bot_quota", wait_and_require_bot_quota)
    with ThreadPoolExecutor(2) as executor:
        versions = list(executor.map(upload, [sample.ann, sample.ben]))

    assert {(version.bot, version.number) for version in versions} == {
        (sample.course.bots.get(), number) for number in (1, 2)
    }
