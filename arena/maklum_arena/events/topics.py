"""A topic is the URL of a view that calls `declare_topic`, directly or through `render_live_attributes`.

The view is the topic's renderer and its permission check. A web process repeats the view's queries after each commit,
calls the view again if their rows differ, and sends an event only if the content differs. So no service publishes
anything, and a write that a user cannot see causes no event for that user.
"""

import json
import math
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from django.http import HttpRequest, HttpResponse
from ninja.responses import NinjaJSONEncoder

from maklum_arena.common.schemas import Json
from maklum_arena.events.access import SessionAccess, get_session_access
from maklum_arena.events.regions import extract_region

EVENT_STREAM_TYPE = "text/event-stream"


@dataclass
class Topic:
    """What a view declared during one render."""

    is_declared: bool = False
    is_anonymous: bool = False
    audience: Hashable = None
    access: SessionAccess | None = None
    """Set if the content is shared with the other logged-in users of `audience`."""
    max_age_seconds: float = math.inf
    min_interval_seconds: float = 0
    region_ids: list[str] = field(default_factory=list)

    def encode_content(self, response: HttpResponse) -> bytes:
        """The event for `response`. Its data is a JSON view's body, or a page's regions by id."""
        if response["Content-Type"] == EVENT_STREAM_TYPE:
            return response.content
        if not self.region_ids:
            return b"data: %b\n\n" % response.content
        page = response.text
        return _encode_event({"regions": {region_id: extract_region(page, region_id) for region_id in self.region_ids}})


_current_topic: ContextVar[Topic | None] = ContextVar("current_topic", default=None)


def declare_topic(
    request: HttpRequest,
    *,
    audience: Hashable = None,
    max_age_seconds: float = math.inf,
    min_interval_seconds: float = 0,
) -> None:
    """Allow clients to subscribe to this view's response.

    Anonymous clients always share one render for each URL and language. Logged-in users share one if they have the
    same `audience`, which must determine the content and the right to read it; with None each has their own.
    `max_age_seconds` is for content that depends on the clock other than through a future time in a queried row.
    `min_interval_seconds` is for content that changes often and is not urgent: other topics then go first.
    """
    if topic := _current_topic.get():
        topic.is_declared = True
        topic.is_anonymous = not request.user.is_authenticated
        topic.max_age_seconds = min(topic.max_age_seconds, max_age_seconds)
        topic.min_interval_seconds = max(topic.min_interval_seconds, min_interval_seconds)
        if audience is not None:
            topic.audience, topic.access = audience, get_session_access(request)


def declare_region(request: HttpRequest, element_id: str) -> None:
    declare_topic(request)
    if topic := _current_topic.get():
        topic.region_ids.append(element_id)


def is_rendering_event() -> bool:
    """True if only the live regions of this response reach the user, so the view must not record a visit."""
    return _current_topic.get() is not None


def build_event_response(data: Json) -> HttpResponse:
    """The current event of an API topic. The ASGI layer keeps the response open and appends the later ones."""
    return HttpResponse(_encode_event(data), content_type=EVENT_STREAM_TYPE, headers={"Cache-Control": "no-store"})


@contextmanager
def collect_topic() -> Iterator[Topic]:
    topic = Topic()
    with _current_topic.set(topic):
        yield topic


def _encode_event(data: Json) -> bytes:
    return f"data: {json.dumps(data, cls=NinjaJSONEncoder, ensure_ascii=False)}\n\n".encode()
