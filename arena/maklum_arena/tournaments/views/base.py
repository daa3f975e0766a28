"""Helpers that the pages of one tournament share: the tabs and the audience of their events."""

from collections.abc import Hashable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _

from maklum_arena.events.topics import declare_topic
from maklum_arena.tournaments.permissions import can_manage_tournaments, is_tournament_staff
from maklum_arena.tournaments.selectors import TournamentSnapshot

MAX_ROUND_NUMBER = 9999


def share_with_spectators(request: HttpRequest, snapshot: TournamentSnapshot, *personal_values: Hashable) -> None:
    """Users other than staff share a render if their `personal_values`, all that differs in the page, are equal."""
    if not is_tournament_staff(request.user, snapshot.tournament):
        declare_topic(request, audience=personal_values)


def render_tournament_page(
    request: HttpRequest, snapshot: TournamentSnapshot, template: str, **context: Any
) -> HttpResponse:
    tournament = snapshot.tournament
    labels = {
        "tournament": _("Standings") if snapshot.visible_round_count else _("Entrants"),
        "tournament-rounds": _("Rounds"),
        "tournament-chart": _("Bracket") if tournament.pairing_system.is_knockout else _("Cross table"),
        "tournament-details": _("Details"),
    }
    can_manage = can_manage_tournaments(request.user, tournament.course)
    if can_manage:
        labels["tournament-manage"] = _("Manage")
    tabs = [(reverse(name, args=[tournament.slug]), label) for name, label in labels.items()]
    context |= {"snapshot": snapshot, "tournament": tournament, "tabs": tabs, "can_manage": can_manage}
    return render(request, f"tournaments/{template}.html", context)
