"""Receives a whole request body on the event loop, so that a slow upload occupies no thread."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile

from maklum_arena.common.body_limits import BodyBufferFullError, BodyTooLargeError, get_body_limit
from maklum_platform.server.asgi_types import Receive, Scope, get_header

IDLE_TIMEOUT_SECONDS = 30.0
MIN_BYTES_PER_SECOND = 4096
"""The lowest mean rate, after a grace period of `IDLE_TIMEOUT_SECONDS`."""
MAX_BUFFERED_BYTES = 1024**3
"""For all bodies of one process, in memory and on disk."""
_MAX_MEMORY_BYTES = 32 * 1024**2
_MAX_MEMORY_BYTES_PER_BODY = 64 * 1024


@dataclass
class RequestBody:
    """If `error` is set, the body was not stored, and Django responds with the matching status."""

    file: SpooledTemporaryFile[bytes]
    size: int = 0
    error: Exception | None = None


class BodyReceiver:
    def __init__(self) -> None:
        self.buffered_bytes = 0

    @asynccontextmanager
    async def receive_body(self, scope: Scope, receive: Receive) -> AsyncIterator[RequestBody]:
        body = RequestBody(SpooledTemporaryFile(_MAX_MEMORY_BYTES_PER_BODY))  # noqa: SIM115
        try:
            try:
                await self._store_body(scope, receive, body)
            except (BodyTooLargeError, BodyBufferFullError, OSError) as error:
                body.error = error
            yield body
        finally:
            self.buffered_bytes -= body.size
            with suppress(OSError):  # Closing flushes, which fails on a full disk, but still deletes the file.
                body.file.close()

    async def _store_body(self, scope: Scope, receive: Receive, body: RequestBody) -> None:
        max_bytes = get_body_limit(get_header(scope, b"content-type").decode("latin-1"))
        content_length = get_header(scope, b"content-length")
        if content_length.isdigit() and int(content_length) > max_bytes:
            raise BodyTooLargeError(max_bytes)
        async with aclosing(_receive_chunks(receive, max_bytes)) as chunks:
            async for chunk in chunks:
                try:
                    self._store_chunk(body, chunk)
                except BodyBufferFullError, OSError:
                    # A client that is still sending would get a connection reset instead of the response.
                    async for _ in chunks:
                        pass
                    raise
        body.file.seek(0)

    def _store_chunk(self, body: RequestBody, chunk: bytes) -> None:
        # A body that fits in memory is a form or an API call, which a crowd of uploads must not block.
        is_small = body.size + len(chunk) <= _MAX_MEMORY_BYTES_PER_BODY
        if self.buffered_bytes + len(chunk) > MAX_BUFFERED_BYTES - (0 if is_small else MAX_BUFFERED_BYTES // 16):
            raise BodyBufferFullError
        self.buffered_bytes += len(chunk)
        body.size += len(chunk)
        if chunk and self.buffered_bytes > _MAX_MEMORY_BYTES:
            body.file.rollover()
        body.file.write(chunk)


async def _receive_chunks(receive: Receive, max_bytes: int) -> AsyncGenerator[bytes]:
    start_time, received_bytes = time.monotonic(), 0
    while True:
        lag_seconds = time.monotonic() - start_time - received_bytes / MIN_BYTES_PER_SECOND
        async with asyncio.timeout(IDLE_TIMEOUT_SECONDS - max(0, lag_seconds)):
            message = await receive()
        if message["type"] == "http.disconnect":
            raise ConnectionResetError
        received_bytes += len(chunk := message.get("body", b""))
        if received_bytes > max_bytes:
            raise BodyTooLargeError(max_bytes)
        yield chunk
        if not message.get("more_body"):
            return
