"""Validates the arguments that both environments take."""

from collections.abc import Sequence
from numbers import Integral

from maklum_engine.rules import Ruleset
from maklum_engine.sowing import PITS, SEEDS
from maklum_engine.terms import Starts, Terms

type StartsArgument = str | Sequence[Sequence[int]]
"""`drawn` or `traditional`, or the start rows themselves."""


def parse_rules(rules: Ruleset | str) -> Ruleset:
    if isinstance(rules, str):
        return Ruleset.parse(rules)
    if not isinstance(rules, Ruleset):
        raise TypeError(f"rules must be a Ruleset or its name, but is {rules!r}.")
    return rules


def parse_starts(starts: StartsArgument) -> Starts | list[tuple[int, ...]]:
    if isinstance(starts, str):
        if starts not in (Starts.DRAWN, Starts.TRADITIONAL):
            raise ValueError(f"starts must be 'drawn', 'traditional' or a list of rows, but is {starts!r}.")
        return Starts(starts)
    if not len(starts):
        raise ValueError("starts is empty: it needs at least one row.")
    for index, row in enumerate(starts):
        if not _is_start_row(row):
            raise ValueError(f"starts[{index}] must be {PITS} positive integers that sum to {SEEDS // 2}, not {row}.")
    return [tuple(map(int, row)) for row in starts]


def draw_start_rows(starts: Starts | list[tuple[int, ...]], seed: int, count: int) -> list[tuple[int, ...]]:
    """The rows of a match of `count` pairs with `seed`, or `starts` itself if it lists rows."""
    return Terms(pairs=count, starts=starts, seed=seed).draw_start_rows() if isinstance(starts, Starts) else starts


def validate_seed(seed: object) -> int:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise ValueError(f"seed must be a non-negative integer or None, but is {seed!r}.")
    return int(seed)


def _is_start_row(row: Sequence[int]) -> bool:
    return (
        hasattr(row, "__len__")
        and len(row) == PITS
        and all(isinstance(seeds, Integral) and seeds > 0 for seeds in row)
        and sum(map(int, row)) == SEEDS // 2
    )
