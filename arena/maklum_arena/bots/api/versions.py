"""API endpoints for uploads, versions and trials."""

from collections.abc import Callable
from datetime import datetime
from typing import Literal

from django.db.models import prefetch_related_objects
from django.http import FileResponse, Http404, HttpRequest
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile

from maklum_arena.bots.downloads import build_source_response
from maklum_arena.bots.ladder_states import LadderStatus, get_ladder_states
from maklum_arena.bots.services import management, trials, uploads
from maklum_arena.bots.trial_delays import describe_trial_delays
from maklum_arena.bots.version_files import describe_version_files, require_source_reader
from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.course_permissions import get_course_or_404
from maklum_arena.common.http import UserRequest
from maklum_arena.common.permissions import can_manage_bot, can_see_hash, is_bot_staff
from maklum_arena.common.schemas import Json, build_response_schemas, describe_file_response
from maklum_arena.common.visibility import get_version_or_404
from maklum_arena.jobs.positions import POSITION_DESCRIPTION, get_queue_positions
from maklum_arena.ladders.api import RatingOut, serialize_rating
from maklum_arena.ladders.selectors import get_open_ladders, prefetch_ratings
from maklum_arena.models import Ladder, Version
from maklum_arena.models.constants import TrialStatus
from maklum_sandbox.intake.manifest import ExclusionReason

router = Router(tags=["versions"])


class LadderStateOut(Schema):
    ladder: str
    status: LadderStatus
    diagnosis: str | None = Field(description="Why the trial failed. For the owner and staff only.")
    trial: int | None = Field(description="The trial's match. For the owner and staff only.")


class VersionSummary(Schema):
    id: int
    number: int
    status: Literal["pending", "ready", "failed"]
    language: str
    sha256: str | None = Field(description="For a course's bot, null for anyone but its authors and staff.")
    held: bool
    created_at: datetime
    url: str
    diagnosis: str | None
    """Why it failed; null for anyone but its owner and staff."""


class VersionOut(VersionSummary):
    bot: str
    bot_id: int
    owner: str
    course: str | None
    playing: bool
    ratings: list[RatingOut]
    build_log: str | None
    trial: int | None
    ladders: list[LadderStateOut] = Field(description="Its state on each open ladder.")
    delay: str | None = Field(description="Why the site is delaying its trial. For the owner and staff only.")
    queue_position: int | None = Field(description=f"{POSITION_DESCRIPTION} For the owner and staff only.")


class UsedFileOut(Schema):
    path: str
    is_test: bool = Field(description="A test is kept, but is neither compiled nor the entry.")


class ExcludedFileOut(Schema):
    path: str = Field(description="A file, or a directory with a trailing slash.")
    reason: ExclusionReason
    file_count: int


class VersionFilesOut(Schema):
    entry: str
    used: list[UsedFileOut]
    excluded: list[ExcludedFileOut] | None = Field(description="The largest 200. Null if they were not recorded.")


def _can_read_private_fields(request: HttpRequest, version: Version) -> bool:
    """Only staff can read the data that a tournament retains of a deleted bot."""
    return (is_bot_staff if version.bot.deleted_at else can_manage_bot)(request.user, version.bot)


def serialize_version_summary(request: HttpRequest, version: Version) -> Json:
    return {
        "id": version.pk,
        "number": version.number,
        "status": version.status,
        "language": version.language,
        "sha256": version.sha256 if can_see_hash(request.user, version.bot) else None,
        "held": version.held,
        "created_at": version.created_at,
        "url": request.build_absolute_uri(version.get_absolute_url()),
        "diagnosis": version.diagnosis if _can_read_private_fields(request, version) else None,
    }


def serialize_ladder_states(request: HttpRequest, version: Version, open_ladders: list[Ladder]) -> list[Json]:
    has_access = _can_read_private_fields(request, version)
    return [
        {
            "ladder": state.ladder.slug,
            "status": state.status,
            "diagnosis": state.trial.diagnosis if has_access and state.trial else None,
            "trial": state.trial.match_id if has_access and state.trial else None,
        }
        for state in get_ladder_states(version, open_ladders)
    ]


def is_fully_suspended(ladder_states: list[Json]) -> bool:
    """Whether suspensions leave a version no ladder. The API does not report such a version as `playing`."""
    statuses = {state["status"] for state in ladder_states}
    return LadderStatus.SUSPENDED in statuses and LadderStatus.PLAYING not in statuses


