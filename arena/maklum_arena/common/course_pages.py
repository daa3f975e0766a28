"""The context of `courses/base.html`, which every page of a course extends."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from maklum_arena.common.course_permissions import Role, get_memberships, get_role
from maklum_arena.models import Course

_ALL_ROLES = tuple(Role)
_STAFF_ROLES = Role.INSTRUCTOR, Role.ASSISTANT
_TABS = (
    ("course", _("Assignments"), _ALL_ROLES),
    ("course-gradebook", _("Gradebook"), _STAFF_ROLES),
    ("course-members", _("Roster"), _STAFF_ROLES),
    ("course-teams", _("Teams"), _ALL_ROLES),
    ("course-bots", _("Bots"), _ALL_ROLES),
    ("course-ladder", _("Rankings"), _ALL_ROLES),
    ("course-tournaments", _("Tournaments"), _ALL_ROLES),
    ("course-settings", _("Settings"), (Role.INSTRUCTOR,)),
)


@contextmanager
def open_course_page(request: HttpRequest, course: Course, tab: str) -> Iterator[dict[str, Any]]:
    """Yield the base context, with the course's time zone active for forms and templates. `tab` is a URL name."""
    role = get_role(request.user, course.pk)
    membership = get_memberships(request.user).get(course.pk)
    labels = {name: label for name, label, roles in _TABS if role in roles}
    if membership:
        labels["course-own-member"] = _("My details")
    tabs = [(reverse(name, args=[course.slug]), label, name == tab) for name, label in labels.items()]
    with timezone.override(course.zone_info):
        yield {
            "course": course,
            "course_tabs": tabs,
            "membership": membership,
            "is_course_staff": role in _STAFF_ROLES,
            "is_instructor": role == Role.INSTRUCTOR,
        }
