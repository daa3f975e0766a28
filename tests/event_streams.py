"""A client of server-sent events, for tests against a real server."""

import json
import time
from contextlib import ExitStack
from uuid import uuid4

import httpx

from tests.live_site import wait_until


class EventStream:
    def __init__(self, url, **options):
        self._exit_stack = ExitStack()
        self.response = self._exit_stack.enter_context(httpx.stream("GET", url, timeout=60, verify=False, **options))
        self._lines = self.response.iter_lines()

    def close(self):
        self._exit_stack.close()

    def read_event(self):
        """The data of the next event, or None at the end of the stream. That of a refusal has only `status`."""
        deadline = time.monotonic() + 60  # Heartbeats keep the socket's own timeout from expiring.
        for line in self._lines:
            if line.startswith("data: "):
                return json.loads(line.removeprefix("data: "))
            assert time.monotonic() < deadline, "no event arrived within 60 s"
        return None

    def read_html(self):
        return "".join(self.read_event()["regions"].values())

    def read_until(self, text):
        """Return the HTML of the first event that contains `text`."""
        while text not in (html := self.read_html()):
            pass
        return html


def open_page_stream(site_url, path, session_key=None, language="en"):
    cookies = {"sessionid": session_key} if session_key else None
    return EventStream(f"{site_url}/events/", params={"url": path, "language": language}, cookies=cookies)


def wait_for_refresh(server):
    """Return once the hub of the in-process `server` has delivered all that the earlier commits cause."""
    from maklum_arena.models import RateCounter

    hub = server.application.streams.hub
    # A channel's second refresh starts after its first has ended.
    for _ in range(2):
        commit_count = hub.commit_count
        RateCounter.objects.create(key=uuid4().hex, count=1, expires_at=0)
        wait_until(
            lambda count=commit_count: all(channel.commit_count > count for channel in list(hub.channels.values())),
            interval=0.005,
        )
