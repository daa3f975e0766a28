"""A game's replay page, embeddable page, record download and analysis endpoint."""

from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csp import csp_override
from django.views.decorators.http import require_http_methods

from maklum_arena.common.csrf import exempt_anonymous_from_csrf
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.http import build_attachment_headers
from maklum_arena.common.labels import format_match_labels
from maklum_arena.common.shared_pages import exclude_from_shared_page
from maklum_arena.events.topics import declare_topic
from maklum_arena.models import Match
from maklum_arena.replays.selectors import attach_private_notes, get_analysis_state, get_game_or_404
from maklum_arena.replays.services import request_analysis
from maklum_arena.replays.viewer.serializers import serialize_replay
from maklum_arena.replays.viewer.translations import get_viewer_translations
from maklum_engine.record import build_game_record

_EMBED_CSP: dict[str, Any] = {**settings.SECURE_CSP, "frame-ancestors": None}
_IFRAME_TEMPLATE = (
    '<iframe src="{}" title="{}" width="100%" height="520" style="max-width:760px;border:0" loading="lazy"></iframe>'
)


def show_game(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    stored_game = get_game_or_404(request.user, pk, number)
    match, game = stored_game.match, attach_private_notes(request.user, stored_game)
    exclude_from_shared_page(request, [side.version.bot.owner_id for side in match.ordered_sides])
    embed_url = request.build_absolute_uri(reverse("game-embed", args=[pk, number]))
    play_query = urlencode({"rules": match.rules, "start": " ".join(map(str, game.start))})
    context = {
        "stored_game": stored_game,
        "match": match,
        "south": match.ordered_sides[game.south],
        "north": match.ordered_sides[1 - game.south],
        "other_number": number + 1 if number % 2 else number - 1,
        "replay": serialize_replay(game, match.ruleset, match.time_control, format_match_labels(match)),
        "diagnosis": game.diagnosis and game.diagnosis.render(gettext),
        "analysis": get_analysis_state(stored_game),
        "play_url": f"{reverse('play')}?{play_query}",
        "viewer_translations": get_viewer_translations(),
    }
    if match.audience == Match.Audience.PUBLIC:
        context["embed_url"] = embed_url
        context["embed_code"] = format_html(_IFRAME_TEMPLATE, embed_url, " – ".join(stored_game.names))
    return render(request, "replays/game.html", context)


@xframe_options_exempt
@csp_override(_EMBED_CSP)
def show_embedded_game(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    """Any site may embed this page, so it is always rendered for an anonymous user."""
    stored_game = get_game_or_404(AnonymousUser(), pk, number)
    match = stored_game.match
    replay = serialize_replay(stored_game.game, match.ruleset, match.time_control, format_match_labels(match))
    context = {"stored_game": stored_game, "replay": replay, "viewer_translations": get_viewer_translations()}
    return render(request, "replays/embed.html", context)


def download_game(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    stored_game = get_game_or_404(request.user, pk, number)
    record = build_game_record(stored_game.game, stored_game.match.ruleset, stored_game.match.names)
    return JsonResponse(record, headers=build_attachment_headers(f"match-{pk}-game-{number}.json"))


@exempt_anonymous_from_csrf
@require_http_methods(["GET", "POST"])
def handle_analysis_request(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    """POST requests the analysis and GET is its topic. The page cannot use the API, which ignores session cookies."""
    stored_game = get_game_or_404(request.user, pk, number)
    if request.method == "POST":
        try:
            request_analysis(request, stored_game)
        except ServiceError as error:
            return JsonResponse({"detail": str(error)}, status=error.status)
    declare_topic(request)
    return JsonResponse(get_analysis_state(stored_game))