def create_version_serializer(request: HttpRequest, versions: list[Version]) -> Callable[[Version], Json]:
    """Loads the related rows of `versions` in a constant number of queries."""
    prefetch_related_objects(versions, prefetch_ratings(), "trials", "suspensions")
    open_ladders = get_open_ladders(version.bot for version in versions)
    delays = describe_trial_delays(request.user, versions)
    queue_positions = get_queue_positions(
        [
            version.pk
            for version in versions
            if _can_read_private_fields(request, version)
            and any(trial.status == TrialStatus.PENDING for trial in version.trials.all())
        ]
    )

    def serialize_version(version: Version) -> Json:
        bot, has_access = version.bot, _can_read_private_fields(request, version)
        ladder_states = serialize_ladder_states(request, version, open_ladders)
        return serialize_version_summary(request, version) | {
            "bot": bot.name,
            "bot_id": bot.pk,
            "owner": bot.owner_name,
            "course": bot.course.slug if bot.course else None,
            "playing": bot.playing_id == version.pk and not is_fully_suspended(ladder_states),
            "ratings": list(map(serialize_rating, version.ratings.all())),
            "build_log": version.build_log if has_access else None,
            "trial": version.trial_id if has_access else None,
            "ladders": ladder_states,
            "delay": delays.get(version.pk),
            "queue_position": queue_positions.get(version.pk),
        }

    return serialize_version


@router.post("bots/{name}/versions", response=build_response_schemas(VersionOut, 200, 201), auth=TOKEN)
def upload_version(
    request: UserRequest, name: str, file: File[UploadedFile], hold: Form[bool] = False, course: Form[str] = ""
) -> Status[Json]:
    """Upload a source file or an archive to your bot of that name, which is created if it is new.

    Duplicate content returns status 200 with the existing version, and repeats its failed trials.
    `hold` excludes the version from the ladders. With `course`, a slug, the bot is visible only in that course,
    and is your team's if you have one.
    """
    target_course = get_course_or_404(request.user, course) if course else None
    version, created = uploads.upload_version(request.user, name, file, target_course, hold=hold)
    return Status(201 if created else 200, get_version(request, version.pk))


@router.get("versions/{int:id}", response=build_response_schemas(VersionOut))
def get_version(request: HttpRequest, id: int) -> Json:
    version = get_version_or_404(request.user, id)
    return create_version_serializer(request, [version])(version)


@router.get(
    "versions/{int:id}/source",
    response=build_response_schemas(None),
    auth=TOKEN,
    openapi_extra=describe_file_response("application/octet-stream"),
)
def get_source(request: UserRequest, id: int) -> FileResponse:
    """The file as it was uploaded, for its owner and staff."""
    return build_source_response(request.user, get_version_or_404(request.user, id))


@router.get("versions/{int:id}/files", response=build_response_schemas(VersionFilesOut), auth=TOKEN)
def get_files(request: UserRequest, id: int) -> Json:
    """The entry, and the files that were used and excluded. For those who may read the source."""
    version = get_version_or_404(request.user, id)
    require_source_reader(request.user, version)
    if not (files := describe_version_files(version)):
        raise Http404
    return files._asdict()


@router.post("versions/{int:id}/choose", response=build_response_schemas(VersionOut), auth=TOKEN)
def choose_version(request: UserRequest, id: int) -> Json:
    """Make this the version that plays on the ladders."""
    management.choose_version(request.user, get_version_or_404(request.user, id))
    return get_version(request, id)


@router.post("versions/{int:id}/retry", response=build_response_schemas(VersionOut), auth=TOKEN)
def retry_trials(request: UserRequest, id: int) -> Json:
    """Staff: repeat the trials that the version has not passed, or run a delayed one now."""
    trials.retry_trials(request.user, get_version_or_404(request.user, id))
    return get_version(request, id)


@router.post("versions/{int:id}/cancel-trial", response=build_response_schemas(VersionOut), auth=TOKEN)
def cancel_trials(request: UserRequest, id: int) -> Json:
    """Staff: fail the version's pending trials, so that no tournament waits for them."""
    trials.cancel_trials(request.user, get_version_or_404(request.user, id))
    return get_version(request, id)
