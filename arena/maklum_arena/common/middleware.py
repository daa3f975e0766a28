"""Middleware that validates each request's size and URL, and sets the admin's Content Security Policy."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.csp import CSP
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from maklum_arena.common.body_limits import BODY_ERROR_KEY, BodyBufferFullError, BodyTooLargeError, get_body_limit
from maklum_arena.common.errors import build_error_response, build_too_large_response
from maklum_arena.common.exceptions import ServiceError

type GetResponse = Callable[[HttpRequest], HttpResponse]


def reject_invalid_requests(get_response: GetResponse) -> GetResponse:
    def middleware(request: HttpRequest) -> HttpResponse:
        if body_error := request.META.get(BODY_ERROR_KEY):
            return _build_body_error_response(request, body_error)
        content_length = request.headers.get("Content-Length", "")
        max_bytes = get_body_limit(request.content_type or "")
        if content_length.isdecimal() and int(content_length) > max_bytes:
            return build_too_large_response(request, max_bytes)
        # PostgreSQL raises an error for a NUL character in a query parameter.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return build_error_response(request, 400, _("The URL contains a NUL character."))
        return get_response(request)

    return middleware


def _build_body_error_response(request: HttpRequest, error: Exception) -> HttpResponse:
    match error:
        case BodyTooLargeError(max_bytes=max_bytes):
            return build_too_large_response(request, max_bytes)
        case TimeoutError():
            return build_error_response(request, 408, _("The request timed out before all of it arrived. Try again."))
        case BodyBufferFullError():
            response = build_error_response(request, 503, _("Too many uploads are in progress. Try again in a minute."))
            response["Retry-After"] = "60"
            return response
    raise error


class ServiceErrorMiddleware(MiddlewareMixin):
    """Shows the message of a `ServiceError` that a page's view does not handle."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, ServiceError):
            return build_error_response(request, exception.status, str(exception))
        return None


def set_admin_content_policy(get_response: GetResponse) -> GetResponse:
    """The admin's theme evaluates expressions and sets inline styles. Other origins remain blocked."""
    policy = settings.SECURE_CSP | {
        "script-src": [CSP.SELF, CSP.UNSAFE_EVAL],
        "style-src": [CSP.SELF, CSP.UNSAFE_INLINE],
    }

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.path.startswith("/admin/"):
            response._csp_config = policy  # type: ignore[attr-defined]
        return response

    return middleware
