"""Records the queries behind a computed value, and tests later whether they still return the same rows.

If they do, the same code would compute the same value. So a cache that uses a trace needs no invalidation calls, and
observes every write of every process. Repeating the SQL costs a fraction of building it and rendering its rows.
"""

import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from typing import Any, NamedTuple

from django.db import connection

MAX_AGE_SECONDS = 60
"""Bounds the age of whatever a value takes from the clock or from files."""
_QUERY_OVERHEAD_BYTES = 300

type _Row = tuple[Any, ...]


class _Query(NamedTuple):
    sql: str
    parameters: Sequence[Any] | None
    digest: bytes


@dataclass
class QueryTrace:
    queries: list[_Query] = field(default_factory=list)
    is_read_only: bool = True
    expires_at: float = field(default_factory=lambda: time.time() + MAX_AGE_SECONDS)
    """No later than the earliest future time in any row: at a deadline, a page changes without a write."""

    def is_current(self) -> bool:
        if time.time() >= self.expires_at:
            return False
        with connection.cursor() as cursor:
            for query in self.queries:
                cursor.execute(query.sql, query.parameters)
                if _hash_rows(cursor.fetchall()) != query.digest:
                    return False
        return True

    def estimate_bytes(self) -> int:
        # A Python object for each parameter takes several times the length of its text.
        return sum(_QUERY_OVERHEAD_BYTES + len(query.sql) + 8 * len(repr(query.parameters)) for query in self.queries)


_active_traces: ContextVar[tuple[QueryTrace, ...]] = ContextVar("active_traces", default=())


@contextmanager
def trace_queries() -> Iterator[QueryTrace]:
    """Record this thread's queries. An enclosing trace records them too."""
    trace, outer_traces = QueryTrace(), _active_traces.get()
    with _active_traces.set((*outer_traces, trace)):
        if outer_traces:
            yield trace
        else:
            with connection.execute_wrapper(_record_query):
                yield trace


def _record_query(execute: Callable[..., Any], sql: str, parameters: Any, many: bool, context: dict[str, Any]) -> Any:
    wrapper, traces = context["cursor"], _active_traces.get()
    if isinstance(wrapper.cursor, _BufferedCursor):
        wrapper.cursor = wrapper.cursor.cursor
    result = execute(sql, parameters, many, context)
    if not sql.lstrip("( \n").startswith("SELECT"):
        for trace in traces:
            trace.is_read_only = False
        return result
    rows = wrapper.fetchall()
    wrapper.cursor = _BufferedCursor(wrapper.cursor, iter(rows))
    query, next_time = _Query(sql, parameters, _hash_rows(rows)), _find_next_time(rows)
    for trace in traces:
        trace.queries.append(query)
        trace.expires_at = min(trace.expires_at, next_time)
    return result


def _hash_rows(rows: list[_Row]) -> bytes:
    return hashlib.sha256(repr(rows).encode()).digest()


def _find_next_time(rows: list[_Row]) -> float:
    """The earliest future timestamp in `rows`, or infinity. SQLite returns naive times in UTC."""
    now = time.time()
    times = {value for row in rows for value in row if type(value) is datetime}
    timestamps = (value.replace(tzinfo=value.tzinfo or UTC).timestamp() for value in times)
    return min((timestamp for timestamp in timestamps if timestamp > now), default=float("inf"))


@dataclass
class _BufferedCursor:
    """Returns the rows that the trace has already fetched from `cursor`."""

    cursor: Any
    rows: Iterator[_Row]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.cursor, name)

    def __iter__(self) -> Iterator[_Row]:
        return self.rows

    def fetchone(self) -> _Row | None:
        return next(self.rows, None)

    def fetchmany(self, size: int = 1) -> list[_Row]:
        return list(islice(self.rows, size))

    def fetchall(self) -> list[_Row]:
        return list(self.rows)
