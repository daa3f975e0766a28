"""Helpers for every change to a tournament: the row lock, the status check and the audit event."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils.translation import gettext as _

from maklum_arena.common.audit import Changes, record_audit_event
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import AuditEvent, Tournament, User, Version
from maklum_arena.models.audit import MAX_REASON_LENGTH
from maklum_engine.messages import InputError


@contextmanager
def lock_tournament(tournament: Tournament) -> Iterator[None]:
    """Lock and reload `tournament` in a transaction, which serializes staff, authors and schedulers."""
    try:
        with transaction.atomic():
            tournament.refresh_from_db(from_queryset=Tournament.objects.select_for_update(no_key=True))
            yield
    except InputError as error:
        raise ServiceError(error.message.render(_)) from None


@contextmanager
def update_tournament(tournament: Tournament) -> Iterator[None]:
    """Like `lock_tournament`, but save `tournament` on exit."""
    with lock_tournament(tournament):
        yield
        tournament.save()


def require_status(tournament: Tournament, *statuses: Tournament.Status) -> None:
    if tournament.status not in statuses:
        message = _("This action is not allowed while the tournament's status is: %(status)s.")
        raise ServiceError(message % {"status": tournament.get_status_display()})


def clean_reason(text: str) -> str:
    reason = " ".join(text.replace("\u200b", "").split())
    if not 1 <= len(reason) <= MAX_REASON_LENGTH or not reason.isprintable():
        message = _("Give a reason for the audit trail: 1 to %(max_length)d printable characters.")
        raise ServiceError(message % {"max_length": MAX_REASON_LENGTH})
    return reason


def record_tournament_event(
    tournament: Tournament,
    action: AuditEvent.Action,
    actor: User | None,
    reason: str = "",
    *,
    version: Version | None = None,
    round: int | None = None,
    table: int | None = None,
    changes: Changes | None = None,
) -> None:
    record_audit_event(
        action,
        actor,
        version or tournament,
        changes,
        reason,
        tournament=tournament,
        version=version,
        round=round,
        table=table,
        visible_from_round=round if action == AuditEvent.Action.REVEAL and round else tournament.rounds,
    )
