"""Loads a stored game and its analysis."""

from dataclasses import dataclass, replace
from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse

from maklum_arena.common.labels import format_match_labels
from maklum_arena.common.permissions import RequestUser
from maklum_arena.matches.selectors import get_private_notes, get_visible_matches
from maklum_arena.models import Analysis, Match
from maklum_arena.models.matches import MatchQuerySet
from maklum_arena.replays.viewer.serializers import get_seat_names
from maklum_engine.games import Game


@dataclass(frozen=True)
class StoredGame:
    match: Match
    number: int
    """Counted from 1."""
    game: Game

    @property
    def names(self) -> list[str]:
        """South's, then North's."""
        return get_seat_names(self.game, format_match_labels(self.match))

    def get_absolute_url(self) -> str:
        return reverse("game", args=[self.match.pk, self.number])


def get_finished_matches(user: RequestUser) -> MatchQuerySet:
    return get_visible_matches(user).filter(status=Match.Status.FINISHED).select_related("record")


def get_game_or_404(user: RequestUser, match_id: int, number: int) -> StoredGame:
    match = get_object_or_404(get_finished_matches(user), pk=match_id)
    games = match.record.load_games()
    if not 1 <= number <= len(games):
        raise Http404
    return StoredGame(match, number, games[number - 1])


def get_analysis_state(stored_game: StoredGame) -> dict[str, Any]:
    analysis = Analysis.objects.filter(match=stored_game.match, game=stored_game.number).first()
    if analysis is None:
        return {"status": "none", "result": None}
    return {"status": "waiting" if analysis.result is None else "finished", "result": analysis.result}


def attach_private_notes(user: RequestUser, stored_game: StoredGame) -> Game:
    """The game, with the logs, comments and diagnosis of the bots whose logs `user` may read."""
    notes, diagnosis = list(stored_game.game.notes), None
    for side in stored_game.match.ordered_sides:
        if game_notes := get_private_notes(user, side):
            notes[stored_game.game.get_seat(side.position)], own_diagnosis = game_notes[stored_game.number - 1]
            diagnosis = diagnosis or own_diagnosis
    return replace(stored_game.game, notes=(notes[0], notes[1]), diagnosis=diagnosis)
