"""The match list, the match page and the record download."""

from itertools import batched

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from maklum_arena.common.labels import format_match_labels
from maklum_arena.matches import downloads, selectors
from maklum_arena.matches.selectors import get_visible_matches
from maklum_arena.matches.significance import assess_significance
from maklum_arena.models import Match, Side
from maklum_engine.games import Game


def list_matches(request: HttpRequest) -> HttpResponse:
    return render(request, "matches/list.html", {"page": selectors.paginate_matches(request, request.user)})


def show_match(request: HttpRequest, pk: int) -> HttpResponse:
    match = get_object_or_404(get_visible_matches(request.user).select_related("ladder"), pk=pk)
    context: dict[str, object] = {"match": match, "labels": format_match_labels(match)}
    if match.status == Match.Status.FINISHED:
        played = match.record.load_played_match()
        games = batched((_summarize_game(game, number) for number, game in enumerate(played.games, 1)), 2, strict=True)
        context["pairs"] = list(zip(games, played.get_pair_points(), strict=True))
        context["significance"] = assess_significance(match, played)
    return render(request, "matches/match.html", context)


def download_match(request: HttpRequest, pk: int) -> HttpResponse:
    return downloads.build_match_response(get_object_or_404(get_visible_matches(request.user), pk=pk))


def _summarize_game(game: Game, number: int) -> dict[str, object]:
    """The template context of `game`, relative to the match's first bot."""
    seat = game.get_seat(0)
    return {
        "number": number,
        "start": " ".join(map(str, game.start)),
        "first_store": game.stores[seat],
        "second_store": game.stores[1 - seat],
        "lead": game.get_lead(0),
        "forfeit_label": None if game.offender is None else Side.Ending(game.ending).label,
    }
