"""The mailbox of one open stream."""

import asyncio
from collections.abc import Hashable

from maklum_arena.events.access import SessionAccess
from maklum_platform.server.asgi_types import Response
from maklum_platform.server.streams.rendering import Event, Render, TopicRequest


class Subscriber:
    """Holds one message at most. An event has the whole content, so a slow reader needs only the newest."""

    __slots__ = ("_message", "_waiter", "access", "audience", "is_closed", "request", "revision")

    def __init__(self, request: TopicRequest) -> None:
        self.request = request
        self.audience: Hashable = None
        self.access: SessionAccess | None = None
        self.revision = b""
        self.is_closed = False
        self._message: Event | Response | None = None
        self._waiter: asyncio.Future[None] | None = None

    @property
    def has_unsent_message(self) -> bool:
        return self._message is not None

    def put_render(self, render: Render) -> None:
        if render.revision != self.revision:
            self.revision = render.revision
            self.put_message(render.event)

    def put_message(self, message: Event | Response) -> None:
        """A `Response` is the refusal that ends the stream."""
        if not self.is_closed:
            self._message, self.is_closed = message, isinstance(message, Response)
            if self._waiter and not self._waiter.done():
                self._waiter.set_result(None)

    async def get_message(self) -> Event | Response:
        while self._message is None:
            self._waiter = asyncio.get_running_loop().create_future()
            await self._waiter
        message, self._message = self._message, None
        return message
