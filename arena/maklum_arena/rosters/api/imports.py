"""The API endpoint that imports a class list."""

from django.utils.translation import gettext as _
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile
from pydantic import TypeAdapter, ValidationError

from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.course_permissions import get_course_or_404
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.http import UserRequest
from maklum_arena.common.schemas import Error, Json, build_response_schemas
from maklum_arena.rosters.services.import_plans import ImportPlan, Outcome, PlannedRow
from maklum_arena.rosters.services.imports import import_class_list, preview_import, read_class_list

router = Router(auth=TOKEN, tags=["rosters"])

_MAX_DETAIL_ERROR_COUNT = 10
_CHOICES_ADAPTER = TypeAdapter(dict[str, str])


class PersonOut(Schema):
    id: int | None = Field(description="The member's id; null for a row that a dry run would add.")
    student_id: str
    name: str
    email: str
    section: str
    role: str


class ImportedRowOut(PersonOut):
    row: int
    changes: dict[str, tuple[str, str]] = Field(description="The old and new values of each field.")


class LeadingZerosOut(Schema):
    row: int
    student_id: str
    member_student_id: str


class ImportColumnOut(Schema):
    number: int
    header: str
    field: str | None


class ImportOut(Schema):
    dry_run: bool
    columns: list[ImportColumnOut]
    added: list[ImportedRowOut]
    changed: list[ImportedRowOut]
    returning: list[ImportedRowOut]
    unchanged: list[ImportedRowOut]
    not_in_file: list[PersonOut]
    leading_zeros: list[LeadingZerosOut]
    warnings: list[str]


class RowErrorOut(Schema):
    row: int
    message: str


class ImportErrorOut(Error):
    errors: list[RowErrorOut] = []


_RESPONSES = {
    statuses - {400} if isinstance(statuses, frozenset) else statuses: schema
    for statuses, schema in build_response_schemas(ImportOut).items()
} | {400: ImportErrorOut}


@router.post("courses/{slug}/roster", response=_RESPONSES)
def import_roster(
    request: UserRequest,
    slug: str,
    file: File[UploadedFile],
    dry_run: Form[bool] = False,
    columns: Form[str] = "",
    sheet: Form[str] = "",
) -> Status[Json]:
    """Import a CSV or XLSX class list. Idempotent; drops nobody; imports nothing if any row has an error.

    `dry_run` may also be a query parameter. `columns` is a JSON object that maps a header or a column number to a
    field or to `ignore`. `sheet` names a workbook's sheet.
    """
    course = get_course_or_404(request.user, slug)
    # A dry run that was requested in the query string must not import.
    dry_run |= request.GET.get("dry_run", "false").lower() not in ("false", "0", "no", "off")
    class_list = read_class_list(request.user, course, file.read(), _parse_choices(columns), sheet)
    if question := class_list.layout.question:
        hint = _('Send the field `columns`, such as {"Group": "team", "3": "ignore"}.')
        raise ServiceError(f"{question} {hint}")
    if dry_run:
        plan = preview_import(request.user, course, class_list)
    else:
        plan = import_class_list(request.user, course, class_list)[0]
    if plan.errors:
        details = [_("Row %(row)d: %(message)s") % vars(error) for error in plan.errors[:_MAX_DETAIL_ERROR_COUNT]]
        summary = _("Nothing was imported. Rows with errors: %(count)d.") % {"count": len(plan.errors)}
        return Status(400, {"detail": " ".join([summary, *details]), "errors": plan.errors})
    return Status(200, _serialize_plan(plan) | {"dry_run": dry_run})


def _parse_choices(text: str) -> dict[str, str]:
    try:
        return _CHOICES_ADAPTER.validate_json(text or "{}")
    except ValidationError:
        raise ServiceError(_("columns must be a JSON object whose values are strings.")) from None


def _serialize_plan(plan: ImportPlan) -> Json:
    return {outcome.value: list(map(_serialize_row, plan.get_rows(outcome))) for outcome in Outcome} | {
        "columns": plan.class_list.layout.columns,
        "not_in_file": plan.missing_members,
        "leading_zeros": [
            {"row": row.number, "student_id": row.student_id, "member_student_id": student_id}
            for row, student_id in plan.leading_zero_ids
        ],
        "warnings": plan.warnings,
    }


def _serialize_row(row: PlannedRow) -> Json:
    return row.values | {"id": row.member.pk, "role": row.member.role, "row": row.row.number, "changes": row.changes}
