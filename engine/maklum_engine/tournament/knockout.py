"""Knockout and double knockout: a fixed bracket, filled in as results arrive."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from maklum_engine.tournament.state import Format, Pairing, Round, Tournament


class Section(StrEnum):
    WINNERS = "winners"
    LOSERS = "losers"
    FINAL = "final"


class TableSource(NamedTuple):
    """The winner or the loser of an earlier table."""

    round: int
    table: int
    winner: bool = True


type Source = int | TableSource


class Slot(NamedTuple):
    round: int
    table: int
    section: Section
    sources: tuple[Source, Source]


@cache
def build_bracket(format: Format, initial_entrant_count: int) -> tuple[Slot, ...]:
    """Every table that may be played. Numbers above `initial_entrant_count` are byes, which go to the best rated.

    A double knockout ends with two finals. The second is played only if the first gives the winners'
    champion its first loss.
    """
    slots: list[Slot] = []
    table_counts: Counter[int] = Counter()

    def add_tables(
        round_number: int, section: Section, first_sources: Sequence[Source], second_sources: Sequence[Source]
    ) -> list[TableSource]:
        winners = []
        for sources in zip(first_sources, second_sources, strict=True):
            table_counts[round_number] += 1
            slots.append(Slot(round_number, table_counts[round_number], section, sources))
            winners.append(TableSource(round_number, table_counts[round_number]))
        return winners

    def get_losers(winners: list[TableSource]) -> list[TableSource]:
        return [source._replace(winner=False) for source in winners]

    seeding_order = [1]
    while len(seeding_order) < initial_entrant_count:
        seeding_order = [entrant for top in seeding_order for entrant in (top, 2 * len(seeding_order) + 1 - top)]
    winners = add_tables(1, Section.WINNERS, seeding_order[::2], seeding_order[1::2])
    losers = get_losers(winners)
    round_number = 2
    while len(winners) > 1:
        winners = add_tables(round_number, Section.WINNERS, winners[::2], winners[1::2])
        if format == Format.DOUBLE_KNOCKOUT:
            losers = add_tables(round_number, Section.LOSERS, losers[::2], losers[1::2])
            # The order is reversed on alternate rounds, which postpones rematches.
            dropped = get_losers(winners)[:: -1 if round_number % 4 else 1]
            round_number += 1
            losers = add_tables(round_number, Section.LOSERS, dropped, losers)
        round_number += 1
    if format == Format.DOUBLE_KNOCKOUT:
        winners = add_tables(round_number, Section.FINAL, winners, losers)
        add_tables(round_number + 1, Section.FINAL, winners, get_losers(winners))
    return tuple(slots)


def count_rounds(format: Format, initial_entrant_count: int) -> int:
    """The round count, excluding the second final."""
    return (initial_entrant_count - 1).bit_length() * (2 if format == Format.DOUBLE_KNOCKOUT else 1)


def create_next_round(tournament: Tournament) -> Round | None:
    round_number = len(tournament.rounds) + 1
    if (
        round_number > count_rounds(tournament.format, tournament.initial_entrant_count)
        and len(_list_remaining_entrants(tournament)) < 2
    ):
        return None
    entrants_by_source = _resolve_sources(tournament)
    pairings = []
    for slot in build_bracket(tournament.format, tournament.initial_entrant_count):
        if slot.round == round_number and (sides := _get_sides(tournament, slot, entrants_by_source)):
            pairings.append(Pairing(slot.table, sides[0], sides[1] if len(sides) == 2 else None))
    return tuple(pairings)


def find_dependent_tables(tournament: Tournament, first_round: int) -> set[tuple[int, int]]:
    """The (round, table) keys from `first_round` on whose entrants can still change."""
    entrants_by_source = _resolve_sources(tournament)
    sides = {
        (round_number, pairing.table): set(pairing.sides) for round_number, pairing in tournament.iterate_pairings()
    }
    undecided = {(round_number, pairing.table) for round_number, pairing in tournament.list_undecided()}
    dependent: set[tuple[int, int]] = set()
    for slot in build_bracket(tournament.format, tournament.initial_entrant_count):
        if slot.round < first_round:
            continue
        key = slot.round, slot.table
        source_keys = {(source.round, source.table) for source in slot.sources if isinstance(source, TableSource)}
        has_changed = set(_get_sides(tournament, slot, entrants_by_source)) != sides.get(key, set())
        if has_changed or source_keys & undecided or source_keys & dependent:
            dependent.add(key)
    return dependent


def find_elimination_rounds(tournament: Tournament) -> dict[int, int]:
    """Map each eliminated entrant to the round of its last loss."""
    loss_limit = 2 if tournament.format == Format.DOUBLE_KNOCKOUT else 1
    losses: Counter[int] = Counter()
    elimination_rounds = {}
    for source, side in _resolve_sources(tournament).items():
        if isinstance(source, TableSource) and not source.winner:
            losses[side] += 1
            if losses[side] == loss_limit:
                elimination_rounds[side] = source.round
    return elimination_rounds


def _get_sides(tournament: Tournament, slot: Slot, entrants_by_source: dict[Source, int]) -> list[int]:
    sides = (entrants_by_source.get(source) for source in slot.sources)
    return [side for side in sides if side and tournament.get_entrant(side).is_paired_in(slot.round)]


def _list_remaining_entrants(tournament: Tournament) -> list[int]:
    elimination_rounds = find_elimination_rounds(tournament)
    round_number = len(tournament.rounds) + 1
    return [
        entrant.number
        for entrant in tournament.entrants
        if entrant.is_paired_in(round_number) and entrant.number not in elimination_rounds
    ]


def _resolve_sources(tournament: Tournament) -> dict[Source, int]:
    """Map each decided source to its entrant number, in order of play."""
    entrants_by_source: dict[Source, int] = {side: side for side in range(1, tournament.initial_entrant_count + 1)}
    for round_number, pairing in tournament.iterate_pairings():
        if outcome := tournament.get_outcome(round_number, pairing):
            for side in pairing.sides:
                entrants_by_source[TableSource(round_number, pairing.table, side == outcome.winner)] = side
    return entrants_by_source
