"""The costs and limits of event streams, on the real server."""

import random
import socket
from contextlib import closing

import httpx
import pytest

from maklum_arena.common.query_traces import QueryTrace
from maklum_arena.events.topics import declare_topic
from maklum_arena.models import Tournament
from maklum_arena.tournaments.views import public
from maklum_platform.server.streams import server
from tests.arena.factories import create_user
from tests.arena.tournaments.factories import create_test_tournament
from tests.event_streams import wait_for_refresh
from tests.live_site import wait_until

PAGE = "/tournaments/final/"


@pytest.fixture
def renders(asgi_server, monkeypatch):
    """Creates the tournament of `PAGE`. Receives an item for each render of that page."""
    create_test_tournament(create_user("organiser", admin=True))
    renders, render_page = [], public.render_tournament_page

    def record_render(*arguments, **context):
        renders.append(None)
        return render_page(*arguments, **context)

    monkeypatch.setattr(public, "render_tournament_page", record_render)
    return renders


@pytest.fixture
def short_heartbeat(monkeypatch):
    monkeypatch.setattr(server, "HEARTBEAT_SECONDS", 0.2)


def count_subscribers(asgi_server):
    return sum(len(channel.subscribers) for channel in list(asgi_server.application.streams.hub.channels.values()))


def test_a_change_renders_once_for_each_language_and_audience(asgi_server, renders, open_stream, monkeypatch):
    streams = [open_stream(PAGE, None, language) for language in ("en", "th") for _ in range(3)]
    streams += [open_stream(PAGE, create_user(f"fan{index}")) for index in range(3)]
    wait_for_refresh(asgi_server)
    renders.clear()
    wait_for_refresh(asgi_server)
    assert renders == []
    Tournament.objects.update(name="Sentinel")
    for stream in streams:
        stream.read_until("Sentinel")
        stream.close()
    assert len(renders) == 3

    wait_until(lambda: not asgi_server.application.streams.hub.channels)
    monkeypatch.setattr(QueryTrace, "is_current", renders.append)
    Tournament.objects.update(name="Missed")
    assert "Missed" in open_stream(PAGE).read_html()
    assert len(renders) == 4


def test_a_burst_of_commits_is_coalesced(renders, open_stream):
    stream = open_stream(PAGE)
    for number in range(1, 101):
        Tournament.objects.update(name=f"Name {number}")
    stream.read_until("Name 100")
    assert len(renders) < 100


def test_a_minimum_interval_defers_changes_but_not_a_new_subscriber(renders, open_stream, monkeypatch):
    def declare_interval(request, *_):
        declare_topic(request, min_interval_seconds=int(request.GET["seconds"]))

    monkeypatch.setattr(public, "share_with_spectators", declare_interval)
    slow_stream, fast_stream = open_stream(f"{PAGE}?seconds=3600"), open_stream(f"{PAGE}?seconds=0")
    slow_stream.read_html()
    for name in "Deferred", "Sentinel":
        Tournament.objects.update(name=name)
        fast_stream.read_until(name)
    assert "Sentinel" in open_stream(f"{PAGE}?seconds=3600").read_html()
    assert "Sentinel" in slow_stream.read_html()


def test_a_client_that_does_not_read_delays_nobody_and_is_dropped(short_heartbeat, asgi_server, renders, open_stream):
    with closing(socket.socket()) as slow_client:
        slow_client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        slow_client.connect(("127.0.0.1", asgi_server.port))
        slow_client.sendall(f"GET /events/?url={PAGE} HTTP/1.1\r\nHost: 127.0.0.1:{asgi_server.port}\r\n\r\n".encode())
        stream = open_stream(PAGE)
        wait_until(lambda: count_subscribers(asgi_server) == 2)
        for number in range(100):
            Tournament.objects.update(name=f"Name {number}", description=random.Random(number).randbytes(500_000).hex())
            stream.read_until(f"Name {number}")
            if count_subscribers(asgi_server) == 1:
                break
        assert count_subscribers(asgi_server) == 1


def test_a_stream_outlasts_a_failing_render(renders, open_stream, monkeypatch):
    stream = open_stream(PAGE)
    stream.read_html()
    with monkeypatch.context() as patch:
        patch.setattr(public, "render_tournament_page", lambda *_, **__: renders.append("failed") or 1 / 0)
        Tournament.objects.update(name="Sentinel")
        wait_until(lambda: "failed" in renders, interval=0.01)
    assert "Sentinel" in stream.read_html()


def test_only_topics_of_this_site_can_be_subscribed_to(asgi_server, open_stream):
    for query in "", "url=rankings", "url=//rankings/", "url=/&language=xx":
        assert httpx.get(f"{asgi_server.url}/events/?{query}", verify=False).status_code == 400
    statuses = {"/rules/": 404, "/absent/": 404, "/events/": 404, "/api/v1/games": 404, "/ไทย": 404, "/\0": 400}
    assert {path: open_stream(path).read_event()["status"] for path in statuses} == statuses
