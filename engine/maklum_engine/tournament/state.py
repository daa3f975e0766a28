"""A tournament's immutable state: its entrants, its pairings and their outcomes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from maklum_engine.games import Match
from maklum_engine.rating.significance import PairCounts, count_distinct_pairs
from maklum_engine.tournament.extension import is_lead_clear

MIN_ENTRANTS = 2


class Format(StrEnum):
    ROUND_ROBIN = "round-robin"
    SWISS = "swiss"
    KNOCKOUT = "knockout"
    DOUBLE_KNOCKOUT = "double-knockout"

    @property
    def is_knockout(self) -> bool:
        return self in (Format.KNOCKOUT, Format.DOUBLE_KNOCKOUT)

    @property
    def max_entrants(self) -> int:
        return 128 if self == Format.ROUND_ROBIN else 512


class Entrant(NamedTuple):
    number: int
    """From 1, best rated first; late entries follow."""
    first_round: int = 1
    disqualified_in: int | None = None
    """The round during which it was disqualified."""

    def is_paired_in(self, round_number: int) -> bool:
        return self.first_round <= round_number and not self.is_disqualified_by(round_number - 1)

    def is_disqualified_by(self, round_number: int) -> bool:
        return self.disqualified_in is not None and self.disqualified_in <= round_number


class Disqualification(NamedTuple):
    entrant_number: int
    annuls_round: bool = False
    """Record format 1: the entrant forfeits its table in round `disqualified_in` even if that was played."""


class Result(NamedTuple):
    """One match, with the pairing's first entrant first."""

    score: tuple[float, float]
    seeds: tuple[int, int]
    pair_counts: tuple[int, int, int] = (0, 0, 0)
    """Distinct pairs won, drawn and lost. Only an extended table needs them."""

    @classmethod
    def from_match(cls, match: Match) -> Result:
        return cls(match.score, match.seeds, count_distinct_pairs(match))


class Pairing(NamedTuple):
    table: int
    """From 1 within its round. In a knockout it is a fixed position in the bracket, so some may be missing."""
    first: int
    second: int | None
    """None for a bye."""
    results: tuple[Result, ...] = ()
    """The match, then each extension that a knockout needed."""

    @property
    def sides(self) -> tuple[int, ...]:
        return (self.first,) if self.second is None else (self.first, self.second)

    @property
    def score_lead(self) -> float:
        """The first entrant's, over all results."""
        return sum(result.score[0] - result.score[1] for result in self.results)

    @property
    def pair_counts(self) -> PairCounts:
        return PairCounts(*(sum(result.pair_counts[index] for result in self.results) for index in range(3)))

    def has_clear_lead(self, match_lengths: tuple[int, ...]) -> bool:
        """Whether the entrant that leads an extended table on score has won significantly more pairs."""
        wins, _draws, losses = self.pair_counts
        return (wins - losses) * self.score_lead > 0 and is_lead_clear(wins, losses, match_lengths)


type Round = tuple[Pairing, ...]


class Reason(StrEnum):
    SCORE = "score"
    EXTRA_PAIRS = "extra-pairs"
    SEEDS = "seeds"
    NUMBER = "number"
    BYE = "bye"
    WALKOVER = "walkover"


class Outcome(NamedTuple):
    winner: int | None
    """None for a draw, or when every entrant at the table is disqualified."""
    reason: Reason

    def get_points(self, number: int) -> float:
        if self.winner is None:
            return 0.5 if self.reason == Reason.SCORE else 0.0
        return float(self.winner == number)


@dataclass(frozen=True)
class Tournament:
    format: Format
    entrants: tuple[Entrant, ...]
    """In order of number."""
    rounds: tuple[Round, ...] = ()
    swiss_rounds: int | None = None
    """The requested round count. With None it is derived from the entrant count."""
    match_lengths: tuple[int, ...] = ()
    """In an extended knockout, the pair count of each match that a table can play. Otherwise empty."""
    disqualifications: tuple[Disqualification, ...] = ()
    """Oldest first. The round of each is its entrant's `disqualified_in`."""
    provisional_from: int | None = None
    """The first round that was paired from a result since rerun, and whose pairings are not yet rechecked."""
    swiss_window: int | None = None
    """The tables of a large Swiss that are optimized together. None, as in record formats 1 and 2, means all."""

    @property
    def initial_entrant_count(self) -> int:
        return sum(entrant.first_round == 1 for entrant in self.entrants)

    def get_entrant(self, number: int) -> Entrant:
        return self.entrants[number - 1]

    def iterate_pairings(self) -> Iterator[tuple[int, Pairing]]:
        """Every pairing with the number of its round."""
        return ((number, pairing) for number, pairings in enumerate(self.rounds, 1) for pairing in pairings)

    def truncate_rounds(self, round_number: int) -> Tournament:
        """The tournament without the rounds after `round_number`."""
        return replace(self, rounds=self.rounds[:round_number])

    def get_outcome(self, round_number: int, pairing: Pairing) -> Outcome | None:
        """None while the pairing needs a match, which is then number `len(pairing.results)`, from 0.

        A disqualified entrant forfeits every undecided table. Its played results stand, except that in a
        knockout its opponent in the round of the disqualification advances.
        """
        outcome = self.get_played_outcome(pairing)
        events = [event for event in self.disqualifications if event.entrant_number in pairing.sides]
        if not events:
            return outcome
        if outcome is None:
            # The first disqualification decides, so that a later one does not reverse the walkover.
            is_first_disqualified = events[0].entrant_number == pairing.first
            outcome = Outcome(pairing.second if is_first_disqualified else pairing.first, Reason.WALKOVER)
        active = [side for side in pairing.sides if not self.get_entrant(side).is_disqualified_by(round_number)]
        if annulled := {event.entrant_number for event in events if event.annuls_round}.difference(active):
            outcome = Outcome(next((side for side in pairing.sides if side not in annulled), None), Reason.WALKOVER)
        if self.format.is_knockout and outcome.winner not in active:
            return Outcome(active[0] if active else None, Reason.WALKOVER)
        return outcome

    def get_played_outcome(self, pairing: Pairing) -> Outcome | None:
        """The outcome of `pairing.results`, ignoring disqualifications."""
        if pairing.second is None:
            return Outcome(pairing.first, Reason.BYE)
        if not pairing.results:
            return None
        lead = pairing.score_lead
        if not self.format.is_knockout and not lead:
            return Outcome(None, Reason.SCORE)
        is_last_match = len(pairing.results) == (len(self.match_lengths) or 2)
        if lead and (is_last_match or not self.match_lengths or pairing.has_clear_lead(self.match_lengths)):
            reason = Reason.SCORE if len(pairing.results) == 1 else Reason.EXTRA_PAIRS
            return Outcome(pairing.first if lead > 0 else pairing.second, reason)
        if not is_last_match:
            return None
        if seed_lead := sum(result.seeds[0] - result.seeds[1] for result in pairing.results):
            return Outcome(pairing.first if seed_lead > 0 else pairing.second, Reason.SEEDS)
        return Outcome(min(pairing.sides), Reason.NUMBER)

    def list_undecided(self) -> list[tuple[int, Pairing]]:
        return [
            (number, pairing) for number, pairing in self.iterate_pairings() if not self.get_outcome(number, pairing)
        ]
