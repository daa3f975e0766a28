"""Waits for any process to commit a write."""

import asyncio
from collections.abc import Callable
from contextlib import closing, suppress

from django.conf import settings
from django.db import connection
from redis import RedisError
from redis.asyncio import Redis

from maklum_arena.events.notifications import REDIS_CHANNEL, REDIS_RETRY_SECONDS, uses_notifications
from maklum_platform.server.data_version import create_version_reader

_SQLITE_INTERVAL_SECONDS = _NOTIFIED_INTERVAL_SECONDS = 0.02
_POSTGRESQL_INTERVAL_SECONDS = 0.05
_NOTIFICATION_TIMEOUT_SECONDS = 0.5
"""Bounds the delay of a change whose notification was lost."""


async def watch_commits(on_commit: Callable[[], None]) -> None:
    """Call `on_commit` at the start and whenever the database's version has changed, until cancelled."""
    version: object = None
    interval_seconds = _SQLITE_INTERVAL_SECONDS if connection.vendor == "sqlite" else _POSTGRESQL_INTERVAL_SECONDS

    async def compare_version() -> None:
        nonlocal version
        previous_version, version = version, await reader.read_version()
        if version != previous_version:
            on_commit()

    async def follow_notifications() -> None:
        client = Redis.from_url(settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=2)
        async with client, client.pubsub() as subscription:
            await subscription.subscribe(REDIS_CHANNEL)
            while True:
                await subscription.get_message(timeout=_NOTIFICATION_TIMEOUT_SECONDS)
                while await subscription.get_message():
                    pass
                await compare_version()
                await asyncio.sleep(_NOTIFIED_INTERVAL_SECONDS)

    with closing(create_version_reader()) as reader:
        while True:
            if uses_notifications():
                with suppress(RedisError, OSError):
                    await follow_notifications()
            for _ in range(round(REDIS_RETRY_SECONDS / interval_seconds)):
                await compare_version()
                await asyncio.sleep(interval_seconds)
