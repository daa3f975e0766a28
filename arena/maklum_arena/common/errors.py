"""Error responses: HTML pages, or JSON for the API and for a script that sends JSON."""

import sys
from contextlib import suppress

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views import defaults

from maklum_arena.common.disk_space import is_disk_full_error, record_write_failure
from maklum_arena.common.exceptions import MissingFileError


def build_error_response(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if request.path.startswith("/api/") or request.content_type == "application/json":
        return JsonResponse({"detail": message}, status=status)
    return render(request, "error.html", {"message": message}, status=status)


def build_unauthorized_response(request: HttpRequest, detail: str = "") -> HttpResponse:
    message = detail or _("This endpoint requires a valid token, sent as Authorization: Bearer TOKEN.")
    response = build_error_response(request, 401, message)
    response["WWW-Authenticate"] = "Bearer"
    return response


def handle_bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, TooManyFilesSent):
        return build_error_response(request, 400, _("A request may hold only one file. Put several files in a zip."))
    if isinstance(exception, RequestDataTooBig):
        return build_too_large_response(request, settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
    if isinstance(exception, TooManyFieldsSent):
        message = _("A request may hold at most %(limit)d fields.") % {"limit": settings.DATA_UPLOAD_MAX_NUMBER_FIELDS}
        return build_error_response(request, 400, message)
    # The layout of a page may need the Host header, which can be the cause.
    if request.path.startswith("/api/"):
        return build_error_response(request, 400, _("The request is malformed, or its Host header is not allowed."))
    return defaults.bad_request(request, exception)


def build_too_large_response(request: HttpRequest, max_bytes: int) -> HttpResponse:
    megabytes = round(max_bytes / 2**19) / 2
    message = _("The request is over the limit of %(limit)s MB.") % {"limit": f"{megabytes:g}"}
    return build_error_response(request, 413, message)


def handle_forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return build_error_response(request, 403, str(exception) or _("You may not do that."))


def handle_not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, MissingFileError):
        return build_error_response(request, 404, str(exception))
    return build_error_response(request, 404, _("This URL does not exist, or you lack permission to view it."))


def handle_csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return build_error_response(
        request, 403, _("The form has expired, or cookies are off. Go back, reload it and try again.")
    )


def handle_server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles an uncaught exception of a view or a middleware."""
    if not is_disk_full_error(sys.exception()):
        if request.path.startswith("/api/"):
            return build_error_response(request, 500, _("The site failed with an internal error. Tell the organiser."))
        return defaults.server_error(request)
    record_write_failure()
    _discard_partial_upload(request)
    message = _("The site's disk is full, so this was not saved. Tell the organiser, and try again later.")
    try:
        return build_error_response(request, 507, message)
    except DatabaseError:  # The page's header reads the session, and SQLite may be unable to open.
        return HttpResponse(message, status=507, content_type="text/plain; charset=utf-8")


def _discard_partial_upload(request: HttpRequest) -> None:
    for handler in request.upload_handlers:
        if isinstance(handler, TemporaryFileUploadHandler):
            with suppress(OSError):  # Closing flushes, which fails again, but still deletes the file.
                handler.upload_interrupted()
