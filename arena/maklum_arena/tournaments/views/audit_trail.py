"""Formats a tournament's audit events, with their old and new values, for its pages."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from django.utils.translation import gettext, gettext_lazy

from maklum_arena.common.audit import get_visible_reason
from maklum_arena.common.labels import format_version_label
from maklum_arena.common.permissions import RequestUser
from maklum_arena.common.template_tags import format_points, render_timestamp
from maklum_arena.models import AuditEvent, Tournament
from maklum_arena.models.tournaments import REASONS
from maklum_arena.tournaments.selectors import TournamentSnapshot

_FIELD_LABELS: dict[str, object] = {
    **{field.name: field.verbose_name for field in Tournament._meta.fields},
    "disqualified": gettext_lazy("disqualified"),
    "cause": gettext_lazy("cause"),
    "follows_uploads": gettext_lazy("follows uploads"),
    "removed": gettext_lazy("removed"),
    "hidden": gettext_lazy("results hidden"),
    "revealed": gettext_lazy("rounds revealed"),
    "version": gettext_lazy("version"),
}


class ChangeRow(NamedTuple):
    label: object
    old: object
    new: object


class AuditRow(NamedTuple):
    event: AuditEvent
    actor_name: str | None
    version_label: str
    reason: str
    changes: list[ChangeRow]


def build_audit_rows(snapshot: TournamentSnapshot, events: Iterable[AuditEvent], user: RequestUser) -> list[AuditRow]:
    return [
        AuditRow(
            event,
            snapshot.get_actor_name(event),
            snapshot.version_labels.get(event.version.pk) or format_version_label(event.version)
            if event.version
            else "",
            get_visible_reason(event, user),
            [format_change(snapshot, field, values["old"], values["new"]) for field, values in event.changes.items()],
        )
        for event in events
    ]


def format_change(snapshot: TournamentSnapshot, field: str, old: Any, new: Any) -> ChangeRow:
    label = _FIELD_LABELS.get(field, field.replace("_", " "))
    if field.startswith("table:"):
        _prefix, round_number, table = field.split(":")
        label = gettext("Round %(round)s, table %(table)s") % {"round": round_number, "table": table}
    return ChangeRow(label, _format_value(snapshot, field, old), _format_value(snapshot, field, new))


def _format_value(snapshot: TournamentSnapshot, field: str, value: Any) -> object:
    if value is None or value == "":
        return "–"
    if isinstance(value, bool):
        return gettext("yes") if value else gettext("no")
    if field.startswith("table:"):
        return _format_table(snapshot, value)
    match field:
        case "deadline" | "starts_at":
            return render_timestamp(datetime.fromisoformat(value))
        case "status":
            return Tournament.Status(value).label
        case "version":
            return _get_version_label(snapshot, value)
    return value


def _format_table(snapshot: TournamentSnapshot, table: dict[str, Any]) -> str:
    """`table` is a value of `rounds.serialize_table_changes`."""
    score = "–".join(format_points(float(sum(scores))) for scores in zip(*table["scores"], strict=True))
    parts = [f" {score or '–'} ".join(_get_version_label(snapshot, version_id) for version_id in table["versions"])]
    if table["reason"] is None:
        parts.append(gettext("to play"))
    elif table["winner"]:
        winner = _get_version_label(snapshot, table["winner"])
        parts.append(gettext("won by %(winner)s, %(reason)s") % {"winner": winner, "reason": REASONS[table["reason"]]})
    return "; ".join(parts)


def _get_version_label(snapshot: TournamentSnapshot, version_id: int) -> str:
    return snapshot.version_labels.get(version_id, f"#{version_id}")
