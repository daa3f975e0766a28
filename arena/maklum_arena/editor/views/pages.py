"""The list of drafts and the editor's page. Neither is cached, so Back does not show them after a logout."""

from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, Http404, HttpResponse
from django.middleware.csp import get_nonce
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.csp import CSP
from django.views.decorators.cache import never_cache
from django.views.decorators.csp import csp_override

from maklum_arena.assignments.selectors.access import get_assignment_or_404
from maklum_arena.common.course_permissions import get_role
from maklum_arena.common.http import UserRequest, parse_integer, render_form, report_form_errors
from maklum_arena.common.visibility import get_visible_ladders
from maklum_arena.editor import selectors
from maklum_arena.editor.files import MAX_FILE_COUNT, MAX_KILOBYTES, build_upload
from maklum_arena.editor.forms import DraftForm
from maklum_arena.editor.serializers import get_losing_seat, serialize_draft, serialize_linked_game
from maklum_arena.editor.services.drafts import MAX_DRAFT_COUNT, create_draft
from maklum_arena.editor.translations import get_codemirror_phrases, get_editor_translations
from maklum_arena.jobs.selectors import get_sandbox_setup_hint
from maklum_arena.models import Draft
from maklum_arena.models.constants import HOUSE, MAX_NAME_LENGTH
from maklum_arena.replays.selectors import StoredGame, get_game_or_404
from maklum_arena.replays.viewer.translations import get_viewer_translations
from maklum_engine.referee.trial import TRIAL_OPPONENT

# CodeMirror creates one style element, which carries the nonce.
_EDITOR_CSP: dict[str, Any] = {**settings.SECURE_CSP, "style-src": [CSP.SELF, CSP.NONCE]}


@never_cache
@login_required
def list_drafts(request: UserRequest) -> HttpResponse:
    """With `assignment`, or `match` and `game`, redirects to the fitting draft unless the query also has `list`."""
    assignment_id, version_id = _get_query_id(request, "assignment"), _get_query_id(request, "version")
    assignment = get_assignment_or_404(request.user, assignment_id) if assignment_id else None
    version = get_object_or_404(selectors.get_own_versions(request.user), pk=version_id) if version_id else None
    drafts = list(selectors.get_drafts(request.user).defer("files", "assignment__description"))
    stored_game, game_parameters = _get_linked_game(request)
    game_query = f"?{urlencode(game_parameters)}" if stored_game else ""

    if request.method != "POST" and "list" not in request.GET:
        if stored_game and drafts:
            return redirect(_choose_draft_for_game(drafts, stored_game).get_absolute_url() + game_query)
        if assignment and (draft := next((draft for draft in drafts if draft.assignment == assignment), None)):
            return redirect(draft)
    form = DraftForm(request.POST or None, request.user, assignment, version)
    if form.is_valid():
        with report_form_errors(form):
            return redirect(create_draft(request.user, form.build_payload()).get_absolute_url() + game_query)
    return render_form(
        request,
        "editor/drafts.html",
        form,
        drafts=drafts,
        assignment=assignment,
        game_query=game_query,
        setup_hint=get_sandbox_setup_hint(),
        max_draft_count=MAX_DRAFT_COUNT,
        max_file_count=MAX_FILE_COUNT,
        max_kilobytes=MAX_KILOBYTES,
    )


@never_cache
@csp_override(_EDITOR_CSP)
@login_required
def edit_draft(request: UserRequest, pk: int) -> HttpResponse:
    draft = selectors.get_draft_or_404(request.user, pk)
    course_id = draft.course_id if get_role(request.user, draft.course_id) else None
    assignment = draft.assignment if course_id else None
    assignment_parameters = {"assignment": assignment.pk} if assignment else {}
    stored_game, game_parameters = _get_linked_game(request)
    linked_game = stored_game and serialize_linked_game(request.user, stored_game, game_parameters.get("choice"))
    ladders = get_visible_ladders(request.user).filter(is_open=True)
    destinations, default_destination = (
        selectors.list_destinations(request.user),
        selectors.get_default_destination(draft),
    )
    editor_data = {
        "draft": serialize_draft(draft),
        "linked_game": linked_game,
        "user_id": request.user.pk,
        "backup_key": draft.backup_key,
        "csp_nonce": str(get_nonce(request)),
        "phrases": get_codemirror_phrases(),
        "urls": {
            "drafts": reverse("editor-drafts"),
            "files": reverse("editor-files", args=[pk]),
            "submit": reverse("editor-submit", args=[pk]),
            "runs": reverse("editor-runs"),
            "opponents": reverse("editor-opponents"),
        },
    }
    context = {
        "draft": draft,
        "assignment": assignment,
        "list_url": reverse("editor", query={"list": 1, **game_parameters, **assignment_parameters}),
        "ladders": [*ladders.filter(course=course_id or 0), *ladders.filter(course=None)],
        "opponent_groups": selectors.list_opponent_groups(request.user, course_id),
        "default_opponent": f"{HOUSE}:{TRIAL_OPPONENT}",
        "destinations": destinations,
        "default_destination": default_destination if default_destination in dict(destinations) else None,
        "max_name_length": MAX_NAME_LENGTH,
        "setup_hint": get_sandbox_setup_hint(),
        "editor_data": editor_data,
        "editor_translations": get_editor_translations(),
        "viewer_translations": get_viewer_translations(),
    }
    return render(request, "editor/draft.html", context)


@never_cache
@login_required
def download_draft(request: UserRequest, pk: int) -> FileResponse:
    draft = selectors.get_draft_or_404(request.user, pk)
    return FileResponse(build_upload(draft.files).file, as_attachment=True, filename=f"{draft.name}.zip")


@never_cache
@login_required
def delete_draft(request: UserRequest, pk: int) -> HttpResponse:
    draft = selectors.get_draft_or_404(request.user, pk)
    if request.method == "POST":
        draft.delete()
        return redirect("editor")
    return render(request, "editor/delete.html", {"draft": draft, "paths": sorted(draft.files)})


def _get_query_id(request: UserRequest, name: str) -> int | None:
    """None if parameter `name` is absent. An invalid value must not drop an assignment silently, so it is a 404."""
    value = parse_integer(request.GET.get(name), 2**53 - 1)
    if name in request.GET and not value:
        raise Http404
    return value


def _get_linked_game(request: UserRequest) -> tuple[StoredGame | None, dict[str, int]]:
    """The game of a “Try this position” link, and the query parameters that pass it to the next page."""
    parameters = {name: value for name in ("match", "game", "choice") if (value := _get_query_id(request, name))}
    if "match" not in parameters:
        return None, {}
    return get_game_or_404(request.user, parameters["match"], parameters.get("game", 1)), parameters


def _choose_draft_for_game(drafts: list[Draft], stored_game: StoredGame) -> Draft:
    """The first of `drafts` with the name of the losing bot, or else the first."""
    game = stored_game.game
    bot = stored_game.match.ordered_sides[get_losing_seat(game) ^ game.south].version.bot
    return next((draft for draft in drafts if draft.name.casefold() == bot.name.casefold()), drafts[0])
