"""A bot's activity since each author's last visit, on its page and in the API."""

import errno
import re
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext

from maklum_arena.bots.activity import MAX_ITEMS
from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.bots.services.visits import VISIT_TIMEOUT
from maklum_arena.events.topics import collect_topic
from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.matches.services.game_cursors import assign_stream_indexes
from maklum_arena.matches.services.lifecycle import void_match
from maklum_arena.models import BotVisit, Match, User
from maklum_arena.scheduler.loop import refit_changed_ladders
from tests.arena.course_factories import add_member, create_course
from tests.arena.factories import create_client, create_source_file, create_user, finish_trials, pass_trials, upload_bot
from tests.browser.scenarios import store_match


class Visitor:
    def __init__(self, user, bot):
        self.client, self.page_url = create_client(user), bot.get_absolute_url()
        self.api_url = f"/api/v1/bots/{bot.pk}/activity"

    def load_section(self, **headers):
        section = re.search(
            r'id="activity".*?</section>', self.client.get(self.page_url, headers=headers).text, re.DOTALL
        )
        return section and section[0]

    def get_activity(self):
        return self.client.get(self.api_url).json()

    def list_forfeits(self):
        return [forfeit["match"] for forfeit in self.get_activity()["forfeits"]]

    def mark_read(self, **body):
        return self.client.post(f"{self.api_url}/read", body, "application/json")

    def complete_visit(self):
        self.load_section()
        end_visits()


def end_visits():
    BotVisit.objects.update(shown_at=F("shown_at") - VISIT_TIMEOUT - timedelta(seconds=1))


def store_forfeit(version):
    return store_match(version, get_house_version("raft"), forfeits={1: (0, "timeout"), 2: (0, "crash")})


@pytest.fixture
def version(author):
    version = upload_bot(author)
    pass_trials(version)
    return version


@pytest.fixture
def visitor(author, version):
    visitor = Visitor(author, version.bot)
    visitor.complete_visit()
    return visitor


def test_trial_links_to_its_games(author, run_pending_jobs):
    version = upload_bot(author)
    visitor = Visitor(author, version.bot)
    visitor.complete_visit()
    assert visitor.get_activity()["trials"] == []

    run_pending_jobs()

    trials = visitor.get_activity()["trials"]
    assert [(trial["rules"], trial["status"]) for trial in trials] == [("masters", "passed"), ("maklum", "passed")]
    assert [trial["match"] for trial in trials] == [trial.match_id for trial in version.trials.reverse()]
    assert f'href="/matches/{trials[0]["match"]}/"' in visitor.load_section()
    assert visitor.client.get(trials[0]["url"]).status_code == 200


def test_failed_build_links_to_its_version(author, visitor):
    broken_version = upload_bot(author)
    finish_trials(broken_version)

    trials = visitor.get_activity()["trials"]

    expected = ("failed", f"http://testserver/versions/{broken_version.pk}/")
    assert [(trial["status"], trial["url"]) for trial in trials] == [expected] * 2


def test_rank_change_is_relative_to_last_visit(version, visitor):
    anchor = get_house_version("sampan")
    store_match(version, anchor, ("random", "greedy"), ladder="maklum", pairs=8)
    refit_changed_ladders()
    assert "entered at rank 2" in visitor.load_section()
    end_visits()

    store_match(version, anchor, ("greedy", "random"), ladder="maklum", pairs=40)
    refit_changed_ladders()

    url = f"{visitor.page_url}?ladder=maklum#matches"
    expected = {"ladder": "maklum", "old_rank": 2, "new_rank": 1, "url": f"http://testserver{url}"}
    assert visitor.get_activity()["rank_changes"] == [expected]
    assert re.search(f"up from 2 to 1.*{re.escape(url)}", visitor.load_section(), re.DOTALL)


def test_only_own_forfeits_in_valid_matches_are_listed(version, visitor):
    opponent = get_house_version("raft")
    match = store_forfeit(version)
    store_match(version, opponent, forfeits={1: (1, "crash")})
    store_match(opponent, version)
    void_match(store_forfeit(version), "A test.")

    assert visitor.get_activity()["forfeits"] == [
        {
            "match": match.pk,
            "versions": [version.pk, opponent.pk],
            "games": 2,
            "ending": "timeout",
            "url": f"http://testserver/matches/{match.pk}/",
        }
    ]
    assert re.search(
        f'out of time.*2 games against <a .*href="/matches/{match.pk}/"', visitor.load_section(), re.DOTALL
    )


