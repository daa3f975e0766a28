"""Game and match results, and their scoring."""

from dataclasses import dataclass, field
from enum import StrEnum

from maklum_engine.diagnosis import Diagnosis
from maklum_engine.sowing import SEEDS
from maklum_engine.terms import Scoring, Terms

FORFEIT_STORES = ((0, SEEDS), (SEEDS, 0))
"""The final stores after a forfeit, indexed by the offender's seat."""


class Ending(StrEnum):
    FINISHED = "finished"
    TIMEOUT = "timeout"
    ILLEGAL = "illegal"
    CRASH = "crash"
    MEMORY = "memory"
    OUTPUT = "output"


@dataclass(frozen=True)
class Notes:
    """One bot's logs and comments for one game, visible only to its owner.

    Each key is the zero-based index of a request sent to this bot in the game.
    """

    logs: dict[int, str] = field(default_factory=dict)
    comments: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Game:
    pair: int
    """The one-based pair number."""
    south: int
    """The index, 0 or 1, of the bot that played South."""
    start: tuple[int, ...]
    choices: tuple[str, ...]
    stores: tuple[int, int]
    """Indexed by seat, as are `times` and `notes`."""
    ending: Ending = Ending.FINISHED
    offender: int | None = None
    """The seat that forfeited."""
    times: tuple[tuple[int, ...], tuple[int, ...]] = ((), ())
    """The milliseconds charged for each answer; empty for a player with no clock."""
    diagnosis: Diagnosis | None = None
    notes: tuple[Notes, Notes] = (Notes(), Notes())

    def get_seat(self, bot: int) -> int:
        return bot ^ self.south

    def get_lead(self, bot: int) -> int:
        seat = self.get_seat(bot)
        return self.stores[seat] - self.stores[1 - seat]


@dataclass(frozen=True)
class Match:
    terms: Terms
    games: tuple[Game, ...]
    """Ordered by pair. In each pair, the first bot plays South in the first game."""

    def get_pair_points(self) -> list[float]:
        """Return the first bot's points (1, 0.5 or 0) for each pair, decided by total stored seeds."""
        pairs = zip(self.games[::2], self.games[1::2], strict=True)
        return [_convert_lead_to_points(first.get_lead(0) + second.get_lead(0)) for first, second in pairs]

    @property
    def score(self) -> tuple[float, float]:
        if self.terms.scoring == Scoring.GAMES:
            points = [_convert_lead_to_points(game.get_lead(0)) for game in self.games]
        else:
            points = self.get_pair_points()
        return sum(points), len(points) - sum(points)

    @property
    def seeds(self) -> tuple[int, int]:
        """Each bot's stored seeds over all the games."""
        first, second = (sum(game.stores[game.get_seat(bot)] for game in self.games) for bot in (0, 1))
        return first, second


def _convert_lead_to_points(lead: int) -> float:
    return 1.0 if lead > 0 else 0.5 if lead == 0 else 0.0
