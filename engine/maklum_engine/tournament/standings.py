"""Standings and their tie-breaks, from the pairings that are decided."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

from maklum_engine.tournament.knockout import find_elimination_rounds
from maklum_engine.tournament.state import Format, Outcome, Pairing, Reason, Tournament


@dataclass
class Standing:
    number: int
    rank: int = 0
    """Shared by entrants that are equal on every tie-break."""
    points: float = 0.0
    won: int = 0
    drawn: int = 0
    lost: int = 0
    tie_break: float = 0.0
    """Swiss: the opponents' points (Buchholz). Round robin: points against entrants with equal points."""
    score_lead: float = 0.0
    seed_lead: int = 0
    knocked_out_in: int | None = None
    disqualified: bool = False


def compute_standings(tournament: Tournament) -> list[Standing]:
    """Best first, and the disqualified last."""
    disqualified = {
        entrant.number for entrant in tournament.entrants if entrant.is_disqualified_by(len(tournament.rounds))
    }
    rows = {
        entrant.number: Standing(entrant.number, disqualified=entrant.number in disqualified)
        for entrant in tournament.entrants
    }
    opponent_points: defaultdict[int, list[tuple[Standing, float]]] = defaultdict(list)
    for number, pairing in tournament.iterate_pairings():
        outcome = tournament.get_outcome(number, pairing)
        if outcome and _is_counted(tournament, pairing, outcome, disqualified):
            for side, opponent in zip(pairing.sides, reversed(pairing.sides), strict=True):
                _add_outcome(rows[side], pairing, outcome)
                # After a bye the opponent is the entrant itself, which is how Buchholz counts one.
                opponent_points[side].append((rows[opponent], outcome.get_points(side)))

    elimination_rounds = find_elimination_rounds(tournament) if tournament.format.is_knockout else {}
    for row in rows.values():
        row.knocked_out_in = elimination_rounds.get(row.number)
        if tournament.format == Format.SWISS:
            row.tie_break = sum((opponent.points for opponent, _ in opponent_points[row.number]), 0.0)
        elif tournament.format == Format.ROUND_ROBIN:
            points_against_tied = (
                points for opponent, points in opponent_points[row.number] if opponent.points == row.points
            )
            row.tie_break = sum(points_against_tied, 0.0)

    def get_rank_key(row: Standing) -> tuple[float, ...]:
        if row.disqualified:
            return (0,)
        if tournament.format.is_knockout:
            return 1, row.knocked_out_in or len(tournament.rounds) + 1
        return 1, row.points, row.tie_break, row.score_lead, row.seed_lead

    ranked: list[Standing] = []
    for _, tied_rows in groupby(
        sorted(rows.values(), key=lambda row: (get_rank_key(row), row.points), reverse=True), get_rank_key
    ):
        rank = len(ranked) + 1
        for row in tied_rows:
            row.rank = rank
            ranked.append(row)
    return ranked


def _is_counted(tournament: Tournament, pairing: Pairing, outcome: Outcome, disqualified: set[int]) -> bool:
    if tournament.format == Format.ROUND_ROBIN:
        # Only some entrants have played a disqualified one, so none of its matches counts.
        return disqualified.isdisjoint(pairing.sides)
    return tournament.format == Format.SWISS or outcome.reason != Reason.BYE


def _add_outcome(row: Standing, pairing: Pairing, outcome: Outcome) -> None:
    points = outcome.get_points(row.number)
    row.points += points
    row.won += points == 1
    row.drawn += points == 0.5
    row.lost += points == 0
    if outcome.reason != Reason.WALKOVER:
        side_index = pairing.sides.index(row.number)
        row.score_lead += sum(result.score[side_index] - result.score[1 - side_index] for result in pairing.results)
        row.seed_lead += sum(result.seeds[side_index] - result.seeds[1 - side_index] for result in pairing.results)
