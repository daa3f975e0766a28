"""A stored response in each content coding, with an entity tag for conditional requests."""

import gzip
import hashlib
import re
from functools import lru_cache

from maklum_platform.server.asgi_types import Headers, Response

_GZIP_PATTERN = re.compile(rb"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))", re.IGNORECASE)
_MAX_COMPRESSED_FRACTION = 0.9
_NOT_MODIFIED_HEADERS = b"cache-control", b"etag", b"vary"


class Representations:
    def __init__(self, headers: Headers, body: bytes, compression_level: int) -> None:
        """`headers` must name Accept-Encoding in Vary, and have no Content-Length."""
        # Only the content determines the tag, so all processes agree on it, and it reveals no other change.
        self._tag = b'"%s"' % hashlib.sha256(body).hexdigest()[:24].encode()
        headers = [*headers, (b"etag", b"W/" + self._tag)]
        self._not_modified = Response(304, [header for header in headers if header[0] in _NOT_MODIFIED_HEADERS])
        self._identity = self._compressed = _build_response(headers, body)
        compressed_body = gzip.compress(body, compression_level, mtime=0)
        if len(compressed_body) < len(body) * _MAX_COMPRESSED_FRACTION:
            self._compressed = _build_response([*headers, (b"content-encoding", b"gzip")], compressed_body)
        self.size_bytes = len(body) + len(compressed_body)

    def select_response(self, request_headers: dict[bytes, bytes]) -> Response:
        if self._tag in request_headers.get(b"if-none-match", b""):
            return self._not_modified
        return self._compressed if _accepts_gzip(request_headers.get(b"accept-encoding", b"")[:200]) else self._identity


def _build_response(headers: Headers, body: bytes) -> Response:
    return Response(200, [*headers, (b"content-length", b"%d" % len(body))], body)


@lru_cache(maxsize=64)
def _accepts_gzip(accept_encoding: bytes) -> bool:
    return bool(_GZIP_PATTERN.search(accept_encoding))
