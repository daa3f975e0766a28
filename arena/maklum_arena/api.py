"""The HTTP API: its routers and exception handlers."""

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, ValidationError

from maklum_arena.accounts import api as account_api
from maklum_arena.assignments.api import assignments, extensions, submissions
from maklum_arena.authors import api as author_api
from maklum_arena.bots.api import activity, bots, course_bots, lost_games, versions
from maklum_arena.challenges import api as challenge_api
from maklum_arena.common.authentication import OPTIONAL_TOKEN
from maklum_arena.common.errors import (
    build_error_response,
    build_unauthorized_response,
    handle_forbidden,
    handle_not_found,
)
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.courses import api as course_api
from maklum_arena.editor import api as editor_api
from maklum_arena.gradebook import api as gradebook_api
from maklum_arena.jobs import api as job_api
from maklum_arena.ladders import api as ladder_api
from maklum_arena.matches import api as match_api
from maklum_arena.play import api as play_api
from maklum_arena.replays import api as replay_api
from maklum_arena.rosters.api import imports as roster_imports
from maklum_arena.rosters.api import members as roster_members
from maklum_arena.similarity import api as similarity_api
from maklum_arena.teams import api as team_api
from maklum_arena.tournaments.api import entries, management, presentations, tournaments

api = NinjaAPI(
    title="Mak Lum Arena",
    version="1",
    description="Public data needs no token. Make one under Account, and send it as `Authorization: Bearer TOKEN`.",
    urls_namespace="api",
    auth=OPTIONAL_TOKEN,
)
for module in (
    versions,
    bots,
    course_bots,
    lost_games,
    activity,
    author_api,
    course_api,
    ladder_api,
    job_api,
    match_api,
    replay_api,
    play_api,
    challenge_api,
    tournaments,
    management,
    presentations,
    entries,
    team_api,
    gradebook_api,
    similarity_api,
    account_api,
    roster_imports,
    roster_members,
    assignments,
    submissions,
    extensions,
    editor_api,
):
    api.add_router("", module.router)

api.add_exception_handler(PermissionDenied, handle_forbidden)  # type: ignore[arg-type]
api.add_exception_handler(Http404, handle_not_found)  # type: ignore[arg-type]


@api.exception_handler(ServiceError)
def handle_service_error(request: HttpRequest, error: ServiceError) -> HttpResponse:
    return build_error_response(request, error.status, str(error))


@api.exception_handler(AuthenticationError)
def handle_authentication_error(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    return build_unauthorized_response(request, getattr(error, "detail", ""))


@api.exception_handler(ValidationError)
def handle_validation_error(request: HttpRequest, error: ValidationError) -> HttpResponse:
    details = (f"{'.'.join(map(str, item['loc'][2:] or item['loc'][-1:]))}: {item['msg']}" for item in error.errors)
    return build_error_response(request, 422, "; ".join(details))
