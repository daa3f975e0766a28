"""Finds the position of a played game in which a run's files are asked for their choice."""

from typing import Any

from django.http import Http404
from django.utils.translation import gettext as _

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.editor.results import RunResult
from maklum_arena.editor.schemas import PositionIn
from maklum_arena.editor.selectors import get_run_or_404
from maklum_arena.models import User
from maklum_arena.models.fields import RulesAndClock
from maklum_arena.replays.selectors import StoredGame, get_analysis_state, get_game_or_404
from maklum_engine import notation
from maklum_engine.games import Game
from maklum_engine.protocol import SEAT_NAMES
from maklum_engine.sowing import BOTH, CHOOSER
from maklum_engine.terms import MAX_CLOCK_SECONDS


def load_position(user: User, reference: PositionIn) -> tuple[str, str, dict[str, Any]]:
    """The `rules`, `clock` and `position` of a run. The clock's bank is the time that the seat had left."""
    terms_source, game = _load_game(user, reference)
    seat, index = SEAT_NAMES.index(reference.seat), reference.choice - 1
    states = [list(state) for state in notation.iterate_states(game.start, terms_source.ruleset.switches, game.choices)]
    if index >= len(states) or states[index][CHOOSER] not in (seat, BOTH):
        message = _("The seat %(seat)s is not asked for choice %(choice)d of this game.")
        raise ServiceError(message % {"seat": reference.seat, "choice": reference.choice})

    pits = [notation.CHOICE_PITS[choice][seat] for choice in game.choices]
    clock = terms_source.time_control
    earlier_times = game.times[seat][: sum(map(bool, pits[:index]))]
    remaining_ms = clock.bank_ms + sum(clock.increment_ms - ms for ms in earlier_times)
    clock = clock._replace(bank_ms=min(max(remaining_ms, 1), MAX_CLOCK_SECONDS * 1000))
    position = {"state": states[index], "seat": seat, "played_pit": pits[index] if index < len(pits) else None}
    return terms_source.rules, str(clock), position


def find_critical_choice_index(stored_game: StoredGame, seat: int) -> int:
    """The index of the choice at which `seat` forfeited, else of its worst analysed choice, else of its first."""
    game = stored_game.game
    if game.offender == seat:
        return len(game.choices)
    analysis = get_analysis_state(stored_game)["result"]
    losses = {
        index: choice["loss"]
        for index, position in enumerate(analysis["positions"] if analysis else ())
        for choice in position["choices"]
        if choice["seat"] == seat
    }
    own_indexes = [index for index, choice in enumerate(game.choices) if notation.CHOICE_PITS[choice][seat]]
    return max(own_indexes, key=lambda index: losses.get(index, 0), default=0)


def _load_game(user: User, reference: PositionIn) -> tuple[RulesAndClock, Game]:
    if reference.match and not reference.run:
        stored_game = get_game_or_404(user, reference.match, reference.game)
        return stored_game.match, stored_game.game
    if reference.run and not reference.match:
        run = get_run_or_404(user, reference.run)
        games = RunResult.from_blob(run.result).games if run.result else ()
        if reference.game > len(games):
            raise Http404
        return run, games[reference.game - 1]
    raise ServiceError(_("A position needs exactly one of match and run."))
