"""API endpoints that request and read a game's analysis."""

from typing import Literal

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status

from maklum_arena.common.schemas import Json, build_response_schemas
from maklum_arena.replays.selectors import get_analysis_state, get_game_or_404
from maklum_arena.replays.services import request_analysis

router = Router(tags=["analysis"])

_ANALYSIS_PATH = "matches/{int:id}/games/{int:number}/analysis"


class AnalysedChoice(Schema):
    seat: int = Field(description="0 is South and 1 is North.")
    pit: int
    best: int
    loss: float = Field(description="The final lead, in seeds, that `pit` loses compared with `best`.")


class AnalysedPosition(Schema):
    value: float = Field(description="South's expected final lead.")
    depth: int
    exact: bool = Field(description="The search reached the end of the game.")
    secret: bool = Field(description="Both players choose simultaneously, so the values are expectations.")
    choices: list[AnalysedChoice]


class AnalysisResult(Schema):
    version: int
    positions: list[AnalysedPosition] = Field(description="One before each choice, and one for the end.")


class AnalysisOut(Schema):
    status: Literal["none", "waiting", "finished"]
    result: AnalysisResult | None


@router.get(_ANALYSIS_PATH, response=build_response_schemas(AnalysisOut))
def get_analysis(request: HttpRequest, id: int, number: int) -> Json:
    """Games are counted from 1."""
    return get_analysis_state(get_game_or_404(request.user, id, number))


@router.post(_ANALYSIS_PATH, response=build_response_schemas(AnalysisOut, 200, 202))
def create_analysis(request: HttpRequest, id: int, number: int) -> Status[Json]:
    """202 while the analysis is pending, and 200 when it is finished."""
    stored_game = get_game_or_404(request.user, id, number)
    request_analysis(request, stored_game)
    analysis = get_analysis_state(stored_game)
    return Status(200 if analysis["result"] else 202, analysis)
