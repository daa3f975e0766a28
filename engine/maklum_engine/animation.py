"""Serializes choices as JSON that a browser can animate without implementing the rules.

The key `places` has 18 seed counts: the 16 cups, then South's hand and North's hand. The key `beats` has the
animation steps of one choice. A step is `[kind, move, ...]`, with simultaneous moves, and a move is `[seat,
source_index, target_index, seed_count]`, with indexes into `places`.
"""

from collections.abc import Iterable
from typing import Any

from maklum_engine import notation
from maklum_engine.sowing import CAPTURE, CHOOSER, CUPS, DROP, HAND, HAND_AT, LIFT, PITS, SWEEP, State

type Json = dict[str, Any]

_BEAT_KINDS = {LIFT: "relay", DROP: "drop", CAPTURE: "capture", SWEEP: "sweep"}


def animate_choices(state: State, switches: int, choices: Iterable[str]) -> Json:
    """Serialize the board in `state` and the animation of `choices`, applying them to `state` in place."""
    hands = [0, 0]
    if state[HAND]:
        hands[1 - state[CHOOSER]] = state[HAND]
    return {
        "places": [*state[:CUPS], *hands],
        "hand_at": state[HAND_AT],
        "choices": [animate_choice(state, switches, choice) for choice in choices],
    }


def animate_choice(state: State, switches: int, choice: str) -> Json:
    """Apply `choice` to `state` in place and return its animation steps."""
    events: list[tuple[int, int, int, int]] = []
    notation.play_choice(state, switches, choice, events)
    beats: list[list[Any]] = []
    previous_kind, previous_seat = None, 0
    for kind, seat, cup, seeds in events:
        # In each tick of the race, North's event immediately follows South's.
        is_simultaneous = kind == previous_kind and (kind == SWEEP or seat > previous_seat)
        if not is_simultaneous:
            beats.append([_BEAT_KINDS[kind] if beats else "lift"])
        beats[-1].append([seat, *_get_move_endpoints(kind, seat, cup), seeds])
        previous_kind, previous_seat = kind, seat
    return {"name": choice, "pits": list(notation.CHOICE_PITS[choice]), "beats": beats}


def _get_move_endpoints(kind: int, seat: int, cup: int) -> tuple[int, int]:
    hand_index = CUPS + seat
    if kind == DROP:
        return hand_index, cup
    return cup, hand_index if kind == LIFT else seat * 8 + PITS
