"""Grants and revokes extensions. An extension changes only the grades of the students who have it."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from maklum_arena.assignments.services.scheduling import prioritize_jobs
from maklum_arena.assignments.services.validation import (
    clean_deadline,
    clean_reason,
    lock_active_assignment,
    require_student,
)
from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.course_permissions import require_course_staff
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Assignment, AuditEvent, Extension, Membership, User
from maklum_arena.rosters.selectors import get_sections


@transaction.atomic
def grant_extension(
    user: User,
    assignment: Assignment,
    deadline: datetime,
    *,
    membership: Membership | None = None,
    section: str = "",
    reason: str = "",
    include_teammates: bool = True,
) -> list[Extension]:
    """Give `membership` or `section` a later deadline, in place of its earlier extension, which is returned first.

    With `include_teammates`, each current teammate gets one too, unless theirs is already later.
    """
    require_course_staff(user, assignment.course)
    assignment = lock_active_assignment(assignment)
    deadline, reason = clean_deadline(deadline, assignment.course), clean_reason(reason)
    if bool(membership) == bool(section):
        raise ServiceError(_("Give either a student or a section."))
    if deadline <= assignment.deadline:
        raise ServiceError(_("An extension must end after the assignment's deadline."))
    targets = [membership]
    if membership:
        require_student(assignment, membership)
        if include_teammates and membership.team:
            covered_ids = assignment.extensions.filter(deadline__gte=deadline).exclude(membership=None)
            teammates = membership.team.members.filter(dropped_at=None).exclude(pk=membership.pk)
            targets += teammates.exclude(pk__in=covered_ids.values("membership"))
    elif section not in get_sections(assignment.course):
        raise ServiceError(_("No student of this course is in that section."))

    extensions = []
    for target in targets:
        lookup = {"assignment": assignment, "membership": target, "section": section}
        extension = Extension.objects.filter(**lookup).first() or Extension(**lookup)
        _record_change(user, extension, extension.deadline if extension.pk else None, deadline, reason)
        extension.deadline, extension.reason = deadline, reason
        extension.save()
        prioritize_jobs(assignment, _get_affected_members(extension))
        extensions.append(extension)
    return extensions


@transaction.atomic
def revoke_extension(user: User, extension: Extension) -> None:
    require_course_staff(user, extension.assignment.course)
    assignment = lock_active_assignment(extension.assignment)
    if Extension.objects.filter(pk=extension.pk).delete()[0]:
        _record_change(user, extension, extension.deadline, None)
        prioritize_jobs(assignment, _get_affected_members(extension))


def _get_affected_members(extension: Extension) -> QuerySet[Membership]:
    members = extension.assignment.course.memberships
    return (
        members.filter(pk=extension.membership_id)
        if extension.membership_id
        else members.filter(section=extension.section)
    )


def _record_change(
    user: User, extension: Extension, old: datetime | None, new: datetime | None, reason: str = ""
) -> None:
    assignment = extension.assignment
    changes = {
        "assignment": (None, assignment.pk),
        "section": (None, extension.section or None),
        "deadline": (old, new),
    }
    target = extension.membership or assignment
    record_audit_event(AuditEvent.Action.EXTEND, user, target, changes, reason, course=assignment.course)
