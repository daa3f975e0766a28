"""An immutable position, for bot authors and for other code that searches or replays games."""

from typing import NamedTuple

from maklum_engine import sowing
from maklum_engine.rules import RULESETS, TRADITIONAL_START, Ruleset
from maklum_engine.sowing import BOTH, CHOOSER, HAND, NOBODY, PITS, SOUTH


class Position(NamedTuple):
    """A board and the player who must choose. Positions are hashable, so they can be dictionary keys."""

    state: tuple[int, ...]
    rules: Ruleset
    seat: int
    """The seat that chooses next: SOUTH or NORTH. In phase `both`, the seat for which `play` chooses."""

    @classmethod
    def start(cls, rules: Ruleset = RULESETS["maklum"], row: tuple[int, ...] = TRADITIONAL_START) -> Position:
        return cls(tuple(sowing.create_initial_state(row, rules.switches)), rules, SOUTH)

    @property
    def over(self) -> bool:
        return self.state[CHOOSER] == NOBODY

    @property
    def phase(self) -> str:
        """`turn`, `both` (both are choosing in the race) or `race` (the other hand is sowing)."""
        return "both" if self.state[CHOOSER] == BOTH else "race" if self.state[HAND] else "turn"

    def pits(self, seat: int) -> tuple[int, ...]:
        """Return the seed counts of the pits of `seat`, pit 1 first."""
        return self.state[seat * 8 : seat * 8 + PITS]

    def store(self, seat: int) -> int:
        return self.state[seat * 8 + PITS]

    def lead(self, seat: int) -> int:
        """Return the store of `seat` minus the opponent's store."""
        return self.state[seat * 8 + PITS] - self.state[15 - seat * 8]

    def legal_pits(self, seat: int | None = None) -> list[int]:
        """Return the pits, from 1 to 7, that `seat` may choose now. `seat` defaults to `self.seat`."""
        if seat is None:
            seat = self.seat
        if self.state[CHOOSER] not in (seat, BOTH):
            return []
        return [pit for pit, seeds in enumerate(self.pits(seat), 1) if seeds]

    def play(self, pit: int, other_pit: int | None = None) -> Position:
        """Sow `pit` and return the position at the next choice.

        In phase `both`, `other_pit` is the opponent's assumed simultaneous choice. If it is None, `pit` is sown
        alone, as on an ordinary turn.
        """
        seat = self.seat
        state = list(self.state)
        if not 1 <= pit <= PITS or not state[seat * 8 + pit - 1] or state[CHOOSER] == NOBODY:
            raise ValueError(f"Pit {pit} cannot be chosen: the legal pits are {self.legal_pits()}.")
        if other_pit is None:
            other_pit = 0
            state[CHOOSER] = seat
        elif other_pit not in (other_legal_pits := self.legal_pits(1 - seat)):
            raise ValueError(f"other_pit {other_pit} cannot be chosen: the legal pits are {other_legal_pits}.")
        south_pit, north_pit = (other_pit, pit) if seat else (pit, other_pit)
        sowing.apply_choice(state, self.rules.switches, south_pit, north_pit, None)
        chooser = state[CHOOSER]
        return Position(tuple(state), self.rules, chooser if chooser < BOTH else seat)
