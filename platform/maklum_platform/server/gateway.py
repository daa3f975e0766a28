"""Calls Django's WSGI handler from the event loop, on a fixed pool of threads.

A thread is occupied only while Django computes, never while a client sends or reads. Django's own ASGI handler would
start a thread for each request, and switch threads for each middleware.
"""

import asyncio
import io
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, cast
from urllib.parse import unquote_to_bytes

from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils import translation

from maklum_arena.common.body_limits import BODY_ERROR_KEY
from maklum_platform.server.asgi_types import (
    Headers,
    Receive,
    Response,
    Scope,
    Send,
    get_header,
    send_response,
    wait_for_disconnect,
)
from maklum_platform.server.connections import REQUEST_THREAD_COUNT, call_with_connection
from maklum_platform.server.request_bodies import BodyReceiver, RequestBody

ENVIRON_KEY = "maklum.environ"
"""The optional key in an ASGI scope of further items for `request.META`."""
MAX_PENDING_REQUESTS = 4096
SEND_TIMEOUT_SECONDS = 60.0
"""A download ends if its client reads no chunk for this long."""
_CHUNK_BYTES = 64 * 1024


class DjangoGateway:
    def __init__(self) -> None:
        self.body_receiver = BodyReceiver()
        self._handler = WSGIHandler()
        self._executor = ThreadPoolExecutor(REQUEST_THREAD_COUNT, "request")
        self._pending_count = 0

    async def serve_request(self, scope: Scope, receive: Receive, send: Send) -> None:
        if get_header(scope, b"content-length") or scope["method"] not in ("GET", "HEAD"):
            async with self.body_receiver.receive_body(scope, receive) as body:
                if isinstance(body.error, ConnectionResetError):
                    return
                response = await self.get_response(scope, body)
        else:
            response = await self.get_response(scope)
        await self.send_django_response(scope, receive, send, response)

    async def get_response(self, scope: Scope, body: RequestBody | None = None) -> HttpResponseBase:
        """Pass the request through every middleware and its view.

        The caller must pass a streaming response to `send_django_response`, which closes it.
        """
        return await self.admit_request(self.call_handler, scope, body)

    async def admit_request[*Arguments, Result](
        self, function: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result | HttpResponse:
        """Call `function` on a request thread, or return status 503 if too many requests wait for one."""
        if self._pending_count >= MAX_PENDING_REQUESTS:
            return HttpResponse("The site is overloaded.", "text/plain", 503, headers={"Retry-After": "5"})
        self._pending_count += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._executor, function, *arguments)
        finally:
            self._pending_count -= 1

    async def run_in_thread[*Arguments, Result](
        self, function: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        """Call `function`, which may use the database, on a request thread."""
        return await asyncio.wrap_future(self._executor.submit(lambda: call_with_connection(function, *arguments)))

    async def send_django_response(
        self, scope: Scope, receive: Receive, send: Send, response: HttpResponseBase
    ) -> None:
        headers = encode_headers(response)
        if isinstance(response, HttpResponse):
            return await send_response(send, Response(response.status_code, headers, response.content))
        disconnect = asyncio.create_task(wait_for_disconnect(receive))
        try:
            await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
            more_body = True
            while more_body and not disconnect.done():
                chunk = b"" if scope["method"] == "HEAD" else await self.run_in_thread(_read_chunk, response)
                more_body = len(chunk) >= _CHUNK_BYTES
                try:
                    async with asyncio.timeout(SEND_TIMEOUT_SECONDS):
                        await send({"type": "http.response.body", "body": chunk, "more_body": more_body})
                except TimeoutError:
                    break
        finally:
            disconnect.cancel()
            await self.run_in_thread(response.close)
        return None

    def call_handler(self, scope: Scope, body: RequestBody | None) -> HttpResponseBase:
        response = self._handler(_build_environ(scope, body), lambda *_: None)  # type: ignore[arg-type]
        if response.streaming:
            close_old_connections()  # The next chunk may be read by another thread.
        else:
            response.close()
        return response


def encode_headers(response: HttpResponseBase) -> Headers:
    cookies = [("set-cookie", cookie.OutputString()) for cookie in response.cookies.values()]
    return [(name.lower().encode(), value.encode("latin-1")) for name, value in (*response.items(), *cookies)]


def _read_chunk(response: HttpResponseBase) -> bytes:
    """At least `_CHUNK_BYTES` of a streaming response, or all that remains."""
    buffer = bytearray()
    with translation.override(response.get("Content-Language")):
        for part in cast(StreamingHttpResponse, response):
            buffer += part
            if len(buffer) >= _CHUNK_BYTES:
                break
    return bytes(buffer)


def _build_environ(scope: Scope, body: RequestBody | None) -> dict[str, Any]:
    environ: dict[str, Any] = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.input": io.BytesIO(),
        "wsgi.errors": sys.stderr,
        **scope.get(ENVIRON_KEY, {}),
    }
    for name, value in scope["headers"]:
        # With an underscore, a client could imitate a header that the reverse proxy sets.
        if b"_" in name or name == b"content-length":
            continue
        key = "CONTENT_TYPE" if name == b"content-type" else f"HTTP_{name.decode('latin-1').upper().replace('-', '_')}"
        separator = "; " if name == b"cookie" else ","
        text = value.decode("latin-1")
        environ[key] = f"{environ[key]}{separator}{text}" if key in environ else text
    if body and body.error:
        environ[BODY_ERROR_KEY] = body.error
    elif body:
        environ |= {"CONTENT_LENGTH": str(body.size), "wsgi.input": body.file}
    return environ
