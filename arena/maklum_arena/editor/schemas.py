"""The request bodies that the API and the editor's page share."""

from typing import Annotated, Literal

from ninja import Field, Schema

from maklum_arena.common.schemas import Id
from maklum_engine.terms import SEED_BITS

Slug = Annotated[str, Field(max_length=100)]
FilesIn = Annotated[dict[str, str], Field(description="The text of each file, by relative path.")]


class DraftIn(Schema):
    """The files are `files`, those of `version`, the kit of `language` or the starter code of `assignment`."""

    name: str
    files: FilesIn | None = None
    version: Id | None = Field(None, description="One of your own.")
    language: Annotated[str, Field(pattern=r"^[!-~]{1,20}$")] | None = None
    assignment: Id | None = None
    course: Slug | None = None
    is_coursework: bool = Field(False, description="Never default to a public upload. Implied by a course.")


class DraftFilesIn(Schema):
    revision: Id = Field(description="The revision that `files` replace.")
    files: FilesIn


class DraftSubmissionIn(Schema):
    """Give one of `assignment`, `course` and `public`, or none for the draft's default destination."""

    name: str | None = Field(None, description="The bot's name. Default: the draft's.")
    revision: Id | None = Field(None, description="If given, a draft at another revision is rejected.")
    assignment: Id | None = None
    course: Slug | None = None
    public: bool = False
    hold: bool = False


class PositionIn(Schema):
    """The position before a choice, in a game of either a match or one of your runs."""

    match: Id | None = None
    run: Id | None = None
    game: Id = Field(description="Counted from 1.")
    choice: Id = Field(description="Counted from 1.")
    seat: Literal["south", "north"]


class RunIn(Schema):
    """Give either `filename` and `source`, or `files`; and either `opponent` or `position`."""

    filename: str | None = None
    source: str | None = None
    files: FilesIn | None = None
    opponent: Id | Annotated[str, Field(max_length=100)] | None = Field(
        None, description="`house:NAME` or a version id."
    )
    position: PositionIn | None = None
    ladder: Slug = Field("", description="Provides the ruleset and clock. Default: the first open ladder.")
    assignment: Id | None = Field(None, description="Provides the ruleset and clock instead, but never its starts.")
    starts: Literal["traditional", "drawn"] = "traditional"
    seed: int | None = Field(None, ge=0, lt=2**SEED_BITS, description="Repeats an earlier run's start and house bot.")
