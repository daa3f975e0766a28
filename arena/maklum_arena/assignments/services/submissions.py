"""Stores a submission, and starts its grading."""

from datetime import datetime, timedelta
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import gettext as _

from maklum_arena.assignments.services.scheduling import schedule_submission
from maklum_arena.assignments.services.validation import lock_active_assignment
from maklum_arena.bots.services.selection_log import lock_bots
from maklum_arena.bots.services.uploads import upload_version
from maklum_arena.common.course_permissions import require_active_course, require_member
from maklum_arena.common.database import get_database_time
from maklum_arena.common.exceptions import QuotaExceededError, ServiceError
from maklum_arena.common.permissions import is_bot_author
from maklum_arena.common.visibility import get_authored_bots
from maklum_arena.models import Assignment, Membership, SiteSettings, Submission, User, Version

DEFAULT_BOT_NAME = "homework"


def submit_version(user: User, assignment: Assignment, version: Version) -> Submission:
    """Submit any version of `user` or their team. A late submission is stored too.

    A version of another course is copied, because it must stay private to that course and be purged with it.
    """
    if version.bot.course_id in (None, assignment.course_id):
        return _store_submission(user, assignment, version, get_database_time())
    _require_submittable(user, version)
    with version.upload.open("rb") as file:
        return submit_upload(user, assignment, "", UploadedFile(file, version.filename, size=version.upload.size))


def submit_upload(
    user: User, assignment: Assignment, name: str, file: UploadedFile[Any], *, hold: bool = False
) -> Submission:
    """Upload `file` in the course, to the bot `name` or the default one, and submit it, timed before unpacking."""
    received_at = get_database_time()
    require_active_course(assignment.course)
    _require_quota(assignment, _load_membership(user, assignment), received_at)
    name = name or get_default_bot_name(user, assignment)
    version, _created = upload_version(user, name, file, assignment.course, hold=hold, allow_rollback=False)
    return _store_submission(user, assignment, version, received_at)


def get_default_bot_name(user: User, assignment: Assignment) -> str:
    """The name of the newest bot in the course, so that assignments do not use up the quota of bots."""
    bots = get_authored_bots(user).filter(course=assignment.course_id, deleted_at=None, is_hidden=False)
    return bots.order_by("-pk").values_list("name", flat=True).first() or DEFAULT_BOT_NAME


def _store_submission(user: User, assignment: Assignment, version: Version, received_at: datetime) -> Submission:
    with transaction.atomic():
        assignment = lock_active_assignment(assignment)
        membership = _load_membership(user, assignment)
        _require_quota(assignment, membership, received_at)
        lock_bots([version.bot_id])
        version = Version.objects.select_related("bot").get(pk=version.pk)
        user.clear_membership_cache()
        _require_submittable(user, version)
        submission = assignment.submissions.create(version=version, submitter=membership, submitted_at=received_at)
        submission.members.set(membership.team.members.filter(dropped_at=None) if membership.team else [membership])
    # In its own transaction, because it locks jobs, which precede bots. The scheduler repeats it after a crash.
    schedule_submission(submission)
    submission.refresh_from_db(fields=["state", "failure"])
    return submission


def _require_submittable(user: User, version: Version) -> None:
    if not is_bot_author(user, version.bot):
        raise PermissionDenied(_("You can submit only a version of your own or of your team."))
    if version.bot.deleted_at or not version.upload:
        raise ServiceError(_("%(version)s can no longer play.") % {"version": version})


def _load_membership(user: User, assignment: Assignment) -> Membership:
    require_member(user, assignment.course)
    membership = assignment.course.memberships.filter(user=user, dropped_at=None).select_related("team").first()
    if membership is None:
        raise ServiceError(_("Only members on the course's roster can submit."))
    return membership


def _require_quota(assignment: Assignment, membership: Membership, now: datetime) -> None:
    """The count is exact under the assignment's row lock."""
    limit = SiteSettings.load().uploads_per_hour
    recent_submissions = assignment.submissions.filter(submitter=membership, submitted_at__gt=now - timedelta(hours=1))
    if recent_submissions.count() >= limit:
        message = _("You can submit to an assignment %(limit)d times an hour. Your earlier submissions are kept.")
        raise QuotaExceededError(message % {"limit": limit})
