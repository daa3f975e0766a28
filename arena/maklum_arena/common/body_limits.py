"""The size limits of a request body, which the web server applies before Django reads the body."""

from django.conf import settings

from maklum_sandbox.intake import MAX_UPLOAD_BYTES

BODY_ERROR_KEY = "maklum.body_error"
"""The key in `request.META` of the exception that prevented the server from storing the body."""

_FORM_OVERHEAD_BYTES = 64 * 1024


class BodyTooLargeError(Exception):
    def __init__(self, max_bytes: int) -> None:
        super().__init__(f"The request body exceeds {max_bytes} bytes.")
        self.max_bytes = max_bytes


class BodyBufferFullError(Exception):
    """The bodies that this process is receiving have reached their total size limit."""


def get_body_limit(content_type: str) -> int:
    """In bytes. Only a multipart body can hold a file."""
    if content_type.lower().startswith("multipart/form-data"):
        return MAX_UPLOAD_BYTES + _FORM_OVERHEAD_BYTES
    return int(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
