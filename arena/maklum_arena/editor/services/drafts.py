"""Creates, saves and submits drafts."""

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from maklum_arena.assignments.selectors.access import get_assignment_or_404, load_starter_source
from maklum_arena.assignments.services.submissions import submit_upload
from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.common.course_permissions import get_course_or_404
from maklum_arena.common.exceptions import QuotaExceededError, ServiceError
from maklum_arena.common.quotas import lock_user_row
from maklum_arena.common.validators import clean_bot_name
from maklum_arena.editor.files import Files, build_upload, read_source_files, validate_files
from maklum_arena.editor.schemas import DraftIn, DraftSubmissionIn
from maklum_arena.editor.selectors import get_default_destination, get_own_versions, list_languages
from maklum_arena.models import Assignment, Course, Draft, Submission, User, Version
from maklum_engine.referee.player import PlatformFault
from maklum_sandbox.intake import Source, read_path, restore_source
from maklum_sandbox.languages import LANGUAGES

MAX_DRAFT_COUNT = 30


class RevisionConflictError(ServiceError):
    status = 409

    def __init__(self, expected_revision: int, draft: Draft) -> None:
        message = _("The draft was changed elsewhere: its revision is %(revision)d, not %(expected)d.")
        super().__init__(message % {"revision": draft.revision, "expected": expected_revision})


def create_draft(user: User, payload: DraftIn) -> Draft:
    draft = Draft(user=user, name=clean_bot_name(payload.name), language=payload.language or "")
    version = get_object_or_404(get_own_versions(user), pk=payload.version) if payload.version else None
    if payload.assignment:
        draft.assignment = get_assignment_or_404(user, payload.assignment)
        draft.course = draft.assignment.course
    elif payload.course:
        draft.course = get_course_or_404(user, payload.course)
    elif version:
        draft.course = version.bot.course
    draft.is_coursework = bool(payload.is_coursework or draft.course or (version and version.submissions.exists()))

    if payload.files is not None:
        draft.files, draft.entry = payload.files, next(iter(payload.files), "")
    elif source := _restore_version(version) if version else _read_starter_source(payload.language, draft.assignment):
        draft.files, draft.entry, draft.language = read_source_files(source), source.entry, source.language
    else:
        draft.entry = f"bot{LANGUAGES[draft.language].suffixes[0]}"
        draft.files = {draft.entry: ""}
    validate_files(draft.files)
    with transaction.atomic():
        lock_user_row(user)
        if user.drafts.count() >= MAX_DRAFT_COUNT:
            raise QuotaExceededError(_("You can have %(limit)d drafts. Delete one first.") % {"limit": MAX_DRAFT_COUNT})
        draft.save()
    return draft


@transaction.atomic
def save_draft_files(user: User, pk: int, revision: int, files: Files) -> Draft:
    """Replace the files of `revision`. Saving the stored files again succeeds, so a lost response can be retried."""
    draft = get_object_or_404(user.drafts.select_for_update(), pk=pk)
    validate_files(files)
    if files != draft.files:
        if revision != draft.revision:
            raise RevisionConflictError(revision, draft)
        draft.files, draft.revision, draft.updated_at = files, revision + 1, timezone.now()
        draft.save(update_fields=["files", "revision", "updated_at"])
    return draft


def submit_draft(draft: Draft, payload: DraftSubmissionIn) -> tuple[Version, Submission | None]:
    """The draft takes the bot's name, and a course or assignment becomes its default destination."""
    if payload.revision not in (None, draft.revision):
        raise RevisionConflictError(payload.revision or 0, draft)
    course, assignment = _resolve_destination(draft, payload)
    name, upload = clean_bot_name(payload.name or draft.name), build_upload(draft.files)
    submission = submit_upload(draft.user, assignment, name, upload, hold=payload.hold) if assignment else None
    version = (
        submission.version if submission else upload_version(draft.user, name, upload, course, hold=payload.hold)[0]
    )

    changes: dict[str, object] = {"name": name}
    if assignment or (course and course != draft.course):
        changes |= {"course": course, "assignment": assignment, "is_coursework": True}
    Draft.objects.filter(pk=draft.pk).update(**changes)
    return version, submission


def _resolve_destination(draft: Draft, payload: DraftSubmissionIn) -> tuple[Course | None, Assignment | None]:
    destination_count = sum(map(bool, (payload.assignment, payload.course, payload.public)))
    if destination_count > 1 or not (destination_count or get_default_destination(draft)):
        raise ServiceError(_("Give exactly one of assignment, course and public."))
    if assignment_id := payload.assignment if destination_count else draft.assignment_id:
        assignment = get_assignment_or_404(draft.user, assignment_id)
        return assignment.course, assignment
    if slug := payload.course if destination_count else draft.course and draft.course.slug:
        return get_course_or_404(draft.user, slug), None
    return None, None


def _restore_version(version: Version) -> Source:
    try:
        with version.upload.open("rb") as file:
            return restore_source(file, version.manifest)
    except FileNotFoundError, PlatformFault:
        message = _(
            "The file of %(version)s is missing from the site's storage. Upload the same content to restore it."
        )
        raise ServiceError(message % {"version": version}) from None


def _read_starter_source(language: str | None, assignment: Assignment | None) -> Source | None:
    """None for a language that has no kit."""
    if not language and assignment and (source := load_starter_source(assignment)):
        return source
    if language not in (languages := list_languages()):
        message = _("Give files, a version, or one of these languages: %(languages)s.")
        raise ServiceError(message % {"languages": ", ".join(languages)})
    kit_directory = LANGUAGES[language].kit
    return read_path(kit_directory) if kit_directory else None
