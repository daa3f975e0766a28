"""A tournament's events reach each role with that role's content, and only while it has the right to them."""

from contextlib import closing

import pytest
from django.utils import timezone

from maklum_arena.models import Membership, SiteSettings, Token, Tournament, User
from maklum_arena.tournaments.services.timing import start_tournament
from tests.arena.course_factories import add_member, create_course, get_instructor
from tests.arena.factories import create_client, create_user
from tests.arena.tournaments.factories import (
    create_test_tournament,
    create_versions,
    finish_tournament,
    start_test_tournament,
)
from tests.event_streams import EventStream, wait_for_refresh

PAGE = "/tournaments/final/"
FINISHED = 'class="tag finished"'
API_PATH = "/api/v1/tournaments/final/events"


@pytest.fixture
def staff(asgi_server):
    return create_user("organiser", admin=True)


def rename_tournament(name):
    Tournament.objects.update(name=name)


def test_the_api_stream_follows_a_tournament_to_its_end(asgi_server, staff, client):
    tournament = create_test_tournament(staff, "knockout", create_versions(2))
    with closing(EventStream(asgi_server.url + API_PATH)) as stream:
        assert stream.response.headers["Content-Type"] == "text/event-stream"
        assert stream.read_event()["status"] == "open"
        start_tournament(staff, tournament)
        while (event := stream.read_event())["status"] != "running":
            pass
        finish_tournament(tournament)
        while (event := stream.read_event())["status"] != "finished":
            pass
    assert event | {"url": ""} == client.get("/api/v1/tournaments/final").json() | {"url": ""}
    with closing(EventStream(f"{asgi_server.url}/api/v1/tournaments/absent/events")) as stream:
        assert stream.response.status_code == 404


def test_hidden_results_cause_events_only_for_staff(asgi_server, staff, open_stream):
    tournament = start_test_tournament(staff, "knockout", 4, hidden=True)
    entrant = tournament.entries.first().version.bot.owner
    paths = [PAGE, *(f"{PAGE}{tab}/" for tab in ("rounds", "chart", "projector"))]
    streams = [open_stream(path, user) for path in paths for user in (None, create_user(f"fan{len(path)}"), entrant)]
    streams.append(open_stream(f"{PAGE}projector/", staff))
    staff_stream, api_stream = open_stream(PAGE, staff), EventStream(asgi_server.url + API_PATH)
    other_paths = "/", "/matches/", "/queue/", "/rankings/"
    other_streams = [open_stream(path) for path in other_paths]
    first_pages, first_data = [stream.read_html() for stream in streams], api_stream.read_event()
    revisions = [subscriber.revision for subscriber in get_subscribers(asgi_server, *other_paths)]

    finish_tournament(tournament)
    staff_stream.read_until(FINISHED)
    wait_for_refresh(asgi_server)
    assert len(revisions) == len(other_streams)
    assert [subscriber.revision for subscriber in get_subscribers(asgi_server, *other_paths)] == revisions
    rename_tournament("Sentinel")
    for stream, first_page in zip(streams, first_pages, strict=True):
        assert stream.read_html().replace("Sentinel", "Final") == first_page
    assert api_stream.read_event() == first_data | {"name": "Sentinel"}
    api_stream.close()


def get_subscribers(server, *paths):
    channels = server.application.streams.hub.channels.items()
    return [
        item for (address, _), channel in channels if address.raw_path.decode() in paths for item in channel.subscribers
    ]


def test_results_that_are_hidden_again_and_demoted_staff(staff, open_stream):
    finish_tournament(start_test_tournament(staff, "knockout", 2))
    public_stream, staff_stream = open_stream(PAGE), open_stream(PAGE, staff)
    assert FINISHED in public_stream.read_html()
    Tournament.objects.update(hidden=True)
    assert FINISHED not in public_stream.read_html()
    assert FINISHED in staff_stream.read_until("Only staff")
    User.objects.filter(pk=staff.pk).update(is_staff=False, is_superuser=False)
    assert FINISHED not in staff_stream.read_html()


def test_a_course_stream_ends_with_each_right_and_continues_for_the_others(asgi_server, open_stream):
    course = create_course()
    path = create_test_tournament(get_instructor(course), course=course).get_absolute_url()
    for user in None, create_user("outsider"):
        assert open_stream(path, user).read_event() == {"status": 404}
    users = [add_member(course, create_user(f"student{index}")).user for index in range(6)]
    streams = [open_stream(path, user) for user in users]
    assert len({stream.read_html() for stream in streams}) == 1
    assert len(get_subscribers(asgi_server, path)) == 6
    assert len(asgi_server.application.streams.hub.channels) == 1

    # Index 0 is the subscriber whose credentials render the channel.
    Membership.objects.filter(user__in=[users[0], users[2]]).update(dropped_at=timezone.now())
    User.objects.filter(pk=users[3].pk).update(is_active=False)
    streams[4].client.logout()
    User.objects.filter(pk=users[5].pk).update(password="changed")
    rename_tournament("Sentinel")
    assert "Sentinel" in streams.pop(1).read_html()
    for stream in streams:
        assert [stream.read_event(), stream.read_event()] == [{"status": 404}, None]


def test_a_token_stream_ends_when_the_token_is_revoked(asgi_server):
    course = create_course()
    tournament = create_test_tournament(get_instructor(course), course=course)
    url = f"{asgi_server.url}/api/v1/tournaments/{tournament.slug}/events"
    token = create_client(add_member(course, create_user()).user).defaults["HTTP_AUTHORIZATION"]
    with closing(EventStream(url, headers={"Authorization": token})) as stream:
        assert stream.read_event()["course"] == course.slug
        with closing(EventStream(url)) as anonymous_stream:
            assert anonymous_stream.response.status_code == 404
        Token.objects.all().delete()
        assert stream.read_event() is None


def test_login_only_ends_anonymous_streams(staff, open_stream):
    create_test_tournament(staff)
    anonymous_stream, user_stream = open_stream(PAGE), open_stream(PAGE, create_user())
    assert anonymous_stream.read_html() == user_stream.read_html()
    SiteSettings.objects.update(login_required=True)
    rename_tournament("Sentinel")
    assert anonymous_stream.read_event() == open_stream(PAGE).read_event() == {"status": 302}
    assert "Sentinel" in user_stream.read_html()
