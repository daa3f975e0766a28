"""Queries a bot with a single position, for debugging."""

from contextlib import closing
from dataclasses import dataclass

from maklum_engine.diagnosis import Diagnosis
from maklum_engine.games import Ending
from maklum_engine.referee.player import Forfeit, PlayerFactory
from maklum_engine.sowing import State
from maklum_engine.terms import Terms


@dataclass(frozen=True)
class QueryResult:
    pit: int | None
    """None if the bot forfeited. `ending` and `diagnosis` then contain the cause."""
    comment: str
    log: str
    elapsed_ms: int
    ending: Ending | None = None
    diagnosis: Diagnosis | None = None


def query_position(player_factory: PlayerFactory, terms: Terms, state: State, seat: int) -> QueryResult:
    """Start a new player with a full clock and request the choice of `seat` in `state`."""
    pit = ending = diagnosis = None
    with closing(player_factory(terms)) as player:
        try:
            player.begin_game(seat)
            pit = player.choose(state, seat)
        except Forfeit as forfeit:
            ending, diagnosis = forfeit.ending, forfeit.diagnosis
        times, notes = player.end_game(state[seat * 8 + 7], state[15 - seat * 8])
    return QueryResult(pit, notes.comments.get(0, ""), notes.logs.get(0, ""), sum(times), ending, diagnosis)
