"""The JSON endpoints of the editor's page, which cannot use the API because that ignores session cookies."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from ninja import Schema
from pydantic import ValidationError

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.http import UserRequest
from maklum_arena.common.schemas import Json
from maklum_arena.editor import selectors
from maklum_arena.editor.schemas import DraftFilesIn, DraftIn, DraftSubmissionIn, RunIn
from maklum_arena.editor.serializers import serialize_run
from maklum_arena.editor.services import drafts, runs
from maklum_arena.events.topics import declare_topic, is_rendering_event
from maklum_arena.models.constants import MAX_NAME_LENGTH

_RUN_MAX_AGE_SECONDS = 10
"""A worker goes offline without a write."""


def _create_endpoint(*methods: str) -> Callable[[Callable[..., Json]], Callable[..., HttpResponse]]:
    """A decorator that requires a login, and responds with JSON, also for errors."""

    def decorate_view(view: Callable[..., Json]) -> Callable[..., HttpResponse]:
        @never_cache
        @require_http_methods(methods)
        @wraps(view)
        def respond(request: UserRequest, **arguments: Any) -> HttpResponse:
            # On a shared computer, a tab can outlive its user's login and send the next user's cookies.
            page_user_id = request.headers.get("X-Editor-User", str(request.user.pk))
            if not request.user.is_authenticated or page_user_id != str(request.user.pk):
                return JsonResponse({"detail": _("Your login has ended")}, status=401)
            try:
                return JsonResponse(view(request, **arguments))
            except ServiceError as error:
                return JsonResponse({"detail": str(error)}, status=error.status)
            except PermissionDenied as error:
                return JsonResponse({"detail": str(error)}, status=403)
            except Http404:
                detail = _("This URL does not exist, or you lack permission to view it.")
                return JsonResponse({"detail": detail}, status=404)

        return respond

    return decorate_view


def _parse_body[T: Schema](request: UserRequest, schema: type[T]) -> T:
    try:
        return schema.model_validate_json(request.body)
    except ValidationError as error:
        raise ServiceError("; ".join(f"{item['loc']}: {item['msg']}" for item in error.errors())) from None


@_create_endpoint("POST")
def create_draft(request: UserRequest) -> Json:
    return {"url": drafts.create_draft(request.user, _parse_body(request, DraftIn)).get_absolute_url()}


@_create_endpoint("GET", "PUT")
def handle_files_request(request: UserRequest, pk: int) -> Json:
    """GET omits the files if the query names the current `revision`. An event has only the revision."""
    if request.method == "PUT":
        payload = _parse_body(request, DraftFilesIn)
        return {"revision": drafts.save_draft_files(request.user, pk, payload.revision, payload.files).revision}
    draft = selectors.get_draft_or_404(request.user, pk)
    declare_topic(request)
    is_current = is_rendering_event() or request.GET.get("revision") == str(draft.revision)
    return {"revision": draft.revision, "files": None if is_current else draft.files}


@_create_endpoint("POST")
def submit_draft(request: UserRequest, pk: int) -> Json:
    draft = selectors.get_draft_or_404(request.user, pk)
    version, submission = drafts.submit_draft(draft, _parse_body(request, DraftSubmissionIn))
    return {"url": (submission or version).get_absolute_url()}


@_create_endpoint("POST")
def create_run(request: UserRequest) -> Json:
    return {"id": runs.create_run(request.user, _parse_body(request, RunIn)).pk}


@_create_endpoint("GET", "DELETE")
def handle_run_request(request: UserRequest, pk: int) -> Json:
    run = selectors.get_run_or_404(request.user, pk)
    if request.method == "DELETE":
        run.delete()
        return {}
    declare_topic(request, max_age_seconds=_RUN_MAX_AGE_SECONDS)
    return serialize_run(run, include_replays=True)


@_create_endpoint("GET")
def search_opponents(request: UserRequest) -> Json:
    return {"items": selectors.search_opponents(request.user, request.GET.get("name", "")[:MAX_NAME_LENGTH])}
