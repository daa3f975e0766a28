"""Writes and serializes the audit log."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Model

from maklum_arena.common.course_permissions import is_course_staff
from maklum_arena.common.permissions import RequestUser, is_bot_author
from maklum_arena.models import AuditEvent, Bot, User, Version

type Changes = Mapping[str, tuple[object, object]]
"""Maps each field name to its old and new values."""


def record_audit_event(
    action: AuditEvent.Action,
    actor: User | None,
    target: Model,
    changes: Changes | None = None,
    reason: str = "",
    **fields: Any,
) -> AuditEvent:
    """Call this in the transaction that changes `target`. Fields of `changes` with equal values are omitted."""
    if tournament := fields.get("tournament"):
        fields.setdefault("course", tournament.course)
    return AuditEvent.objects.create(
        action=action,
        actor=actor,
        target=f"{target._meta.model_name}:{target.pk}",
        affected_user_id=_get_owner_id(target),
        changes={field: {"old": old, "new": new} for field, (old, new) in (changes or {}).items() if old != new},
        reason=reason,
        **fields,
    )


def erase_personal_data(user: User) -> None:
    """Blank the names and reasons in the events that concern `user`. The events themselves remain."""
    events = list(AuditEvent.objects.filter(affected_user=user))
    for event in events:
        event.reason = ""
        event.changes = {field: values for field, values in event.changes.items() if not field.endswith("name")}
    AuditEvent.objects.bulk_update(events, ["reason", "changes"])


def get_visible_reason(event: AuditEvent, user: RequestUser | None) -> str:
    """`event.reason` for staff, course staff and the affected user or team, otherwise an empty string."""
    if user is None or not user.is_authenticated:
        return ""
    is_affected = is_bot_author(user, event.version.bot) if event.version else user.pk == event.affected_user_id
    return event.reason if is_affected or user.is_staff or is_course_staff(user, event.course_id) else ""


def serialize_audit_event(event: AuditEvent, actor_name: str | None, user: RequestUser | None) -> dict[str, Any]:
    """A tournament's event as `user` may see it. Pass None as `user` for a public record."""
    return {
        "at": event.at.isoformat(),
        "action": event.action,
        "by": actor_name,
        "reason": get_visible_reason(event, user),
        "version": event.version_id,
        "round": event.round,
        "table": event.table,
        "changes": event.changes,
    }


def _get_owner_id(target: Model) -> int | None:
    match target:
        case User():
            return target.pk
        case Bot():
            return target.owner_id
        case Version():
            return target.bot.owner_id
    return None
