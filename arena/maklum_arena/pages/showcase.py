"""Selects the game that the home page plays."""

from typing import Any

from django.contrib.auth.models import AnonymousUser

from maklum_arena.ladders.selectors import OWNER_NOT_BANNED
from maklum_arena.models import Ladder, Match, Side
from maklum_arena.replays.selectors import StoredGame, get_finished_matches
from maklum_arena.replays.viewer.lessons import build_race_lesson
from maklum_arena.replays.viewer.serializers import describe_result
from maklum_arena.replays.viewer.translations import get_viewer_translations
from maklum_engine.animation import animate_choices
from maklum_engine.sowing import create_initial_state

_MAX_MATCH_COUNT = 3
_MAX_RANK = 8


def _find_showcase_matches() -> list[Match]:
    """The latest matches between the two best-ranked versions with a pairing, or else the latest overall."""
    matches = get_finished_matches(AnonymousUser()).order_by("-pk")
    if (ladder := Ladder.objects.get_default()) is None:
        return []
    top_ratings = ladder.ratings.filter(OWNER_NOT_BANNED, rank__lte=_MAX_RANK).order_by("rank")
    ranks = {version_id: rank for rank, version_id in enumerate(top_ratings.values_list("version", flat=True))}
    pairings = ladder.pairings.filter(first__in=ranks, second__in=ranks).exclude(wins=0, draws=0, losses=0)
    candidates = pairings.values_list("first", "second", "first__bot", "second__bot")
    best_pairing = min(candidates, key=lambda row: sorted((ranks[row[0]], ranks[row[1]]), reverse=True), default=None)
    match_ids = []
    if best_pairing:
        first, second, first_bot, second_bot = best_pairing
        sides = Side.objects.filter(bot=first_bot, opponent=second_bot, version=first, match__sides__version=second)
        sides = sides.filter(match__ladder=ladder, match__status=Match.Status.FINISHED).order_by("-match_id")
        match_ids = list(sides.values_list("match", flat=True)[:_MAX_MATCH_COUNT])
    # A pairing of house bots may have no stored match. `course=None` is implied by the audience, and selects an index.
    matches = matches.filter(pk__in=match_ids) if match_ids else matches.filter(course=None)
    return list(matches[:_MAX_MATCH_COUNT])


def build_showcase_context() -> dict[str, Any]:
    """For `replays/showcase.html`: a close game between top-ranked bots, or the race lesson if there is none."""
    candidates = (
        StoredGame(match, number, game)
        for match in _find_showcase_matches()
        for number, game in enumerate(match.record.load_games(), 1)
        if game.offender is None
    )
    closest_game = min(candidates, key=lambda candidate: abs(candidate.game.get_lead(0)), default=None)
    if closest_game:
        game, switches = closest_game.game, closest_game.match.ruleset.switches
        animation = animate_choices(create_initial_state(game.start, switches), switches, game.choices)
        animation["result"] = describe_result(game, closest_game.names)
    else:
        animation = build_race_lesson().animation
    return {"showcase": closest_game, "showcase_animation": animation, "viewer_translations": get_viewer_translations()}
