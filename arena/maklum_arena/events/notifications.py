"""Announces each committed write through Redis, so that the web processes of every machine look for changes at once.

A notification has no content, and a lost one only delays an event: web processes also read the database's version.
"""

import logging
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from django.conf import settings
from django.db import connection as default_connection
from django.db.backends.base.base import BaseDatabaseWrapper
from redis import Redis, RedisError

REDIS_CHANNEL = "maklum:commits"
REDIS_RETRY_SECONDS = 5.0

_retry_time = 0.0

logger = logging.getLogger(__name__)


def uses_notifications() -> bool:
    """SQLite's version costs microseconds to read, and all its clients are on one machine."""
    return bool(settings.REDIS_URL) and default_connection.vendor != "sqlite"


def install_write_observer(connection: BaseDatabaseWrapper, **_: object) -> None:
    """A receiver of `connection_created`, which is sent again at each reconnection."""
    if uses_notifications() and _observe_write not in connection.execute_wrappers:
        # At index 0, because `connection.execute_wrapper` pops the last item when its block ends.
        connection.execute_wrappers.insert(0, _observe_write)


def _observe_write(execute: Callable[..., Any], sql: str, parameters: Any, many: bool, context: dict[str, Any]) -> Any:
    result = execute(sql, parameters, many, context)
    is_write = str(sql).lstrip().startswith(("INSERT", "UPDATE", "DELETE")) and context["cursor"].rowcount
    if is_write and uses_notifications():
        connection = context["connection"]
        if not any(callback is _publish_commit for _, callback, _ in connection.run_on_commit):
            connection.on_commit(_publish_commit)
    return result


def _publish_commit() -> None:
    """After a failure Redis is skipped for `REDIS_RETRY_SECONDS`, so that its timeout does not slow every write."""
    global _retry_time
    if time.monotonic() >= _retry_time:
        try:
            _get_redis_client(settings.REDIS_URL).publish(REDIS_CHANNEL, "")
        except RedisError as error:
            logger.warning("Redis is unavailable, so live pages update with a delay: %s", error)
            _retry_time = time.monotonic() + REDIS_RETRY_SECONDS


@cache
def _get_redis_client(url: str) -> Redis:
    return Redis.from_url(url, socket_connect_timeout=1, socket_timeout=1)
