"""What deleting an account does to its roster rows, which are the courses' records and remain."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from maklum_arena.bots.services.entry_resolution import freeze_course_entries
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Course, Membership, User


def get_active_instructors(course: Course) -> QuerySet[Membership]:
    return course.memberships.filter(role=Membership.Role.INSTRUCTOR, dropped_at=None, user__is_active=True)


def lock_member_courses(user: User) -> list[Course]:
    courses = Course.objects.filter(pk__in=user.memberships.values("course"))
    return list(courses.order_by("pk").select_for_update(no_key=True))


def require_other_instructors(user: User, courses: list[Course]) -> None:
    for course in courses:
        if not course.archived_at and list(get_active_instructors(course).values_list("user", flat=True)) == [user.pk]:
            message = _("You are the only instructor of %(name)s. Add another instructor or archive it first.")
            raise ServiceError(message % {"name": course})


def unlink_memberships(user: User) -> None:
    """Each row can then be claimed again, by a new personal link."""
    for member in user.memberships.all():
        freeze_course_entries(member.course_id)
        member.set_user(None)
        member.save(update_fields=["user", "claim_code"])
    user.course_invitations.update(invited_user=None, is_invitation_declined=False)
