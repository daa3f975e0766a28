"""Roles in a course. Site staff have an instructor's rights in every course.

A course does not exist for a user outside it, so these checks raise 404 for an outsider and 403 for a member.
"""

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Course, Membership, User

type RequestUser = User | AnonymousUser

Role = Membership.Role


def get_memberships(user: RequestUser) -> dict[int, Membership]:
    """The memberships of `user` that are not dropped, by course id. One query for each request."""
    return user.memberships_by_course if user.is_authenticated else {}


def get_role(user: RequestUser, course_id: int | None) -> Role | None:
    if course_id is None:
        return None
    if user.is_staff:
        return Role.INSTRUCTOR
    membership = get_memberships(user).get(course_id)
    return Role(membership.role) if membership else None


def is_course_staff(user: RequestUser, course_id: int | None) -> bool:
    return get_role(user, course_id) in (Role.INSTRUCTOR, Role.ASSISTANT)


def get_course_or_404(user: RequestUser, slug: str) -> Course:
    if "\0" in slug:  # PostgreSQL raises an error for this character in a query parameter.
        raise Http404
    course = get_object_or_404(Course, slug=slug)
    require_member(user, course)
    return course


def require_member(user: RequestUser, course: Course) -> None:
    if get_role(user, course.pk) is None:
        raise Http404


def require_course_staff(user: RequestUser, course: Course) -> None:
    require_member(user, course)
    if not is_course_staff(user, course.pk):
        raise PermissionDenied(_("Only the course's instructors and assistants may do that."))


def require_instructor(user: RequestUser, course: Course) -> None:
    require_member(user, course)
    if get_role(user, course.pk) != Role.INSTRUCTOR:
        raise PermissionDenied(_("Only the course's instructors may do that."))


def require_active_course(course: Course) -> None:
    if course.archived_at:
        raise ServiceError(_("The course %(name)s is archived, so it cannot be changed.") % {"name": course})


def can_create_course(user: RequestUser) -> bool:
    return user.is_authenticated and (user.is_staff or user.can_create_courses)
