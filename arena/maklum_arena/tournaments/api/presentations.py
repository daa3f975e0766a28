"""API endpoints that read and control the game on a tournament's projector."""

from django.http import HttpRequest
from ninja import Field, Router, Schema

from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.http import UserRequest
from maklum_arena.common.schemas import Json, build_response_schemas
from maklum_arena.tournaments.api.management import RoundOrTableNumber
from maklum_arena.tournaments.presentation_state import serialize_presentation
from maklum_arena.tournaments.selectors import get_tournament_or_404
from maklum_arena.tournaments.services import presentations

router = Router(tags=["presentation"])


class PresentedGameOut(Schema):
    round: int
    table: int
    title: str
    entries: list[int] = Field(description="South's entry, then North's.")
    names: list[str]
    paused: bool
    speed: int
    choice_number: int = Field(description="The number of choices shown so far.")
    animation: Json = Field(description="The board before the last choice shown (`places`), and that choice.")
    result: str | None = Field(description="Null until the step after the last choice.")


class PresentationOut(Schema):
    game: PresentedGameOut | None = Field(description="Null between games.")


class PresentationStartIn(Schema):
    round: RoundOrTableNumber = Field(description="The first hidden round, or else the last finished one.")
    table: RoundOrTableNumber | None = Field(None, description="If omitted, the table of the best placed entrants.")
    paused: bool = False


class PresentationSpeedIn(Schema):
    speed: int = Field(description="1, 2 or 4.")


_PATH = "tournaments/{slug}/presentation"
_RESPONSES = build_response_schemas(PresentationOut)


@router.get(_PATH, response=_RESPONSES)
def get_presentation(request: HttpRequest, slug: str) -> Json:
    """What the projector shows. It is the same for staff and for spectators."""
    return {"game": serialize_presentation(get_tournament_or_404(request, slug))}


@router.post(f"{_PATH}/start", response=_RESPONSES, auth=TOKEN)
def start_presentation(request: UserRequest, slug: str, payload: PresentationStartIn) -> Json:
    """Staff only. Plays the deciding game, and then reveals its round."""
    tournament = get_tournament_or_404(request, slug)
    presentations.start_presentation(request.user, tournament, payload.round, payload.table, is_paused=payload.paused)
    return get_presentation(request, slug)


@router.post(f"{_PATH}/pause", response=_RESPONSES, auth=TOKEN)
def pause_presentation(request: UserRequest, slug: str) -> Json:
    """Staff only."""
    presentations.set_paused(request.user, get_tournament_or_404(request, slug), True)
    return get_presentation(request, slug)


@router.post(f"{_PATH}/resume", response=_RESPONSES, auth=TOKEN)
def resume_presentation(request: UserRequest, slug: str) -> Json:
    """Staff only."""
    presentations.set_paused(request.user, get_tournament_or_404(request, slug), False)
    return get_presentation(request, slug)


@router.post(f"{_PATH}/step", response=_RESPONSES, auth=TOKEN)
def step_forward(request: UserRequest, slug: str) -> Json:
    """Staff only. Pauses at the next choice. The step after the game's result reveals the round."""
    presentations.step_presentation(request.user, get_tournament_or_404(request, slug))
    return get_presentation(request, slug)


@router.post(f"{_PATH}/back", response=_RESPONSES, auth=TOKEN)
def step_backward(request: UserRequest, slug: str) -> Json:
    """Staff only. Pauses at the previous choice."""
    presentations.step_presentation(request.user, get_tournament_or_404(request, slug), is_backward=True)
    return get_presentation(request, slug)


@router.post(f"{_PATH}/speed", response=_RESPONSES, auth=TOKEN)
def set_presentation_speed(request: UserRequest, slug: str, payload: PresentationSpeedIn) -> Json:
    """Staff only."""
    presentations.set_speed(request.user, get_tournament_or_404(request, slug), payload.speed)
    return get_presentation(request, slug)


@router.post(f"{_PATH}/skip", response=_RESPONSES, auth=TOKEN)
def skip_presentation(request: UserRequest, slug: str) -> Json:
    """Staff only. Ends the game and reveals its round."""
    presentations.skip_presentation(request.user, get_tournament_or_404(request, slug))
    return get_presentation(request, slug)


@router.post(f"{_PATH}/stop", response=_RESPONSES, auth=TOKEN)
def stop_presentation(request: UserRequest, slug: str) -> Json:
    """Staff only. Ends the game and reveals nothing."""
    presentations.stop_presentation(request.user, get_tournament_or_404(request, slug))
    return get_presentation(request, slug)