@pytest.mark.parametrize("is_indexed_before_visit", [False, True])
def test_activity_survives_reloads_and_ends_with_visit(version, visitor, is_indexed_before_visit):
    store_forfeit(version)
    if is_indexed_before_visit:
        assign_stream_indexes()
    assert all("out of time" in visitor.load_section() for _ in range(3))
    unseen_match = store_forfeit(version)
    assign_stream_indexes()

    end_visits()

    assert visitor.list_forfeits() == [unseen_match.pk]
    visitor.complete_visit()
    assert "Nothing new" in visitor.load_section()


def test_events_and_api_reads_are_no_visits(version, visitor):
    match = store_forfeit(version)

    with collect_topic():
        assert visitor.load_section() is None
    visitor.get_activity()
    end_visits()

    assert visitor.list_forfeits() == [match.pk]


def test_page_is_readable_on_full_disk(version, visitor, monkeypatch):
    def fail_to_save(*_):
        raise OperationalError from OSError(errno.ENOSPC, "No space left on device")

    store_forfeit(version)
    monkeypatch.setattr(BotVisit, "save", fail_to_save)

    assert "out of time" in visitor.load_section()


def test_marking_as_read_keeps_later_activity(version, visitor):
    store_forfeit(version)
    cursor = re.search('name="cursor" value="(.*?)"', visitor.load_section())[1]
    later_match = store_forfeit(version)

    visitor.client.post(f"{visitor.page_url}activity/read/", {"cursor": cursor})

    assert visitor.list_forfeits() == [later_match.pk]
    assert visitor.mark_read(cursor=visitor.get_activity()["cursor"]).status_code == 204
    visitor.mark_read(cursor=cursor)
    end_visits()
    assert visitor.list_forfeits() == []


def test_invalid_cursor_is_rejected(author, version, visitor):
    match = store_forfeit(version)
    other_cursor = Visitor(author, upload_bot(author, "other").bot).get_activity()["cursor"]

    assert [visitor.mark_read(cursor=cursor).status_code for cursor in (other_cursor, "ก:\0")] == [400, 400]
    assert visitor.list_forfeits() == [match.pk]


@pytest.mark.parametrize("is_staff", [False, True])
def test_hidden_forfeit_is_new_when_revealed(author, version, visitor, is_staff):
    User.objects.filter(pk=author.pk).update(is_staff=is_staff)
    hidden_matches = Match.objects.filter(pk=store_forfeit(version).pk)
    hidden_matches.update(audience=Match.Audience.STAFF)
    store_forfeit(version)
    assign_stream_indexes()
    assert len(visitor.list_forfeits()) == 1
    visitor.complete_visit()

    hidden_matches.update(audience=Match.Audience.PUBLIC)

    assert visitor.list_forfeits() == [hidden_matches.get().pk]
    assign_stream_indexes()
    assert visitor.list_forfeits() == [hidden_matches.get().pk]


def test_private_match_of_another_user_is_not_listed(version, visitor):
    match = store_forfeit(version)
    Match.objects.filter(pk=match.pk).update(audience=Match.Audience.REQUESTER, requester=create_user("other"))

    assert visitor.list_forfeits() == []


def test_each_teammate_has_own_last_visit(author):
    course, teammate = create_course(), create_user("teammate")
    for user in (author, teammate):
        add_member(course, user, team="Tigers")
    version = upload_version(author, "shared", create_source_file(), course)[0]
    pass_trials(version)
    visitors = [Visitor(user, version.bot) for user in (author, teammate)]

    visitors[0].complete_visit()

    assert ["passed" in visitor.load_section() for visitor in visitors] == [False, True]


def test_only_authors_see_activity(version, staff):
    for user in (staff, create_user("other")):
        assert Visitor(user, version.bot).load_section() is None
    assert 'id="activity"' not in Client().get(version.bot.get_absolute_url()).text
    assert not BotVisit.objects.exists()


def test_size_and_query_count_are_bounded(author, version, visitor):
    def add_activity_and_count_queries(count):
        for _ in range(count):
            store_forfeit(version)
            finish_trials(upload_bot(author))
        with CaptureQueriesContext(connection) as queries:
            visitor.get_activity()
        return len(queries)

    assert add_activity_and_count_queries(1) >= add_activity_and_count_queries(MAX_ITEMS + 1)
    activity = visitor.get_activity()
    assert (len(activity["forfeits"]), activity["omitted_forfeits"]) == (MAX_ITEMS, 2)
    assert (len(activity["trials"]), activity["omitted_trials"]) == (MAX_ITEMS, MAX_ITEMS + 4)
    assert "Earlier matches with forfeits: 2" in visitor.load_section()
