"""Round robin: each entrant plays every other once."""

from itertools import combinations

from maklum_engine.tournament.state import Pairing, Round, Tournament


def count_rounds(initial_entrant_count: int) -> int:
    return initial_entrant_count - 1 + initial_entrant_count % 2


def create_next_round(tournament: Tournament) -> Round | None:
    """The initial entrants' rounds come first, then one round with all the pairings of late entries."""
    round_number = len(tournament.rounds) + 1
    active_entrants = {entrant.number for entrant in tournament.entrants if entrant.is_paired_in(round_number)}
    if round_number <= count_rounds(tournament.initial_entrant_count):
        matchups = [
            sides
            for sides in _pair_by_circle_method(tournament.initial_entrant_count, round_number)
            if active_entrants.issuperset(sides)
        ]
    else:
        played_matchups = {pairing.sides for _, pairing in tournament.iterate_pairings()}
        matchups = [sides for sides in combinations(sorted(active_entrants), 2) if sides not in played_matchups]
        if not matchups:
            return None
    return tuple(Pairing(table, first, second) for table, (first, second) in enumerate(matchups, 1))


def _pair_by_circle_method(initial_entrant_count: int, round_number: int) -> list[tuple[int, int]]:
    """The circle method: entrant 1 is fixed and the others rotate, so that it plays entrant 2 last."""
    others = list(range(2, initial_entrant_count + 1))
    if initial_entrant_count % 2:
        others.append(0)  # The entrant paired with 0 is idle in this round.
    offset = len(others) - round_number + 1
    ring = [1, *others[offset:], *others[:offset]]
    matchups = ((ring[index], ring[-1 - index]) for index in range(len(ring) // 2))
    return sorted((min(sides), max(sides)) for sides in matchups)
