"""The terms of a match: ruleset, clock, number of pairs, starts, scoring and random seed."""

import random
import re
import secrets
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from maklum_engine.rules import RULESETS, TRADITIONAL_START, Ruleset
from maklum_engine.sowing import PITS

MAX_PAIRS = 10_000
MAX_CLOCK_SECONDS = 3600
SEED_BITS = 53  # The widest integer that every JSON parser represents exactly.
_SEED_TRANSFER_COUNT = 12
_SECONDS_PATTERN = r"(\d{0,9}\.?\d{1,20})"


class Clock(NamedTuple):
    bank_ms: int = 1000
    increment_ms: int = 20

    @classmethod
    def parse(cls, text: str) -> Clock:
        """Parse the seconds per game and an optional increment in seconds per choice, such as `1+0.02`."""
        if match := re.fullmatch(rf"\s*{_SECONDS_PATTERN}\s*(?:\+\s*{_SECONDS_PATTERN}\s*)?", text, re.ASCII):
            bank, increment = float(match[1]), float(match[2] or 0)
            if 0.001 <= bank <= MAX_CLOCK_SECONDS and increment <= MAX_CLOCK_SECONDS:
                return cls(round(bank * 1000), round(increment * 1000))
        raise ValueError(
            f"Invalid clock {text!r}: expected seconds per game (0.001 to {MAX_CLOCK_SECONDS}) "
            "plus seconds per choice, such as 1+0.02."
        )

    def __str__(self) -> str:
        return f"{self.bank_ms / 1000:.7g}+{self.increment_ms / 1000:.7g}"


class Starts(StrEnum):
    MIXED = "mixed"  # The traditional start, then drawn ones.
    DRAWN = "drawn"
    TRADITIONAL = "traditional"


class Scoring(StrEnum):
    PAIRS = "pairs"
    GAMES = "games"


def generate_seed() -> int:
    return secrets.randbits(SEED_BITS)


@dataclass(frozen=True)
class Terms:
    rules: Ruleset = RULESETS["maklum"]
    clock: Clock = field(default_factory=Clock)
    pairs: int = 8
    starts: Starts = Starts.MIXED
    scoring: Scoring = Scoring.PAIRS
    seed: int = field(default_factory=generate_seed)

    def __post_init__(self) -> None:
        if not 1 <= self.pairs <= MAX_PAIRS:
            raise ValueError(f"A match has 1 to {MAX_PAIRS} pairs, not {self.pairs}.")

    def draw_start_rows(self) -> list[tuple[int, ...]]:
        """Return the start row of each pair. Records are validated against this output, so it must never change."""
        if self.starts == Starts.TRADITIONAL:
            return [TRADITIONAL_START] * self.pairs
        skip_traditional = self.starts == Starts.DRAWN
        rows: dict[tuple[int, ...], None] = {TRADITIONAL_START: None}
        rng = random.Random(self.seed)
        while len(rows) < self.pairs + skip_traditional:
            rows[_draw_start_row(rng)] = None
        return list(rows)[skip_traditional:]


def _draw_start_row(rng: random.Random) -> tuple[int, ...]:
    row = list(TRADITIONAL_START)
    for _ in range(_SEED_TRANSFER_COUNT):
        # random() is the only method whose sequence is guaranteed to be stable across Python releases.
        source_index, target_index = int(rng.random() * PITS), int(rng.random() * PITS)
        if row[source_index] > 1:
            row[source_index] -= 1
            row[target_index] += 1
    return tuple(row)
