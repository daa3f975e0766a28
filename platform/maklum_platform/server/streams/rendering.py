"""Renders a topic by passing a request through Django's middleware and the topic's view."""

import hashlib
import time
import zlib
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from django.http import HttpResponse, HttpResponseNotFound

from maklum_arena.common.query_traces import QueryTrace, trace_queries
from maklum_arena.events.access import SessionAccess
from maklum_arena.events.topics import collect_topic
from maklum_platform.server.asgi_types import Response, Scope
from maklum_platform.server.gateway import DjangoGateway, encode_headers

type HeaderTuple = tuple[tuple[bytes, bytes], ...]

ANONYMOUS = "anonymous"


class TopicAddress(NamedTuple):
    """All that a view receives of a request, except its credentials and its socket addresses."""

    scheme: str
    raw_path: bytes
    query_string: bytes
    headers: HeaderTuple


class TopicRequest(NamedTuple):
    address: TopicAddress
    credentials: HeaderTuple
    client: tuple[str, int]
    server: tuple[str, int]

    def build_scope(self) -> Scope:
        return {
            **self.address._asdict(),
            "method": "GET",
            "path": unquote(self.address.raw_path),
            "headers": self.address.headers + self.credentials,
            "client": self.client,
            "server": self.server,
        }


class Event(NamedTuple):
    """Encoded and compressed once, for all its recipients."""

    text: bytes
    deflated_text: bytes
    """Refers to no earlier data, so it can be appended to any client's gzip stream."""

    @classmethod
    def from_text(cls, text: bytes) -> Event:
        compressor = zlib.compressobj(wbits=-zlib.MAX_WBITS)
        return cls(text, compressor.compress(text) + compressor.flush(zlib.Z_SYNC_FLUSH))


@dataclass(frozen=True)
class Render:
    revision: bytes
    """A hash of the content. A counter would disclose the number of hidden changes."""
    event: Event
    audience: Hashable
    access: SessionAccess | None
    trace: QueryTrace
    min_interval_seconds: float


def render_topic(gateway: DjangoGateway, request: TopicRequest) -> Render | Response:
    """Returns the error response if the request may not subscribe. Call this on a request thread."""
    start_time = time.time()
    with collect_topic() as topic, trace_queries() as trace:
        response = gateway.call_handler(request.build_scope(), None)
    if not isinstance(response, HttpResponse):
        response.close()
    elif response.status_code != 200:
        return convert_response(response)
    elif topic.is_declared:
        trace.expires_at = min(trace.expires_at, start_time + topic.max_age_seconds)
        content = topic.encode_content(response)
        revision = hashlib.sha256(content).hexdigest()[:16].encode()
        if topic.is_anonymous:
            audience: Hashable = ANONYMOUS
        else:
            audience = ("shared", topic.audience) if topic.access else ("private", request.credentials)
        event = Event.from_text(b"id: %b\n%b" % (revision, content))
        return Render(revision, event, audience, topic.access, trace, topic.min_interval_seconds)
    return convert_response(HttpResponseNotFound("This URL has no events.", content_type="text/plain"))


def convert_response(response: HttpResponse) -> Response:
    """Without cookies, because several anonymous clients may receive it."""
    headers = [header for header in encode_headers(response) if header[0] != b"set-cookie"]
    return Response(response.status_code, headers, response.content)
