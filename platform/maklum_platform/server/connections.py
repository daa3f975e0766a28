"""Database connections of a web process."""

from collections.abc import Callable
from typing import Any

from django.db import DEFAULT_DB_ALIAS, close_old_connections, connections
from psycopg import Connection, OperationalError
from psycopg_pool import ConnectionPool

REQUEST_THREAD_COUNT = 24
MAX_CONNECTION_COUNT = REQUEST_THREAD_COUNT + 1
"""The page cache reads the database's version on a connection of its own."""


def enable_connection_pool() -> None:
    """Call this after the last fork: a pool's threads and sockets cannot be shared with a child process."""
    connection = connections[DEFAULT_DB_ALIAS]
    connection.close()
    if connection.vendor == "sqlite":
        return  # Request threads never exit, and each keeps its connection.
    connection.settings_dict["CONN_MAX_AGE"] = 0
    connection.settings_dict["OPTIONS"]["pool"] = {
        # One connection for each thread, so that no request waits for the pool.
        "min_size": REQUEST_THREAD_COUNT,
        "timeout": 10,
        "reconnect_timeout": 5,
        "check": _check_connection,
    }


def call_with_connection[*Arguments, Result](
    function: Callable[[*Arguments], Result], *arguments: *Arguments
) -> Result:
    """Call `function` on a request thread but outside a request, and return its connection to the pool."""
    close_old_connections()
    try:
        return function(*arguments)
    finally:
        close_old_connections()


def _check_connection(connection: Connection[Any]) -> None:
    try:
        ConnectionPool.check_connection(connection)
    except OperationalError:
        # After a database restart all are broken, and the pool would test each in turn with a growing delay.
        connections[DEFAULT_DB_ALIAS].pool.drain()  # type: ignore[attr-defined]
        raise
