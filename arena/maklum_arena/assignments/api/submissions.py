"""API endpoints to submit to an assignment, and to read receipts."""

from datetime import datetime
from typing import Literal

from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from maklum_arena.assignments.api.assignments import CheckOut, serialize_check
from maklum_arena.assignments.selectors.access import get_assignment_or_404, get_submission_or_404
from maklum_arena.assignments.selectors.receipts import Receipt, build_receipts, get_own_submissions
from maklum_arena.assignments.services.submissions import submit_upload, submit_version
from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.course_permissions import is_course_staff
from maklum_arena.common.http import UserRequest
from maklum_arena.common.pagination import Page, paginate_queryset
from maklum_arena.common.schemas import Id, Json, PageOut, PageQuery, build_response_schemas, serialize_page
from maklum_arena.common.visibility import get_version_or_404
from maklum_arena.jobs.positions import POSITION_DESCRIPTION, get_queue_positions

router = Router(auth=TOKEN, tags=["assignments"])


class SubmissionIn(Schema):
    version: Id


class CheckResultOut(CheckOut):
    passed: bool | None = Field(description="Null while pending.")
    practice_match: int | None
    score: float | None = Field(description="Null for students until the grades are released, as is `match`.")
    match: int | None


class SubmissionOut(Schema):
    id: int
    assignment: int
    version: int
    bot: str
    hash: str
    receipt: str
    submitted_at: datetime
    members: list[str] = Field(description="The nicknames of those for whom it was submitted.")
    deadline: datetime = Field(description="The caller's, or for staff the submitter's. The next fields depend on it.")
    late: bool
    late_days: int
    too_late: bool = Field(description="Past the accepted late days. It counts only after an extension.")
    counts: bool
    status: Literal["pending", "graded"]
    diagnosis: str | None = Field(description="Why its build or trial failed, which scores 0.")
    queue_position: int | None = Field(description=POSITION_DESCRIPTION)
    checks: list[CheckResultOut]
    url: str


def _get_receipt_positions(receipts: list[Receipt]) -> dict[int, int]:
    return get_queue_positions([receipt.submission.version_id for receipt in receipts if receipt.status == "pending"])


def _serialize_receipt(request: UserRequest, receipt: Receipt, queue_positions: dict[int, int]) -> Json:
    submission = receipt.submission
    return {
        "id": submission.pk,
        "assignment": submission.assignment_id,
        "version": submission.version_id,
        "bot": submission.version.bot.name,
        "hash": submission.version.sha256,
        "receipt": submission.receipt_code,
        "submitted_at": submission.submitted_at,
        "members": sorted(member.nickname for member in submission.members.all()),
        "deadline": receipt.deadline,
        "late": receipt.late_days > 0,
        "late_days": receipt.late_days,
        "too_late": receipt.is_too_late,
        "counts": receipt.is_counted,
        "status": receipt.status.value,
        "diagnosis": submission.diagnosis,
        "queue_position": queue_positions.get(submission.version_id),
        "checks": [
            serialize_check(check)
            | {"passed": passed, "practice_match": practice_id, "score": score, "match": match_id}
            for check, score, passed, match_id, practice_id in receipt.checks
        ],
        "url": request.build_absolute_uri(submission.get_absolute_url()),
    }


@router.post("assignments/{int:id}/submissions", response=build_response_schemas(SubmissionOut, 201))
def create_submission(request: UserRequest, id: int, payload: SubmissionIn) -> Status[Json]:
    """Submit a version of the caller or their team. Its trial may still be pending."""
    assignment = get_assignment_or_404(request.user, id)
    submission = submit_version(request.user, assignment, get_version_or_404(request.user, payload.version))
    return Status(201, get_submission(request, submission.pk))


@router.post("assignments/{int:id}/uploads", response=build_response_schemas(SubmissionOut, 201))
def upload_submission(
    request: UserRequest, id: int, file: File[UploadedFile], name: Form[str] = "", hold: Form[bool] = False
) -> Status[Json]:
    """Upload `file` to the course bot `name`, and submit it. The submission is timed before the file is unpacked."""
    submission = submit_upload(request.user, get_assignment_or_404(request.user, id), name, file, hold=hold)
    return Status(201, get_submission(request, submission.pk))


@router.get("assignments/{int:id}/submissions", response=build_response_schemas(PageOut[SubmissionOut]))
def list_submissions(request: UserRequest, id: int, query: Query[PageQuery]) -> Json:
    """Newest first. A student gets only their own."""
    assignment = get_assignment_or_404(request.user, id)
    is_staff = is_course_staff(request.user, assignment.course_id)
    submissions = assignment.submissions.all() if is_staff else get_own_submissions(request.user, assignment)
    page = paginate_queryset(request, submissions, size=query.limit)
    receipts = Page(build_receipts(request.user, assignment, page.items), page.next, page.first)
    queue_positions = _get_receipt_positions(receipts.items)
    return serialize_page(request, receipts, lambda receipt: _serialize_receipt(request, receipt, queue_positions))


@router.get("submissions/{int:id}", response=build_response_schemas(SubmissionOut))
def get_submission(request: UserRequest, id: int) -> Json:
    """For its members and course staff."""
    submission = get_submission_or_404(request.user, id)
    receipts = build_receipts(request.user, submission.assignment, [submission])
    return _serialize_receipt(request, receipts[0], _get_receipt_positions(receipts))
