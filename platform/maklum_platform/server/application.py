"""The ASGI application of a web process. It serves on the event loop what needs no thread, and the rest by Django."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence

from django.conf import settings
from django.urls import reverse

from maklum_platform.server.asgi_types import Handler, Receive, Scope, Send
from maklum_platform.server.gateway import DjangoGateway
from maklum_platform.server.page_cache import PageCache
from maklum_platform.server.static_server import StaticServer
from maklum_platform.server.streams.server import StreamServer, is_stream_request

type BackgroundTask = Callable[[], Awaitable[None]]

_TASK_RESTART_DELAY_SECONDS = 1

logger = logging.getLogger(__name__)


def create_application() -> Application:
    reverse("home")  # Imports every view at startup instead of during the first request.
    gateway = DjangoGateway()
    routes: list[tuple[str, Handler]] = [(settings.STATIC_URL, StaticServer().serve_request)]
    return Application(gateway, routes)


class Application:
    """`routes` pairs a path prefix with its handler."""

    def __init__(self, gateway: DjangoGateway, routes: Sequence[tuple[str, Handler]]) -> None:
        self.gateway = gateway
        self.page_cache = PageCache(gateway)
        self._routes = routes
        self.streams = StreamServer(gateway)
        self._background_tasks: list[BackgroundTask] = [
            self.streams.hub.run,
            self.streams.send_heartbeats,
            self.streams.close_on_signal,
        ]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._run_lifespan(receive, send)
        if is_stream_request(scope):
            return await self.streams.serve_stream(scope, receive, send)
        for prefix, handler in self._routes:
            if scope["path"].startswith(prefix):
                return await handler(scope, receive, send)
        return await self.page_cache.serve_request(scope, receive, send)

    async def _run_lifespan(self, receive: Receive, send: Send) -> None:
        await receive()
        tasks = [asyncio.create_task(_supervise_task(task)) for task in self._background_tasks]
        await send({"type": "lifespan.startup.complete"})
        await receive()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self.page_cache.version_reader.close()
        await send({"type": "lifespan.shutdown.complete"})


async def _supervise_task(task: BackgroundTask) -> None:
    while True:
        try:
            return await task()
        except Exception:
            logger.exception("The background task %r failed. Restarting it.", task)
            await asyncio.sleep(_TASK_RESTART_DELAY_SECONDS)
