"""The projector page, which spectators' phones also show, and the organiser's controls on it."""

from functools import lru_cache

import segno
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.http import UserRequest, parse_integer, report_errors_as_messages
from maklum_arena.common.public_urls import build_public_url
from maklum_arena.models import Tournament
from maklum_arena.models.presentations import SPEEDS
from maklum_arena.replays.viewer.translations import get_viewer_translations
from maklum_arena.tournaments.permissions import can_manage_tournaments, is_tournament_staff, require_manager
from maklum_arena.tournaments.presentation_state import (
    get_presentable_round,
    list_presentable_tables,
    serialize_presentation,
)
from maklum_arena.tournaments.selectors import TournamentSnapshot, get_tournament_or_404
from maklum_arena.tournaments.services import presentations, visibility
from maklum_arena.tournaments.views.base import MAX_ROUND_NUMBER, share_with_spectators
from maklum_arena.tournaments.views.projector_pages import build_projector_pages


def show_projector(request: HttpRequest, slug: str) -> HttpResponse:
    """Render only public results, also for the organiser, whose screen the room sees.

    During a game the page has no bracket, so the size of a choice's event does not depend on the entrant count.
    """
    tournament = get_tournament_or_404(request, slug)
    snapshot, game = TournamentSnapshot(tournament), serialize_presentation(tournament)
    share_with_spectators(request, snapshot)
    can_manage = can_manage_tournaments(request.user, tournament.course)
    context = {
        "snapshot": snapshot,
        "tournament": tournament,
        "game": game,
        "can_manage": can_manage,
        # Every other page shows hidden results to staff.
        "omit_links": tournament.hidden and is_tournament_staff(request.user, tournament),
        "viewer_translations": get_viewer_translations(),
    }
    if game:
        context["next_speed"] = SPEEDS[(SPEEDS.index(game["speed"]) + 1) % len(SPEEDS)]
    else:
        context["pages"] = build_projector_pages(snapshot)
        context["qr_code"] = _render_qr_code(build_public_url(request, request.path))
        if can_manage and snapshot.has_started:
            context["next_round"] = round_number = get_presentable_round(tournament)
            context["table_options"] = [
                (table.number, *map(snapshot.get_competitor, table.pairing.sides))
                for table in list_presentable_tables(tournament, round_number)
            ]
    return render(request, "tournaments/projector.html", context)


@login_required
@require_POST
def control_projector(request: UserRequest, slug: str) -> HttpResponse:
    """The page's script asks for JSON, and learns the new state from its stream."""
    tournament = get_tournament_or_404(request, slug)
    if request.headers.get("Accept") == "application/json":
        try:
            _run_command(request, tournament)
        except ServiceError as error:
            return JsonResponse({"error": str(error)})  # Browsers log a 400 as an error.
        return JsonResponse({"error": ""})
    with report_errors_as_messages(request):
        _run_command(request, tournament)
    return redirect("tournament-projector", slug)


def _run_command(request: UserRequest, tournament: Tournament) -> None:
    staff, command = request.user, request.POST.get("command", "reveal")
    require_manager(staff, tournament)
    round_number, table_number, speed = (
        parse_integer(request.POST.get(name), MAX_ROUND_NUMBER) for name in ("round", "table", "speed")
    )
    match command:
        case "reveal":
            visibility.reveal_results(staff, tournament, round_number or 0)
        case "start":
            presentations.start_presentation(staff, tournament, round_number or 0, table_number)
        case "pause" | "resume":
            presentations.set_paused(staff, tournament, command == "pause")
        case "step" | "back":
            presentations.step_presentation(staff, tournament, is_backward=command == "back")
        case "speed":
            presentations.set_speed(staff, tournament, speed)
        case "skip":
            presentations.skip_presentation(staff, tournament)
        case "stop":
            presentations.stop_presentation(staff, tournament)
        case _:
            raise ServiceError(_("The command is unknown."))


@lru_cache(maxsize=64)
def _render_qr_code(url: str) -> str:
    return segno.make_qr(url).svg_inline(border=2, light="white", omitsize=True)
