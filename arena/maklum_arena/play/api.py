"""API endpoints for playing a house bot, one choice per request."""

from typing import Literal

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Field, Router, Schema

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.schemas import Json, PageOut, build_response_schemas
from maklum_arena.play.services import MAX_CHOICES, load_game_session, play_next_choice
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.protocol import SEAT_NAMES
from maklum_engine.rules import TRADITIONAL_START
from maklum_engine.sowing import PITS
from maklum_engine.terms import SEED_BITS, generate_seed

router = Router(tags=["play"])


class HouseBotOut(Schema):
    name: str
    description: str


class PlayIn(Schema):
    bot: str = Field(max_length=50, examples=["greedy"])
    seat: Literal["south", "north"] = Field("south", description="Your seat.")
    rules: str = Field("maklum", max_length=150)
    start: list[int] = Field(list(TRADITIONAL_START), min_length=PITS, max_length=PITS)
    choices: list[str] = Field([], max_length=MAX_CHOICES, description="The choices played so far.")
    pit: int | None = Field(None, ge=1, le=PITS, description="Your pit; null when the bot chooses alone.")
    seed: int | None = Field(None, ge=0, lt=2**SEED_BITS, description="The seed of the bot's random choices.")


class ChoiceOut(Schema):
    name: str = Field(description="Add it to `choices` in the next request.")
    pits: list[int] = Field(description="South's and North's; 0 for a player who did not choose.")
    beats: list[list[str | list[int]]] = Field(
        description="The animation steps, each a kind followed by its seed moves."
    )


class PlayOut(Schema):
    choice: ChoiceOut
    over: bool
    phase: Literal["turn", "both", "race"]
    pits: list[int] = Field(description="The pits that you may choose next; none if the bot chooses alone.")
    stores: list[int]


@router.get("house-bots", response=build_response_schemas(PageOut[HouseBotOut]))
def list_house_bots(request: HttpRequest) -> Json:
    """Weakest first."""
    items = [{"name": bot.name, "description": bot.description.render(_)} for bot in HOUSE_BOTS.values()]
    return {"items": items, "next": None}


@router.post("play", response=build_response_schemas(PlayOut), url_name="play")
def play_choice(request: HttpRequest, payload: PlayIn) -> Json:
    """Play the next choice of a game against a house bot. Nothing is stored."""
    if payload.bot not in HOUSE_BOTS:
        message = _("Unknown bot “%(bot)s”. The house bots are %(names)s.")
        raise ServiceError(message % {"bot": payload.bot, "names": ", ".join(HOUSE_BOTS)})
    session = load_game_session(payload.rules, payload.start, payload.choices, SEAT_NAMES.index(payload.seat))
    seed = generate_seed() if payload.seed is None else payload.seed
    choice = play_next_choice(request, session, HOUSE_BOTS[payload.bot], payload.pit, seed)
    return {"choice": choice, **session.serialize_state()}
