"""Disqualifications and reruns, and their consequences, as pure functions of a tournament's state.

A site calls the same functions to preview a correction and to apply it.
"""

from collections.abc import Set
from dataclasses import replace
from typing import NamedTuple

from maklum_engine.messages import InputError, Message
from maklum_engine.tournament import knockout
from maklum_engine.tournament.schedule import create_next_round
from maklum_engine.tournament.state import Disqualification, Format, Round, Tournament

type TableKey = tuple[int, int]
"""The round number and the table number."""


class Rerun(NamedTuple):
    round: int
    table: int | None = None
    """None for the whole round."""


def disqualify_entrants(tournament: Tournament, entrant_numbers: Set[int]) -> Tournament:
    """Disqualify `entrant_numbers` in the last round that has been paired."""
    events = (*tournament.disqualifications, *map(Disqualification, sorted(entrant_numbers)))
    return replace(_set_disqualified_in(tournament, entrant_numbers), disqualifications=events)


def select_rerun_tables(tournament: Tournament, rerun: Rerun, unplayable: Set[int]) -> set[TableKey]:
    """The tables that `rerun` plays again. A table with a disqualified or `unplayable` entrant keeps its result."""
    pairings = [
        pairing
        for round_number, pairing in tournament.iterate_pairings()
        if round_number == rerun.round and rerun.table in (None, pairing.table) and pairing.second
    ]
    if not pairings:
        raise InputError(Message("There is no match to play again at that round and table."))
    unavailable = {*unplayable, *(entrant.number for entrant in tournament.entrants if entrant.disqualified_in)}
    keys = {(rerun.round, pairing.table) for pairing in pairings if unavailable.isdisjoint(pairing.sides)}
    if not keys:
        raise InputError(Message("A match cannot be played again if one of its bots is disqualified or cannot play."))
    return keys


def reset_tables(tournament: Tournament, keys: Set[TableKey]) -> Tournament:
    """Remove the results at `keys`. Rounds that were paired from them become provisional."""
    rounds = tuple(
        tuple(pairing._replace(results=()) if (number, pairing.table) in keys else pairing for pairing in pairings)
        for number, pairings in enumerate(tournament.rounds, 1)
    )
    provisional_from = tournament.provisional_from
    first_round = min(keys)[0] + 1
    if tournament.format != Format.ROUND_ROBIN and first_round <= len(rounds):
        provisional_from = min(first_round, provisional_from or first_round)
    return replace(tournament, rounds=rounds, provisional_from=provisional_from)


def advance_rounds(tournament: Tournament, unplayable: Set[int], *, is_paused: bool) -> tuple[Tournament, bool]:
    """Apply every transition that the results allow. Return the new state and whether it is finished.

    An `unplayable` entrant keeps its results, and is disqualified when it is next due to play.
    """
    while True:
        undecided = tournament.list_undecided()
        first_provisional = tournament.provisional_from
        if first_provisional and all(round_number >= first_provisional for round_number, _ in undecided):
            tournament = _recompute_round(tournament, first_provisional)
        elif unavailable := unplayable & {side for _, pairing in undecided for side in pairing.sides}:
            tournament = disqualify_entrants(tournament, unavailable)
        elif undecided:
            return tournament, False
        else:
            pairings = create_next_round(tournament)
            if pairings is None or is_paused:
                return tournament, pairings is None
            tournament = replace(tournament, rounds=(*tournament.rounds, pairings))


def find_dependent_tables(tournament: Tournament) -> set[TableKey]:
    """The tables that are voided if a pending rerun changes their pairing."""
    first_round = tournament.provisional_from
    if first_round is None:
        return set()
    if tournament.format.is_knockout:
        return knockout.find_dependent_tables(tournament, first_round)
    return {(number, pairing.table) for number, pairing in tournament.iterate_pairings() if number >= first_round}


def merge_pairings(format: Format, existing: Round, expected: Round) -> Round:
    """`expected`, in which each pairing that is also in `existing` keeps its table number, sides and results.

    A match's seed derives from its table number. In a Swiss the new pairings therefore take the free numbers.
    In a knockout the number is a position in the bracket, and so is part of the pairing.
    """
    by_sides = {frozenset(pairing.sides): pairing for pairing in existing}
    unchanged, changed = [], []
    for pairing in expected:
        previous = by_sides.get(frozenset(pairing.sides))
        if previous and (previous.table == pairing.table or not format.is_knockout):
            unchanged.append(previous)
        else:
            changed.append(pairing)
    free_numbers = sorted({pairing.table for pairing in expected} - {pairing.table for pairing in unchanged})
    renumbered = (pairing._replace(table=number) for pairing, number in zip(changed, free_numbers, strict=False))
    return tuple(sorted([*unchanged, *renumbered], key=lambda pairing: pairing.table))


def _recompute_round(tournament: Tournament, round_number: int) -> Tournament:
    """Pair provisional round `round_number` again, from the earlier rounds, which are all decided."""
    earlier = tournament.truncate_rounds(round_number - 1)
    expected = create_next_round(earlier)
    if expected is None:
        # The tournament now ends sooner, so a later disqualification falls in its last round.
        disqualified_later = {
            entrant.number for entrant in earlier.entrants if (entrant.disqualified_in or 0) >= round_number
        }
        return replace(_set_disqualified_in(earlier, disqualified_later), provisional_from=None)
    rounds = list(tournament.rounds)
    rounds[round_number - 1] = merge_pairings(tournament.format, rounds[round_number - 1], expected)
    provisional_from = round_number + 1 if round_number < len(rounds) else None
    return replace(tournament, rounds=tuple(rounds), provisional_from=provisional_from)


def _set_disqualified_in(tournament: Tournament, entrant_numbers: Set[int]) -> Tournament:
    entrants = tuple(
        entrant._replace(disqualified_in=len(tournament.rounds)) if entrant.number in entrant_numbers else entrant
        for entrant in tournament.entrants
    )
    return replace(tournament, entrants=entrants)
