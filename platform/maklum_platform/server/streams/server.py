"""The HTTP side of a stream: its request, its headers, compression and heartbeats."""

import asyncio
import re
import signal
import threading
from urllib.parse import parse_qs, quote, urlsplit

from django.conf import settings
from django.http import parse_cookie

from maklum_arena.events.topics import EVENT_STREAM_TYPE
from maklum_platform.server.asgi_types import (
    Receive,
    Response,
    Scope,
    Send,
    get_header,
    send_response,
    wait_for_disconnect,
)
from maklum_platform.server.gateway import DjangoGateway
from maklum_platform.server.streams.hub import StreamHub
from maklum_platform.server.streams.rendering import Event, TopicAddress, TopicRequest
from maklum_platform.server.streams.subscriber import Subscriber

PAGE_STREAM_PATH = "/events/"
HEARTBEAT_SECONDS = 25.0
"""Shorter than the idle timeouts of proxies. A client that reads nothing for a whole interval is disconnected."""

_API_STREAM_PATTERN = re.compile(r"/api/v1/tournaments/[^/]+/events")
_HEARTBEAT_BATCH_SIZE = 100
_HEARTBEAT = Event.from_text(b":\n\n")
_GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
_HEADERS = [
    (b"content-type", EVENT_STREAM_TYPE.encode()),
    (b"cache-control", b"no-store, no-transform"),
    (b"x-accel-buffering", b"no"),
    (b"x-content-type-options", b"nosniff"),
]
_INVALID_QUERY_RESPONSE = Response(
    400, [(b"content-type", b"text/plain")], b"url must be a path of this site, and language one of its languages."
)


def is_stream_request(scope: Scope) -> bool:
    path = scope["path"]
    return scope["method"] == "GET" and (path == PAGE_STREAM_PATH or bool(_API_STREAM_PATTERN.fullmatch(path)))


class StreamServer:
    def __init__(self, gateway: DjangoGateway) -> None:
        self.hub = StreamHub(gateway)
        self._writers: dict[Subscriber, asyncio.Task[None]] = {}
        self._is_closed = False

    async def serve_stream(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = _parse_request(scope)
        if request is None:
            return await send_response(send, _INVALID_QUERY_RESPONSE)
        if self._is_closed:
            return await send_response(send, Response(503, []))
        subscriber = Subscriber(request)
        writer = self._writers[subscriber] = asyncio.create_task(self._write_events(scope, send, subscriber))
        disconnect = asyncio.create_task(wait_for_disconnect(receive))
        disconnect.add_done_callback(lambda _: writer.cancel())
        try:
            await asyncio.wait([writer])
        finally:
            subscriber.is_closed = True
            self.hub.unsubscribe(subscriber)
            del self._writers[subscriber]
            disconnect.cancel()
        return None if writer.cancelled() else writer.result()

    def close_streams(self) -> None:
        """For shutdown, in which Granian waits for every response to end. Clients then reconnect."""
        self._is_closed = True
        for writer in self._writers.values():
            writer.cancel()

    async def close_on_signal(self) -> None:
        """Granian's own handlers remain in effect, because the event loop dispatches those through its wakeup pipe."""
        if threading.current_thread() is threading.main_thread():
            loop = asyncio.get_running_loop()
            for signal_number in signal.SIGINT, signal.SIGTERM:
                signal.signal(signal_number, lambda *_: loop.call_soon_threadsafe(self.close_streams))

    async def send_heartbeats(self) -> None:
        blocked_subscribers: set[Subscriber] = set()
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            previously_blocked_subscribers, blocked_subscribers = blocked_subscribers, set()
            for index, (subscriber, writer) in enumerate(list(self._writers.items())):
                if subscriber.has_unsent_message:
                    blocked_subscribers.add(subscriber)
                    if subscriber in previously_blocked_subscribers:
                        writer.cancel()
                elif subscriber.revision:
                    subscriber.put_message(_HEARTBEAT)
                if index % _HEARTBEAT_BATCH_SIZE == 0:
                    await asyncio.sleep(0)

    async def _write_events(self, scope: Scope, send: Send, subscriber: Subscriber) -> None:
        await self.hub.subscribe(subscriber)
        message = await subscriber.get_message()
        is_page_stream = scope["path"] == PAGE_STREAM_PATH
        # EventSource cannot read a status, so a page receives a refusal as an event.
        if isinstance(message, Response) and (not is_page_stream or message.status >= 500):
            return await send_response(send, message)
        uses_gzip = is_page_stream and b"gzip" in get_header(scope, b"accept-encoding")
        headers = [*_HEADERS, (b"content-encoding", b"gzip")] if uses_gzip else _HEADERS
        await send_response(send, Response(200, headers, _GZIP_HEADER if uses_gzip else b":\n\n"), more_body=True)
        while isinstance(message, Event):
            body = message.deflated_text if uses_gzip else message.text
            await send({"type": "http.response.body", "body": body, "more_body": True})
            message = await subscriber.get_message()
        end = Event.from_text(b'event: end\ndata: {"status": %d}\n\n' % message.status if is_page_stream else b"")
        return await send({"type": "http.response.body", "body": end.deflated_text if uses_gzip else end.text})


def _parse_request(scope: Scope) -> TopicRequest | None:
    """Only the headers that are copied here reach the view, so no other can affect a shared render."""
    headers = [(name, get_header(scope, name)) for name in (b"host", b"x-forwarded-proto")]
    if scope["path"] == PAGE_STREAM_PATH:
        query = parse_qs(scope["query_string"].decode("latin-1"))
        url, language = query.get("url", [""])[0], query.get("language", [settings.LANGUAGE_CODE])[0]
        if not re.match(r"/(?![/\s])", url) or language not in dict(settings.LANGUAGES):
            return None
        parts = urlsplit(quote(url, safe="/?&=%+"))
        raw_path, query_string = parts.path.encode(), parts.query.encode()
        headers.append((b"accept-language", language.encode()))
        session_key = parse_cookie(get_header(scope, b"cookie").decode("latin-1")).get(settings.SESSION_COOKIE_NAME)
        cookie = f"{settings.SESSION_COOKIE_NAME}={quote(session_key)}" if session_key else ""
        credential = (b"cookie", cookie.encode())
    else:
        raw_path, query_string = scope["raw_path"], b""
        credential = (b"authorization", get_header(scope, b"authorization"))
    address = TopicAddress(scope["scheme"], raw_path, query_string, tuple(header for header in headers if header[1]))
    return TopicRequest(address, (credential,) if credential[1] else (), scope["client"], scope["server"])
