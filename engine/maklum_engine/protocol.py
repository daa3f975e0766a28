"""Formats and parses the protocol lines between the referee and a bot."""

from maklum_engine.position import Position
from maklum_engine.rules import Ruleset
from maklum_engine.sowing import BOTH, CHOOSER, CUPS, HAND, HAND_AT, State

VERSION = 1
SEAT_NAMES = ("south", "north")

_CUPS_FORMAT = b" %d" * CUPS
_TURN_FORMATS = tuple(b"choose %s%s turn 0 0 %%d\n" % (name.encode(), _CUPS_FORMAT) for name in SEAT_NAMES)
_RACE_FORMATS = tuple(b"choose %s%s %%s %%d %%d %%d\n" % (name.encode(), _CUPS_FORMAT) for name in SEAT_NAMES)


def format_handshake(rules: Ruleset, scoring: str, bank_ms: int, increment_ms: int) -> bytes:
    switches = " ".join(f"{key}={enabled:d}" for key, enabled in rules._asdict().items())
    return f"maklum {VERSION} {switches} scoring={scoring} clock={bank_ms}+{increment_ms}\n".encode()


def format_game_start(seat: int) -> bytes:
    return f"game {SEAT_NAMES[seat]}\n".encode()


def format_game_over(own_store: int, opponent_store: int) -> bytes:
    return b"over %d %d\n" % (own_store, opponent_store)


def format_request(state: State, seat: int, ms_left: int) -> bytes:
    """Return the `choose` line for `seat`, with its own cups first."""
    cups = state[8:CUPS] + state[:8] if seat else state[:CUPS]
    if state[HAND]:
        return _RACE_FORMATS[seat] % (*cups, b"race", state[HAND], (state[HAND_AT] ^ seat * 8) + 1, ms_left)
    if state[CHOOSER] == BOTH:
        return _RACE_FORMATS[seat] % (*cups, b"both", 0, 0, ms_left)
    return _TURN_FORMATS[seat] % (*cups, ms_left)


def parse_handshake(tokens: list[str]) -> Ruleset:
    settings = (token.partition("=") for token in tokens)
    return Ruleset(**{key: value == "1" for key, _, value in settings if key in Ruleset._fields})


def parse_request(tokens: list[str], rules: Ruleset) -> tuple[Position, int]:
    """Return the position and the remaining milliseconds from the `tokens` of a `choose` line."""
    seat = SEAT_NAMES.index(tokens[1])
    cups = list(map(int, tokens[2:18]))
    if seat:
        cups = cups[8:] + cups[:8]
    hand = int(tokens[19])
    hand_at = (int(tokens[20]) - 1) ^ seat * 8 if hand else 0
    return Position((*cups, BOTH if tokens[18] == "both" else seat, hand, hand_at), rules, seat), int(tokens[21])
