"""Creates a course's ladder, and lets an instructor change its terms, close it or reopen it."""

import secrets

from django.db import transaction

from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.course_permissions import require_active_course, require_instructor
from maklum_arena.common.exceptions import convert_validation_errors
from maklum_arena.ladders.services.closing import close_ladder
from maklum_arena.ladders.services.matchmaking import invalidate_course_ladders
from maklum_arena.models import AuditEvent, Course, Ladder, Match, User

_MAX_NAME_LENGTH = 60


def get_course_ladder(course: Course) -> Ladder | None:
    """The open ladder of `course`, or its last one if all are closed."""
    return Ladder.objects.get_default(course_id=course.pk)


def create_course_ladder(course: Course, rules: str | None = None, clock: str | None = None) -> Ladder:
    """An open ladder. `rules` and `clock` default to those of the site's default ladder."""
    site_ladder = Ladder.objects.get_default() or Ladder()
    ladder = Ladder(course=course, rules=rules or site_ladder.rules, clock=clock or site_ladder.clock)
    _validate_terms(ladder)
    ladder.name = f"{ladder.ruleset} ({ladder.time_control})"[:_MAX_NAME_LENGTH]
    # Slugs are unique on the site, and a counter would disclose the ladders of other courses.
    ladder.slug = f"{course.slug[:40]}-{secrets.token_hex(3)}"
    ladder.save()
    return ladder


@transaction.atomic
def update_course_ladder(
    user: User, course: Course, *, rules: str | None = None, clock: str | None = None, is_open: bool | None = None
) -> Ladder:
    """Change the arguments that are not None, and return the course's ladder.

    One rating fit cannot combine different terms, so a new ruleset or clock closes the ladder and creates another.
    """
    require_instructor(user, course)
    require_active_course(Course.objects.select_for_update(no_key=True).get(pk=course.pk))
    ladder = get_course_ladder(course) or create_course_ladder(course)
    terms = Ladder(rules=ladder.rules if rules is None else rules, clock=ladder.clock if clock is None else clock)
    _validate_terms(terms)
    old_values = {"rules": ladder.rules, "clock": ladder.clock, "is_open": ladder.is_open}
    should_be_open = ladder.is_open if is_open is None else is_open

    if (terms.ruleset, terms.time_control) != (ladder.ruleset, ladder.time_control):
        close_ladder(ladder)
        if not Match.objects.filter(ladder=ladder).exists():
            ladder.delete()
        ladder = create_course_ladder(course, terms.rules, terms.clock)
    if not should_be_open:
        close_ladder(ladder)
    elif not ladder.is_open:
        ladder.is_open = True
        ladder.save(update_fields=["is_open"])
        invalidate_course_ladders([course.pk])

    changes = {field: (old_value, getattr(ladder, field)) for field, old_value in old_values.items()}
    if any(old_value != new_value for old_value, new_value in changes.values()):
        record_audit_event(AuditEvent.Action.EDIT, user, ladder, changes, course=course)
    return ladder


def close_course_ladders(course: Course) -> None:
    """For archiving: the caller checks permissions and records the audit event."""
    for ladder in course.ladders.filter(is_open=True):
        close_ladder(ladder)


def _validate_terms(ladder: Ladder) -> None:
    with convert_validation_errors():
        ladder.clean_fields(exclude=["slug", "name"])
