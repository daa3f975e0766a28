"""Serves anonymous pages and API reads from memory, for as long as a fresh render would give the same response.

Each request reads the database's version. If anything was committed since the entry was last validated, the entry's
queries are repeated, and the page is rendered again only if their rows differ. No write has to invalidate anything.

Only these responses are compressed. They hold no secret, so their length reveals none (the BREACH attack).
"""

import asyncio
import time
from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, parse_cookie
from django.utils.cache import patch_vary_headers
from django.utils.translation import get_language_from_request

from maklum_arena.common.query_traces import QueryTrace, trace_queries
from maklum_arena.common.shared_pages import SHARED_PAGES_KEY, SharedPages
from maklum_arena.common.sized_cache import SizedCache
from maklum_arena.common.themes import THEME_COOKIE_NAME, get_theme
from maklum_platform.server.asgi_types import Receive, Scope, Send, get_header, send_response
from maklum_platform.server.connections import call_with_connection
from maklum_platform.server.data_version import create_version_reader
from maklum_platform.server.gateway import ENVIRON_KEY, DjangoGateway, encode_headers
from maklum_platform.server.representations import Representations

MAX_CACHE_BYTES = 64 * 1024**2
REVALIDATION_SECONDS = 1.0
"""A query that reads the database's clock can change its rows without a commit."""
_ENTRY_OVERHEAD_BYTES = 4096
_COMPRESSION_LEVEL = 6
_KEY_HEADERS = b"host", b"x-forwarded-proto"


class _Key(NamedTuple):
    path: bytes
    query: bytes
    header_values: tuple[bytes | None, ...]
    language: str
    theme: str


@dataclass
class _Entry:
    representations: Representations
    trace: QueryTrace
    version: Hashable = None
    """The database's version before the last validation or render."""
    validated_at: float = 0
    """The monotonic time at which that began."""


class PageCache:
    def __init__(self, gateway: DjangoGateway) -> None:
        self.entries: SizedCache[_Key, _Entry] = SizedCache(MAX_CACHE_BYTES)
        self.version_reader = create_version_reader()
        self._gateway = gateway
        self._signed_in_environ = {SHARED_PAGES_KEY: SharedPages()}
        self._refreshes: dict[_Key, asyncio.Event] = {}
        self._private_cookie_names = {settings.SESSION_COOKIE_NAME, CookieStorage.cookie_name}

    async def serve_request(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        cookies = parse_cookie(get_header(scope, b"cookie").decode("latin-1")) if b"cookie" in headers else {}
        is_anonymous = b"authorization" not in headers and self._private_cookie_names.isdisjoint(cookies)
        if scope["method"] != "GET":
            return await self._gateway.serve_request(scope, receive, send)
        if not is_anonymous:
            return await self._gateway.serve_request(scope | {ENVIRON_KEY: self._signed_in_environ}, receive, send)
        key = _build_key(scope, headers, cookies)
        result = await self._get_result(key, scope, cookies)
        if isinstance(result, _Entry):
            return await send_response(send, result.representations.select_response(headers))
        return await self._gateway.send_django_response(scope, receive, send, result)

    async def _get_result(self, key: _Key, scope: Scope, cookies: dict[str, str]) -> _Entry | HttpResponseBase:
        arrival_time = time.monotonic()
        version = await self.version_reader.read_version()
        has_waited = False
        while True:
            entry = self.entries.get(key)
            if entry and _is_valid(entry, version, arrival_time):
                return entry
            refresh = self._refreshes.get(key)
            # If the last refresh stored nothing, this response is probably not shareable either.
            if refresh is None or (has_waited and entry is None):
                break
            await refresh.wait()
            has_waited = True
        self._refreshes[key] = refresh = asyncio.Event()
        try:
            return await self._refresh_entry(key, entry, version, _reduce_scope(scope, key, cookies))
        finally:
            if self._refreshes.get(key) is refresh:
                del self._refreshes[key]
            refresh.set()

    async def _refresh_entry(
        self, key: _Key, entry: _Entry | None, version: Hashable, scope: Scope
    ) -> _Entry | HttpResponseBase:
        start_time = time.monotonic()
        result = await self._gateway.admit_request(self._validate_or_render, entry, scope)
        if not isinstance(result, _Entry):
            self.entries.discard(key)
            return result
        result.version, result.validated_at = version, start_time
        if result is not entry:
            size_bytes = result.representations.size_bytes + result.trace.estimate_bytes() + len(repr(key))
            self.entries.put(key, result, size_bytes + _ENTRY_OVERHEAD_BYTES)
        return result

    def _validate_or_render(self, entry: _Entry | None, scope: Scope) -> _Entry | HttpResponseBase:
        try:
            if entry and call_with_connection(entry.trace.is_current):
                return entry
        except DatabaseError:
            pass  # The render reports the error, if it persists.
        with trace_queries() as trace:
            response = self._gateway.call_handler(scope, None)
        if not isinstance(response, HttpResponse) or not trace.is_read_only or not _is_shareable(response):
            return response
        del response["Content-Length"]
        response["Cache-Control"] = "no-cache"  # Browsers and proxies must ask again, so they are never stale either.
        patch_vary_headers(response, ["Accept-Encoding", "Accept-Language", "Authorization", "Cookie"])
        return _Entry(Representations(encode_headers(response), response.content, _COMPRESSION_LEVEL), trace)


def _is_valid(entry: _Entry, version: Hashable, arrival_time: float) -> bool:
    if entry.validated_at > arrival_time:
        return True
    is_recent = arrival_time - entry.validated_at < REVALIDATION_SECONDS and time.time() < entry.trace.expires_at
    return is_recent and entry.version == version


def _is_shareable(response: HttpResponse) -> bool:
    """Rendering a CSRF token always sets its cookie. A view opts out by setting Cache-Control."""
    return response.status_code == 200 and not response.cookies and "Cache-Control" not in response


def _build_key(scope: Scope, headers: dict[bytes, bytes], cookies: dict[str, str]) -> _Key:
    language = _select_language(
        cookies.get(settings.LANGUAGE_COOKIE_NAME, "")[:20], headers.get(b"accept-language", b"")[:500]
    )
    header_values = tuple(map(headers.get, _KEY_HEADERS))
    return _Key(scope["raw_path"], scope["query_string"], header_values, language, get_theme(cookies))


@lru_cache(maxsize=1024)
def _select_language(language_cookie: str, accept_language: bytes) -> str:
    request = HttpRequest()
    request.COOKIES[settings.LANGUAGE_COOKIE_NAME] = language_cookie
    request.META["HTTP_ACCEPT_LANGUAGE"] = accept_language.decode("latin-1")
    return get_language_from_request(request)


def _reduce_scope(scope: Scope, key: _Key, cookies: dict[str, str]) -> Scope:
    """Remove the headers that are not in `key`, so that no view can make a stored response depend on them.

    Two remain for responses that are never stored: the CSRF cookie, and the client's address for rate limits.
    """
    cookie = f"{settings.LANGUAGE_COOKIE_NAME}={key.language}; {THEME_COOKIE_NAME}={key.theme}"
    if (csrf_secret := cookies.get(settings.CSRF_COOKIE_NAME, "")).isalnum():
        cookie += f"; {settings.CSRF_COOKIE_NAME}={csrf_secret}"
    headers = [header for header in zip(_KEY_HEADERS, key.header_values, strict=True) if header[1] is not None]
    headers += [header for header in scope["headers"] if header[0] == b"x-forwarded-for"]
    return scope | {"headers": [*headers, (b"cookie", cookie.encode())]}
