"""Checks that the services of assignments share."""

from datetime import UTC, datetime

from django.http import Http404
from django.utils.translation import gettext as _

from maklum_arena.assignments.services.scheduling import lock_assignment
from maklum_arena.common.course_permissions import require_active_course
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Assignment, Course, Membership
from maklum_arena.models.assignments import MAX_POINTS
from maklum_arena.models.audit import MAX_REASON_LENGTH

_MIN_YEAR, _MAX_YEAR = 2000, 2200


def lock_active_assignment(assignment: Assignment) -> Assignment:
    """Lock the row and return it, reloaded. Its course must not be archived."""
    locked = lock_assignment(assignment.pk)
    if locked is None:
        raise Http404
    require_active_course(locked.course)
    return locked


def require_student(assignment: Assignment, membership: Membership) -> None:
    if membership.course_id != assignment.course_id or membership.is_course_staff:
        raise ServiceError(_("That member is not a student of this course."))


def clean_points(points: float) -> float:
    if not 0 <= points <= MAX_POINTS:
        message = _("Points must be from 0 to %(max_points)d, not %(points)s.")
        raise ServiceError(message % {"max_points": MAX_POINTS, "points": f"{points:g}"})
    return round(points, 2)


def clean_reason(text: str) -> str:
    reason = " ".join(text.split())
    if len(reason) > MAX_REASON_LENGTH or not reason.replace("\u200b", "").isprintable():
        message = _("A reason has at most %(max_length)d characters, and no control characters.")
        raise ServiceError(message % {"max_length": MAX_REASON_LENGTH})
    return reason


def clean_deadline(deadline: datetime, course: Course) -> datetime:
    """A time without an offset is in the course's time zone."""
    if not _MIN_YEAR <= deadline.year <= _MAX_YEAR:
        message = _("A deadline must be in the years %(first)d to %(last)d, not %(year)d.")
        raise ServiceError(message % {"first": _MIN_YEAR, "last": _MAX_YEAR, "year": deadline.year})
    return deadline.replace(tzinfo=deadline.tzinfo or course.zone_info).astimezone(UTC)
