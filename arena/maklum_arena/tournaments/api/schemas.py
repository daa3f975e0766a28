"""Request and response schemas of a tournament, its tables and its audit trail."""

from datetime import datetime
from typing import Literal

from ninja import Field, Schema
from pydantic import AwareDatetime, BaseModel

from maklum_arena.common.schemas import Id, Json
from maklum_arena.models import AuditEvent, Tournament
from maklum_arena.models.tournaments import MAX_EXTENDED_PAIRS, MAX_PAIRS, MAX_SWISS_ROUNDS
from maklum_engine.terms import Scoring, Starts
from maklum_engine.tournament.state import Format, Reason

_NO_NUL_PATTERN = r"^[^\x00]*$"


class TournamentIn(Schema):
    name: str
    format: Format
    versions: list[Id] = Field([], max_length=Format.SWISS.max_entrants)
    pairs: int = Field(8, ge=1, le=MAX_PAIRS)
    max_pairs: int | None = Field(
        None, ge=1, le=MAX_EXTENDED_PAIRS, description="Extends a knockout table until its lead is clear, up to this."
    )
    description: str = Field("", max_length=2000, pattern=_NO_NUL_PATTERN)
    rules: str = "maklum"
    clock: str = "1+0.02"
    starts: Starts = Starts.MIXED
    scoring: Scoring = Scoring.PAIRS
    swiss_rounds: int | None = Field(None, ge=1, le=MAX_SWISS_ROUNDS)
    admission: Literal["open", "code", "staff"] = "staff"
    entries_per_user: int = 1
    deadline: AwareDatetime | None = None
    starts_at: AwareDatetime | None = None
    time_zone: str | None = Field(None, description="By default the course's time zone, or else UTC.")
    course: str | None = Field(None, description="The slug of the course whose members alone see the tournament.")
    hidden: bool = False


class SummaryOut(Schema):
    slug: str
    course: str | None
    name: str
    format: Format
    status: Tournament.Status
    admission: Tournament.Admission
    deadline: datetime | None
    starts_at: datetime | None
    hidden: bool
    url: str


# Not a Schema, which resolves every field in Python: one response contains hundreds of these.
class EntrantOut(BaseModel):
    entry: int
    version: int
    bot: str
    bot_id: int
    owner: str
    hash: str


class TournamentStandingOut(EntrantOut):
    rank: int
    points: float
    won: int
    drawn: int
    lost: int
    tie_break: float
    score_lead: float
    seed_lead: int
    knocked_out_in: int | None
    disqualified: bool


class TournamentOut(SummaryOut):
    description: str
    rules: str
    clock: str
    pairs: int
    max_pairs: int | None
    starts: Starts
    scoring: Scoring
    entries_per_user: int
    join_code: str | None = Field(description="For staff.")
    seed_hash: str
    seed: str | None = Field(description="Once the tournament is finished.")
    rounds: int = Field(description="Paired so far or, where results are hidden, revealed.")
    planned_rounds: int
    entrants: list[EntrantOut]
    standings: list[TournamentStandingOut]
    matches: list[int]


class TableOut(Schema):
    round: int
    table: int
    versions: list[int] = Field(description="One for a bye.")
    scores: list[list[float]] = Field(description="Of the match, then of any extra pairs.")
    winner: int | None
    reason: Reason | None = Field(description="How it was decided, once it is.")
    is_clear: bool | None = Field(description="Whether the lead is significant. Null unless tables are extended.")
    matches: list[int]


class AuditOut(Schema):
    at: datetime
    action: AuditEvent.Action
    by: str | None = Field(description="A username, or in a course a nickname.")
    reason: str = Field(description="Empty except for staff and the affected owner.")
    version: int | None
    round: int | None
    table: int | None
    changes: Json = Field(description="Maps each changed field to its `old` and `new` values.")
