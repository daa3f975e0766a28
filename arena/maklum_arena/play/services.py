"""A user's game against a house bot. Each request contains the whole game, and nothing is stored."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.translation import gettext as _

from maklum_arena.common.exceptions import QuotaExceededError, ServiceError
from maklum_arena.common.rate_limits import consume_rate_limit, get_client_network
from maklum_arena.models.fields import validate_rules
from maklum_engine import notation
from maklum_engine.animation import Json, animate_choice
from maklum_engine.house.roster import HouseBot
from maklum_engine.position import Position
from maklum_engine.record import is_start_row
from maklum_engine.rules import Ruleset
from maklum_engine.sowing import NORTH, SOUTH, State

MAX_CHOICES = 1000


@dataclass
class GameSession:
    """The state of a game against a house bot. `seat` is the user's."""

    rules: Ruleset
    state: State
    seat: int

    @property
    def position(self) -> Position:
        return Position(tuple(self.state), self.rules, self.seat)

    def serialize_state(self) -> Json:
        """The phase, stores and legal pits. If `pits` is empty and the game is not over, the bot chooses alone."""
        position = self.position
        return {
            "over": position.over,
            "phase": position.phase,
            "pits": position.legal_pits(),
            "stores": [position.store(SOUTH), position.store(NORTH)],
        }


def load_game_session(rules_text: str, start: Sequence[int], choices: Sequence[str], seat: int) -> GameSession:
    """Validate the untrusted arguments and replay `choices` from `start`. Raise `ServiceError` if any is invalid."""
    try:
        validate_rules(rules_text)
    except ValidationError as error:
        raise ServiceError(error.messages[0]) from None
    if not is_start_row(start):
        raise ServiceError(_("start must have 49 seeds in 7 pits, with no empty pit."))
    if len(choices) > MAX_CHOICES:
        message = _("choices must have at most %(max_count)d items, but has %(count)d.")
        raise ServiceError(message % {"max_count": MAX_CHOICES, "count": len(choices)})
    rules = Ruleset.parse(rules_text)
    state = list(Position.start(rules, tuple(start)).state)
    for number, choice in enumerate(choices, 1):
        try:
            notation.play_choice(state, rules.switches, choice)
        except ValueError:
            raise ServiceError(_("Choice %(number)d of this game is not legal.") % {"number": number}) from None
    return GameSession(rules, state, seat)


def play_next_choice(request: HttpRequest, session: GameSession, bot: HouseBot, pit: int | None, seed: int) -> Json:
    """Play one choice: the user's `pit`, the bot's, or both simultaneously. A request runs at most one search."""
    position, switches = session.position, session.rules.switches
    legal_pits = position.legal_pits()
    if position.over:
        raise ServiceError(_("This game is over."))
    if legal_pits and pit not in legal_pits:
        raise ServiceError(_("Choose one of these pits: %(pits)s.") % {"pits": ", ".join(map(str, legal_pits))})
    if pit and not legal_pits:
        raise ServiceError(_("pit must be null when the bot chooses alone, but is %(pit)d.") % {"pit": pit})

    pits = [0, 0]
    bot_seat = 1 - session.seat
    if position.legal_pits(bot_seat):
        # A simultaneous choice takes a strong bot several times as long to search, and a game has few of them.
        is_expensive = bot.needs_compiler and position.phase == "both"
        if not consume_rate_limit("play_secret" if is_expensive else "play", get_client_network(request)):
            raise QuotaExceededError(_("Too many games are being played from your IP address. Wait a minute."))
        # The bot receives the state before `pit` is applied, so its simultaneous choice cannot depend on `pit`.
        pits[bot_seat] = bot.choose(session.state, switches, bot_seat, seed)
    pits[session.seat] = pit or 0
    return animate_choice(session.state, switches, notation.CHOICE_NAMES[pits[SOUTH]][pits[NORTH]])
