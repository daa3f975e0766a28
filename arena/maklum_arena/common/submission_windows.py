"""Finds who can still submit. Graded starts are withheld from them, or they could tune a bot to those starts."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from django.db.models import F, OuterRef, Q, Subquery
from django.utils import timezone

from maklum_arena.common.course_permissions import RequestUser, get_memberships
from maklum_arena.models import Assignment, Extension


def add_calendar_days(timestamp: datetime, day_count: int, zone: ZoneInfo) -> datetime:
    """The same local time in `zone`, `day_count` days later."""
    return timestamp.astimezone(zone) + timedelta(days=day_count) if day_count else timestamp


def compute_closing_time(assignment: Assignment, extended_deadline: datetime | None = None) -> datetime:
    """The end of the late days, which start from the later of the two deadlines."""
    deadline = max(assignment.deadline, extended_deadline or assignment.deadline)
    return add_calendar_days(deadline, assignment.max_late_days, assignment.course.zone_info)


def list_withheld_assignment_ids(user: RequestUser) -> list[int]:
    """The released assignments to which `user`, as a student, can still submit through an extension or late days.

    A release before the deadline withholds nothing, because it shows the starts to all students alike.
    """
    memberships = [item for item in get_memberships(user).values() if not item.is_course_staff]
    if not memberships:
        return []
    is_for_user = Q(membership__in=memberships)
    for membership in memberships:
        is_for_user |= Q(membership=None, assignment__course=membership.course_id, section=membership.section)
    extensions = Extension.objects.filter(is_for_user, assignment=OuterRef("pk")).order_by("-deadline")
    assignments = (
        Assignment.objects.filter(course__in=[item.course_id for item in memberships], released_at__gt=F("deadline"))
        .annotate(extended_deadline=Subquery(extensions.values("deadline")[:1]))
        .select_related("course")
        .only("deadline", "max_late_days", "course__time_zone")
    )
    now = timezone.now()
    return [item.pk for item in assignments if compute_closing_time(item, item.extended_deadline) >= now]
