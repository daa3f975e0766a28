"""Creates, edits, archives and copies courses. Each action is audited."""

import secrets
from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from django.utils.text import slugify
from django.utils.translation import gettext as _

from maklum_arena.assignments.services.courses import copy_assignments
from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.course_permissions import Role, can_create_course, require_active_course, require_instructor
from maklum_arena.common.exceptions import ServiceError, convert_validation_errors
from maklum_arena.common.validators import clean_name
from maklum_arena.ladders.services.course_ladders import (
    close_course_ladders,
    create_course_ladder,
    get_course_ladder,
    update_course_ladder,
)
from maklum_arena.models import AuditEvent, Course, User
from maklum_arena.models.courses import MAX_COURSE_NAME_LENGTH
from maklum_arena.tournaments.services.management import close_course_tournaments

Action = AuditEvent.Action


def require_course_creator(user: User) -> None:
    if not can_create_course(user):
        raise PermissionDenied(_("Only staff, and users whom an admin allows, may create courses."))


@transaction.atomic
def create_course(user: User, course: Course) -> Course:
    """Validate and save the unsaved `course`, with `user` as its instructor."""
    require_course_creator(user)
    # The random suffix keeps a slug from disclosing that another course has the same name.
    course.slug = f"{slugify(course.name)[:32].strip('-_') or 'course'}-{secrets.token_hex(3)}"
    _validate_course(course)
    course.save()
    course.memberships.create(user=user, role=Role.INSTRUCTOR)
    user.clear_membership_cache()
    previous_ladder = course.previous_term and get_course_ladder(course.previous_term)
    create_course_ladder(course, *((previous_ladder.rules, previous_ladder.clock) if previous_ladder else ()))
    record_audit_event(Action.CREATE, user, course, course=course)
    return course


@transaction.atomic
def update_course(user: User, course: Course, **values: Any) -> Course:
    """Set the fields in `values`, and return the stored course."""
    require_instructor(user, course)
    course = lock_course(course)
    require_active_course(course)
    old_values = {field: getattr(course, field) for field in values}
    for field, value in values.items():
        setattr(course, field, value)
    _validate_course(course)
    course.save(update_fields=values)
    changes = {field: (old_value, getattr(course, field)) for field, old_value in old_values.items()}
    if any(old_value != new_value for old_value, new_value in changes.values()):
        record_audit_event(Action.EDIT, user, course, changes, course=course)
    return course


@transaction.atomic
def archive_course(user: User, course: Course) -> Course:
    """Make `course` read-only, close its ladder, and cancel its tournaments that have not started."""
    require_instructor(user, course)
    course = lock_course(course)
    require_active_course(course)
    close_course_tournaments(user, course)
    close_course_ladders(course)
    return _set_archive_time(user, course, is_archived=True)


@transaction.atomic
def unarchive_course(user: User, course: Course) -> Course:
    require_instructor(user, course)
    course = lock_course(course)
    if course.purged_at:
        raise ServiceError(_("A purged course stays archived. Copy it into a new term instead."))
    if course.archived_at:
        _set_archive_time(user, course, is_archived=False)
        update_course_ladder(user, course, is_open=True)
    return course


@transaction.atomic
def copy_course(user: User, source: Course, name: str, shift_days: int) -> Course:
    """A new term with the settings and assignments of `source`, and no students. Dates move by `shift_days`."""
    require_instructor(user, source)
    teams_close_at = source.teams_close_at and source.teams_close_at.astimezone(source.zone_info)
    course = Course(
        name=name,
        previous_term=source,
        time_zone=source.time_zone,
        max_team_size=source.max_team_size,
        free_late_days=source.free_late_days,
        teams_close_at=teams_close_at and teams_close_at + timedelta(days=shift_days),
    )
    create_course(user, course)
    copy_assignments(source, course, shift_days)
    return course


def lock_course(course: Course) -> Course:
    """Lock the row of `course` and return it, reloaded."""
    return Course.objects.select_for_update(no_key=True).get(pk=course.pk)


def _set_archive_time(user: User, course: Course, *, is_archived: bool) -> Course:
    course.archived_at = timezone.now() if is_archived else None
    course.save(update_fields=["archived_at"])
    record_audit_event(Action.ARCHIVE, user, course, {"archived": (not is_archived, is_archived)}, course=course)
    return course


def _validate_course(course: Course) -> None:
    course.name = clean_name(course.name, MAX_COURSE_NAME_LENGTH)
    with convert_validation_errors():
        course.clean_fields()
