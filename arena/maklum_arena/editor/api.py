"""API endpoints for runs and drafts."""

from datetime import datetime
from typing import Literal

from ninja import Field, Query, Router, Schema, Status

from maklum_arena.common.authentication import TOKEN, TokenRequest, require_scope
from maklum_arena.common.http import UserRequest
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.schemas import Error, Json, PageOut, PageQuery, build_response_schemas, serialize_page
from maklum_arena.editor.schemas import DraftFilesIn, DraftIn, DraftSubmissionIn, RunIn
from maklum_arena.editor.selectors import get_draft_or_404, get_drafts, get_run_or_404
from maklum_arena.editor.serializers import serialize_draft, serialize_draft_summary, serialize_run
from maklum_arena.editor.services import drafts, runs
from maklum_arena.models import Token
from maklum_engine.games import Ending

router = Router(auth=TOKEN, tags=["editor"])


class RunGameOut(Schema):
    pair: int
    south: int = Field(description="0 if your code played South, and 1 if the opponent did.")
    start: list[int]
    choices: list[str]
    stores: list[int]
    ending: Ending
    offender: Literal["south", "north"] | None
    times: list[list[int]]
    logs: dict[int, str] = Field(description="Your code's, keyed by the 0-based index of the request to it.")
    comments: dict[int, str]


class AnswerOut(Schema):
    pit: int | None = Field(description="Null after a forfeit.")
    played_pit: int | None = Field(description="Null if the game ended there by forfeit.")
    ms: int
    comment: str
    log: str


class MarkerOut(Schema):
    path: str
    line: int
    message: str


class RunOut(Schema):
    id: int
    status: Literal["queued", "running", "finished"]
    delay: str | None = Field(description="Why a queued run cannot start.")
    opponent: int | None
    rules: str
    clock: str
    starts: str
    seed: int
    games: list[RunGameOut]
    answer: AnswerOut | None = Field(description="For a run with `position`.")
    diagnosis: str | None = Field(description="Why the build failed, or the cause of your code's first forfeit.")
    build_log: str
    markers: list[MarkerOut] = Field(description="The lines that the diagnosis refers to.")


class DraftSummary(Schema):
    id: int
    name: str
    language: str | None
    entry: str
    revision: int
    course: str | None
    assignment: int | None
    is_coursework: bool
    updated_at: datetime


class DraftOut(DraftSummary):
    files: dict[str, str]


class DraftSubmissionOut(Schema):
    version: int
    submission: int | None
    url: str


@router.post("runs", response=build_response_schemas(RunOut, 201))
def create_run(request: UserRequest, payload: RunIn) -> Status[Json]:
    """Play one pair in the sandbox, or query one position. Creates no bot and no version."""
    return Status(201, get_run(request, runs.create_run(request.user, payload).pk))


@router.get("runs/{int:id}", response=build_response_schemas(RunOut))
def get_run(request: UserRequest, id: int) -> Json:
    return serialize_run(get_run_or_404(request.user, id))


@router.delete("runs/{int:id}", response=build_response_schemas(None, 204))
def delete_run(request: UserRequest, id: int) -> Status[None]:
    """Also stops an unfinished run."""
    get_run_or_404(request.user, id).delete()
    return Status(204, None)


@router.get("drafts", response=build_response_schemas(PageOut[DraftSummary]))
def list_drafts(request: UserRequest, paging: Query[PageQuery]) -> Json:
    page = paginate_queryset(request, get_drafts(request.user).defer("files"), size=paging.limit)
    return serialize_page(request, page, serialize_draft_summary)


@router.post("drafts", response=build_response_schemas(DraftOut, 201))
def create_draft(request: TokenRequest, payload: DraftIn) -> Status[Json]:
    """The response contains the code of `version` or `assignment`, so those also need the scope `read`."""
    if payload.version or payload.assignment:
        require_scope(request.auth, Token.Scope.READ)
    return Status(201, serialize_draft(drafts.create_draft(request.user, payload)))


@router.get("drafts/{int:id}", response=build_response_schemas(DraftOut))
def get_draft(request: UserRequest, id: int) -> Json:
    return serialize_draft(get_draft_or_404(request.user, id))


@router.put("drafts/{int:id}", response=build_response_schemas(DraftOut) | {409: Error})
def save_draft(request: UserRequest, id: int, payload: DraftFilesIn) -> Json:
    return serialize_draft(drafts.save_draft_files(request.user, id, payload.revision, payload.files))


@router.delete("drafts/{int:id}", response=build_response_schemas(None, 204))
def delete_draft(request: UserRequest, id: int) -> Status[None]:
    get_draft_or_404(request.user, id).delete()
    return Status(204, None)


@router.post("drafts/{int:id}/submit", response=build_response_schemas(DraftSubmissionOut, 201) | {409: Error})
def submit_draft(request: UserRequest, id: int, payload: DraftSubmissionIn) -> Status[Json]:
    version, submission = drafts.submit_draft(get_draft_or_404(request.user, id), payload)
    url = request.build_absolute_uri((submission or version).get_absolute_url())
    return Status(201, {"version": version.pk, "submission": submission and submission.pk, "url": url})
