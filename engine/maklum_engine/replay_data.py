"""Serializes a played game to the JSON that the viewer renders."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from maklum_engine import notation, protocol
from maklum_engine.animation import Json, animate_choices
from maklum_engine.games import Ending, Game
from maklum_engine.messages import Message, Translate, gettext_noop
from maklum_engine.rules import Ruleset
from maklum_engine.sowing import BOTH, CHOOSER, NORTH, SOUTH, create_initial_state
from maklum_engine.terms import Clock

_FORFEIT_CAUSES = {
    Ending.TIMEOUT: gettext_noop("%(bot)s ran out of time."),
    Ending.ILLEGAL: gettext_noop("%(bot)s gave an answer that is not a legal pit."),
    Ending.CRASH: gettext_noop("%(bot)s crashed or exited."),
    Ending.MEMORY: gettext_noop("%(bot)s used more memory than is allowed."),
    Ending.OUTPUT: gettext_noop("%(bot)s printed more than is allowed."),
}


def serialize_replay(game: Game, rules: Ruleset, clock: Clock, bots: Sequence[str], translate: Translate = str) -> Json:
    """`bots` names the match's first and second bot. The output includes all of `game.notes`."""
    names = get_seat_names(game, bots)
    clocks = [_compute_remaining_times(game, seat, clock) for seat in (SOUTH, NORTH)]
    return {
        **animate_choices(create_initial_state(game.start, rules.switches), rules.switches, game.choices),
        "rules": str(rules),
        "names": names,
        "result": describe_result(game, names, translate),
        "clocks": [remaining_times if game.times[seat] else None for seat, remaining_times in enumerate(clocks)],
        "turns": list(_serialize_turns(game, rules, clocks)),
    }


def get_seat_names(game: Game, bots: Sequence[str]) -> list[str]:
    return [bots[game.south], bots[1 - game.south]]


def describe_result(game: Game, names: Sequence[str], translate: Translate = str) -> str:
    """The public description of the result. `names` are South's, then North's."""
    south, north = game.stores
    if game.offender is not None:
        messages = [
            Message(_FORFEIT_CAUSES[game.ending], {"bot": names[game.offender]}),
            Message("%(bot)s wins by forfeit, which counts as 98 to 0.", {"bot": names[1 - game.offender]}),
        ]
    elif south == north:
        messages = [Message("A draw, %(seeds)s each.", {"seeds": south})]
    else:
        scores = {"winner_score": max(game.stores), "loser_score": min(game.stores)}
        messages = [
            Message("%(bot)s wins, %(winner_score)s to %(loser_score)s.", {"bot": names[north > south], **scores})
        ]
    return " ".join(message.render(translate) for message in messages)


def _compute_remaining_times(game: Game, seat: int, clock: Clock) -> list[int]:
    """The milliseconds in a player's bank before each choice of the game, then at its end."""
    deltas_ms = (clock.increment_ms - ms for ms in game.times[seat])
    changes = (next(deltas_ms, 0) if notation.CHOICE_PITS[choice][seat] else 0 for choice in game.choices)
    return list(accumulate(changes, initial=clock.bank_ms))


def _serialize_turns(game: Game, rules: Ruleset, clocks: Sequence[Sequence[int]]) -> Iterator[list[Json]]:
    """For each position, yield each seat's request, elapsed time, log and comment."""
    request_indexes = [0, 0]
    for index, state in enumerate(notation.iterate_states(game.start, rules.switches, game.choices)):
        is_final = index == len(game.choices)
        turns = []
        for seat in (SOUTH, NORTH):
            turn: Json = {}
            is_choosing = state[CHOOSER] in (seat, BOTH)
            if is_choosing:
                turn["request"] = protocol.format_request(state, seat, clocks[seat][index]).decode().strip()
            if is_choosing and request_indexes[seat] < len(game.times[seat]):
                turn["ms"] = game.times[seat][request_indexes[seat]]
            if is_choosing or is_final:
                notes = game.notes[seat]
                for field, texts in (("log", notes.logs), ("comment", notes.comments)):
                    if request_indexes[seat] in texts:
                        turn[field] = texts[request_indexes[seat]]
            if turn:
                turns.append({"seat": seat, **turn})
            request_indexes[seat] += is_choosing
        yield turns
