"""Limits the concurrent downloads that anyone may start and that query the database as they stream."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.http import StreamingHttpResponse
from django.utils.translation import gettext as _

from maklum_arena.common.exceptions import QuotaExceededError
from maklum_arena.common.http import build_attachment_headers

MAX_STREAMS = 3
"""Per web process. Each competes with pages for the CPU, and keeps a batch of records in memory."""

_stream_semaphore = threading.Semaphore(MAX_STREAMS)


def build_limited_response(parts: Iterable[str], content_type: str, filename: str) -> StreamingHttpResponse:
    headers = build_attachment_headers(filename)
    if not _stream_semaphore.acquire(blocking=False):
        raise QuotaExceededError(_("Too many downloads are in progress. Try again in a minute."))
    return StreamingHttpResponse(_LimitedStream(parts), content_type, headers=headers)


@dataclass
class _LimitedStream:
    parts: Iterable[str]

    def __iter__(self) -> Iterator[str]:
        return iter(self.parts)

    def close(self) -> None:
        """Release the semaphore. Django calls this when it closes the response, even if it was not read."""
        _stream_semaphore.release()
