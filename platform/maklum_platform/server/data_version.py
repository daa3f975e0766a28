"""Reads, on the event loop, a value that changes whenever any process commits a write to the database."""

import asyncio
import sqlite3
from collections.abc import Hashable
from typing import Any, Protocol

import psycopg
from django.db import connection
from psycopg import pq

_TIMEOUT_SECONDS = 2


class DataVersionReader(Protocol):
    async def read_version(self) -> Hashable:
        """Reflects every commit before the call. After a database error it equals no other version."""

    def close(self) -> None: ...


def create_version_reader() -> DataVersionReader:
    return _SqliteReader() if connection.vendor == "sqlite" else _PostgresReader()


class _SqliteReader:
    def __init__(self) -> None:
        self._path = connection.settings_dict["NAME"]
        self._connection: sqlite3.Connection | None = None

    async def read_version(self) -> Hashable:
        try:
            # With no busy timeout, this never blocks the event loop.
            self._connection = self._connection or sqlite3.connect(self._path, timeout=0)
            # The counter is comparable only within one connection.
            return self._connection, self._connection.execute("PRAGMA data_version").fetchall()[0]
        except sqlite3.Error:
            self.close()
            return object()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None


class _PostgresReader:
    """The version is the snapshot: the set of finished transactions. Concurrent callers share a query."""

    def __init__(self) -> None:
        self._connection: psycopg.AsyncConnection | None = None
        self._waiters: list[asyncio.Future[Hashable]] = []
        self._task: asyncio.Task[None] | None = None

    async def read_version(self) -> Hashable:
        # A query that is already in flight may precede a commit that this caller must observe.
        waiter: asyncio.Future[Hashable] = asyncio.get_running_loop().create_future()
        self._waiters.append(waiter)
        self._task = self._task or asyncio.create_task(self._serve_waiters())
        return await waiter

    def close(self) -> None:
        if self._connection:
            self._connection.pgconn.finish()
        self._connection = None

    async def _serve_waiters(self) -> None:
        while self._waiters:
            waiters, self._waiters = self._waiters, []
            try:
                async with asyncio.timeout(_TIMEOUT_SECONDS):
                    version = await self._query_snapshot()
            except psycopg.Error, OSError:
                self.close()
                version = object()
            for waiter in waiters:
                if not waiter.done():
                    waiter.set_result(version)
        self._task = None

    async def _query_snapshot(self) -> Hashable:
        if self._connection is None:
            parameters: dict[str, Any] = connection.get_connection_params() | {"cursor_factory": None}
            self._connection = await psycopg.AsyncConnection.connect(**parameters)
        # libpq directly: a cursor would take longer than all the rest of a cached response.
        pgconn, loop = self._connection.pgconn, asyncio.get_running_loop()
        pgconn.send_query(b"SELECT pg_current_snapshot()")
        socket, is_readable = pgconn.socket, asyncio.Event()
        loop.add_reader(socket, is_readable.set)
        try:
            results = []
            while True:
                while pgconn.is_busy():
                    await is_readable.wait()
                    is_readable.clear()
                    pgconn.consume_input()
                if (result := pgconn.get_result()) is None:
                    break
                results.append(result)
        finally:
            loop.remove_reader(socket)
        if results[0].status != pq.ExecStatus.TUPLES_OK:
            raise psycopg.OperationalError(results[0].get_error_message())
        return self._connection, results[0].get_value(0, 0)
