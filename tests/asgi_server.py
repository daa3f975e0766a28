"""The real ASGI application, served by Granian in a thread of the test process."""

import asyncio
import threading
from contextlib import contextmanager
from typing import NamedTuple

from django.db import connections
from granian.constants import Interfaces
from granian.server.embed.asyncio import Server

from maklum_platform.server.application import Application, create_application
from maklum_platform.server.connections import REQUEST_THREAD_COUNT
from tests.live_site import find_free_port, is_listening, wait_until


class AsgiServer(NamedTuple):
    application: Application
    port: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"


@contextmanager
def serve_application():
    """Each call acts as one more web process on the test database, whose commits must be real."""
    application, port = create_application(), find_free_port()
    server = Server(application, port=port, interface=Interfaces.ASGI, websockets=False, log_enabled=False)
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_until_complete, args=[server.serve()], daemon=True)
    thread.start()
    try:
        wait_until(lambda: is_listening(port), interval=0.005)
        yield AsgiServer(application, port)
    finally:
        loop.call_soon_threadsafe(application.streams.close_streams)
        asyncio.run_coroutine_threadsafe(_close_connections(application), loop).result(60)
        loop.call_soon_threadsafe(server.stop)
        thread.join(60)


async def _close_connections(application):
    """The test database cannot be dropped while a request thread is connected to it."""
    barrier = threading.Barrier(REQUEST_THREAD_COUNT)

    def close_connection():
        barrier.wait(30)
        connections.close_all()

    await asyncio.gather(*(application.gateway.run_in_thread(close_connection) for _ in range(REQUEST_THREAD_COUNT)))
