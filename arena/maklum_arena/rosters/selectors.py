"""Reads of a course's roster that pages and the API share."""

from django.db.models import Count, Q, QuerySet
from django.shortcuts import get_object_or_404

from maklum_arena.common.course_permissions import RequestUser, require_course_staff
from maklum_arena.models import Course, Membership, User


def get_members(
    user: RequestUser, course: Course, search: str = "", section: str = "", state: str = "current"
) -> QuerySet[Membership]:
    """For course staff. `state` is current, unclaimed or dropped. Each word of `search` must occur in some field."""
    require_course_staff(user, course)
    members = course.memberships.filter(dropped_at__isnull=state != "dropped")
    members = members.select_related("user", "invited_user", "team")
    if state == "unclaimed":
        members = members.filter(user=None)
    for word in search.split()[:10]:
        fields = "student_id", "name", "email", "nickname", "user__username", "team__name"
        members = members.filter(Q(*((f"{field}__icontains", word) for field in fields), _connector=Q.OR))
    return members.filter(section=section) if section else members


def count_members(course: Course) -> dict[str, int]:
    return course.memberships.aggregate(
        students=Count("pk", filter=Q(dropped_at=None, role=Membership.Role.STUDENT)),
        unclaimed=Count("pk", filter=Q(dropped_at=None, user=None)),
        dropped=Count("dropped_at"),
    )


def get_member_or_404(course: Course, pk: int) -> Membership:
    return get_object_or_404(course.memberships.select_related("user", "invited_user", "team"), pk=pk)


def get_sections(course: Course) -> list[str]:
    members = course.memberships.filter(dropped_at=None).exclude(section="")
    sections = members.values_list("section", flat=True).distinct()
    return sorted(sections, key=lambda section: (len(section), section))  # Section 2 precedes section 10.


def get_claimable_rows() -> QuerySet[Membership]:
    """The rows of all courses that an account can be linked to."""
    return Membership.objects.filter(user=None, dropped_at=None, course__archived_at=None).select_related("course")


def get_rows_claimable_by_email(email: str | None = None) -> QuerySet[Membership]:
    """The rows that a verified `email` claims, or that any does if it is None."""
    rows = get_claimable_rows().filter(was_claimed_by_email=False).exclude(email="")
    return rows if email is None else rows.filter(email__iexact=email)


def get_pending_invitations(user: User) -> QuerySet[Membership]:
    """The rows that `user` is invited to claim. Show only their `course` and `role` before acceptance."""
    return get_claimable_rows().filter(invited_user=user, is_invitation_declined=False).order_by("pk")
