"""The page for playing a house bot. Its query string encodes the whole game."""

from collections.abc import Sequence

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from maklum_arena.common.errors import build_error_response
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.play.forms import GameQueryForm
from maklum_arena.play.services import load_game_session
from maklum_arena.replays.viewer.translations import get_viewer_translations
from maklum_engine.animation import animate_choices
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.protocol import SEAT_NAMES
from maklum_engine.rules import RULESETS, TRADITIONAL_START
from maklum_engine.sowing import CHOOSER, NORTH, SOUTH, create_initial_state

_DEFAULT_OPPONENT = "greedy"


def _is_same_state(old_rules: str, new_rules: str, start: Sequence[int], choices: Sequence[str]) -> bool:
    """Whether `choices` are legal under `new_rules` and lead to the same state as under `old_rules`."""
    old_state = load_game_session(old_rules, start, choices, SOUTH).state
    load_game_session(new_rules, start, [], SOUTH)  # An invalid ruleset is an error, not a different state.
    try:
        return load_game_session(new_rules, start, choices, SOUTH).state == old_state
    except ServiceError:
        return False


def show_play_page(request: HttpRequest) -> HttpResponse:
    form = GameQueryForm(request.GET)
    if not form.is_valid():
        message = _("The game URL has an invalid value for: %(fields)s.")
        return build_error_response(request, 400, message % {"fields": ", ".join(form.errors)})
    query = form.cleaned_data
    start = tuple(map(int, query["start"].split())) or TRADITIONAL_START
    choices = query["choices"].split()
    rules = query["rules"] or "maklum"
    previous_rules = query["previous_rules"] or rules
    rejected_rules = None
    try:
        if choices and rules != previous_rules and not _is_same_state(previous_rules, rules, start, choices):
            rejected_rules, rules = rules, previous_rules
        session = load_game_session(rules, start, choices, SOUTH)
    except ServiceError as error:
        return build_error_response(request, error.status, str(error))
    if query["seat"] == SEAT_NAMES[NORTH] or (not query["seat"] and session.state[CHOOSER] == NORTH):
        session.seat = NORTH

    switches = session.rules.switches
    game = {
        "bot": query["bot"] or _DEFAULT_OPPONENT,
        "seat": SEAT_NAMES[session.seat],
        "rules": str(session.rules),
        "start": start,
    }
    animation = animate_choices(create_initial_state(start, switches), switches, choices)
    context = {
        "game": game,
        "data": {"game": game, "animation": animation, "state": session.serialize_state()},
        "rejected_rules": rejected_rules,
        "bots": HOUSE_BOTS.values(),
        "rulesets": list(dict.fromkeys([*RULESETS, str(session.rules)])),
        "viewer_translations": get_viewer_translations(),
    }
    return render(request, "play/play.html", context)
