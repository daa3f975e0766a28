"""The `Player` protocol, implemented by programs and by house bots."""

from collections.abc import Callable
from typing import Protocol

from maklum_engine.diagnosis import Diagnosis
from maklum_engine.games import Ending, Notes
from maklum_engine.sowing import State
from maklum_engine.terms import Terms


class Forfeit(Exception):
    """The bot violated a rule or a limit, and loses the game."""

    def __init__(self, ending: Ending, diagnosis: Diagnosis) -> None:
        super().__init__(ending, diagnosis)
        self.ending = ending
        self.diagnosis = diagnosis


class PlatformFault(Exception):
    """A failure of the host, not of a bot. No bot forfeits, and the match is retried."""


class Player(Protocol):
    """One bot for one leg."""

    def begin_game(self, seat: int) -> None:
        """Prepare for a game, restarting after a forfeit. After a failed startup, every call raises Forfeit."""

    def choose(self, state: State, seat: int) -> int:
        """Return a legal pit for `seat` or raise Forfeit. Must not mutate `state`."""

    def end_game(self, own_store: int, opponent_store: int) -> tuple[tuple[int, ...], Notes]:
        """Receive the final stores. Return the milliseconds charged for each answer, and the logs and comments."""

    def close(self) -> None:
        """End the leg and release all resources."""


type PlayerFactory = Callable[[Terms], Player]
"""Creates a new player for each leg."""
