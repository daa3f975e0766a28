"""The JSON formats of a `Standing`. Records and the database contain them, so keys and order are fixed."""

from collections.abc import Sequence
from typing import Any

from maklum_engine.record import Json
from maklum_engine.tournament.standings import Standing


def serialize_standing(standing: Standing) -> Json:
    """The object in records and API responses."""
    return {
        "number": standing.number,
        "rank": standing.rank,
        "points": standing.points,
        "won": standing.won,
        "drawn": standing.drawn,
        "lost": standing.lost,
        "tie_break": standing.tie_break,
        "score_lead": standing.score_lead,
        "seed_lead": standing.seed_lead,
        "knocked_out_in": standing.knocked_out_in,
        "disqualified": standing.disqualified,
    }


def encode_standing_row(standing: Standing) -> list[Any]:
    """The array that the database stores."""
    return list(serialize_standing(standing).values())


def decode_standing_row(row: Sequence[Any]) -> Standing:
    return Standing(
        number=row[0],
        rank=row[1],
        points=row[2],
        won=row[3],
        drawn=row[4],
        lost=row[5],
        tie_break=row[6],
        score_lead=row[7],
        seed_lead=row[8],
        knocked_out_in=row[9],
        disqualified=row[10],
    )
