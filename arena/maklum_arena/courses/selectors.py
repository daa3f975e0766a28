"""Course queries that pages and the API share."""

from collections import defaultdict
from collections.abc import Sequence

from django.apps import apps
from django.db.models import QuerySet

from maklum_arena.common.course_permissions import get_memberships, require_instructor
from maklum_arena.models import AuditEvent, Course, Membership, User, Version


def get_visible_courses(user: User) -> QuerySet[Course]:
    return Course.objects.all() if user.is_staff else Course.objects.filter(pk__in=get_memberships(user))


def get_course_events(user: User, course: Course) -> QuerySet[AuditEvent]:
    require_instructor(user, course)
    return course.audit_events.select_related("actor")


def describe_event_targets(events: Sequence[AuditEvent]) -> list[str]:
    """The current name of each event's target, or its `target` text if the row is deleted. For instructors only."""
    ids_by_model_name = defaultdict(set)
    for event in events:
        model_name, _separator, pk = event.target.partition(":")
        ids_by_model_name[model_name].add(pk)
    names = {}
    for model_name, ids in ids_by_model_name.items():
        rows = apps.get_model("arena", model_name)._default_manager.filter(pk__in=ids)
        for row in rows.select_related("bot") if rows.model is Version else rows:
            name = f"{row.identifier} {row.name}" if isinstance(row, Membership) else str(row)
            names[f"{model_name}:{row.pk}"] = name
    return [names.get(event.target, event.target) for event in events]
