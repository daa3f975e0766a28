"""Serves static files from memory. Each is read and compressed once, at its first request."""

import asyncio
import mimetypes
from pathlib import Path

from django.conf import settings

from maklum_platform.server.asgi_types import Receive, Response, Scope, Send, send_response
from maklum_platform.server.representations import Representations
from maklum_platform.static_files import compute_hash_prefix, list_static_files, split_hash_prefix

_COMPRESSION_LEVEL = 9
_IMMUTABLE = (b"cache-control", b"public, max-age=31536000, immutable")
_REVALIDATED = (b"cache-control", b"no-cache")
_TEXT_HEADERS = [(b"content-type", b"text/plain")]
# Python's own table, because that of the operating system may lack a type or give JavaScript a wrong one.
_MIME_TYPES = mimetypes.MimeTypes()


class StaticServer:
    def __init__(self) -> None:
        self._hash_prefix = compute_hash_prefix()
        self._files: dict[str, asyncio.Future[Representations]] = {}

    async def serve_request(self, scope: Scope, receive: Receive, send: Send) -> None:
        prefix, name = split_hash_prefix(scope["path"].removeprefix(settings.STATIC_URL))
        if (path := list_static_files().get(name)) is None:
            return await send_response(send, Response(404, _TEXT_HEADERS, b"Not found"))
        if scope["method"] not in ("GET", "HEAD"):
            return await send_response(send, Response(405, [(b"allow", b"GET, HEAD")]))
        if settings.DEBUG or name not in self._files:
            self._files[name] = asyncio.get_running_loop().run_in_executor(None, _load_file, path)
        try:
            representations = await asyncio.shield(self._files[name])
        except OSError:
            self._files.pop(name, None)
            raise
        response = representations.select_response(dict(scope["headers"]))
        # A page from before an upgrade gets the current file, which must not be stored under its old hash.
        cache_control = _IMMUTABLE if prefix == self._hash_prefix else _REVALIDATED
        return await send_response(send, response._replace(headers=[*response.headers, cache_control]))


def _load_file(path: Path) -> Representations:
    content_type = _MIME_TYPES.guess_file_type(path)[0] or "application/octet-stream"
    if content_type.startswith("text/"):
        content_type += "; charset=utf-8"
    headers = [
        (b"content-type", content_type.encode()),
        (b"x-content-type-options", b"nosniff"),
        (b"access-control-allow-origin", b"*"),  # For a replay that is embedded in a sandboxed frame.
        (b"vary", b"Accept-Encoding"),
    ]
    return Representations(headers, path.read_bytes(), _COMPRESSION_LEVEL)
