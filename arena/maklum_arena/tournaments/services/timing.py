"""Sets a tournament's deadline and start time, and starts it on request."""

from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from maklum_arena.bots.services.entry_resolution import (
    UPCOMING_STATUSES,
    is_past_deadline,
    lock_entered_bots,
    refresh_tournament_entries,
    unfreeze_entries,
)
from maklum_arena.bots.services.entry_retention import delete_entry
from maklum_arena.common.audit import Changes
from maklum_arena.common.database import get_database_time
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import AuditEvent, Entry, Tournament, User
from maklum_arena.tournaments.permissions import require_manager
from maklum_arena.tournaments.services.audit import (
    clean_reason,
    record_tournament_event,
    require_status,
    update_tournament,
)
from maklum_arena.tournaments.services.plans import load_numbered_entries
from maklum_arena.tournaments.services.transitions import is_awaiting_trials, start_play
from maklum_engine.messages import InputError
from maklum_engine.tournament.schedule import check_schedule

Action = AuditEvent.Action
Status = Tournament.Status

_MAX_TIME_AHEAD = timedelta(days=3653)
_MAX_LISTED_ENTRIES = 5


def start_tournament(staff: User, tournament: Tournament) -> None:
    """Close entries now. Play begins immediately, or when every on-time upload has finished its trial.

    If too few entries can play, this raises `ServiceError` and changes nothing.
    """
    require_manager(staff, tournament)
    with update_tournament(tournament):
        require_status(tournament, *UPCOMING_STATUSES)
        lock_entered_bots(Entry.all_objects.filter(tournament=tournament))
        old_values = _get_audited_values(tournament)
        tournament.starts_at = get_database_time()
        tournament.deadline = min(tournament.deadline or tournament.starts_at, tournament.starts_at)
        tournament.status = Status.CLOSED
        refresh_tournament_entries(tournament)
        _require_enough_entrants(tournament)

        is_delayed = is_awaiting_trials(tournament)
        new_values = _get_audited_values(tournament) | {"status": Status.CLOSED if is_delayed else Status.RUNNING}
        record_tournament_event(tournament, Action.START, staff, changes=_build_changes(old_values, new_values))
        if not is_delayed:
            start_play(tournament)


def reschedule_tournament(
    staff: User, tournament: Tournament, deadline: datetime | None, starts_at: datetime | None, reason: str
) -> None:
    """Set new times. A deadline in the future reopens and unfreezes the entries."""
    require_manager(staff, tournament)
    with update_tournament(tournament):
        require_status(tournament, *UPCOMING_STATUSES)
        reason = clean_reason(reason)
        lock_entered_bots(Entry.all_objects.filter(tournament=tournament))
        old_values = _get_audited_values(tournament)
        set_times(tournament, deadline, starts_at)
        changes = _build_changes(old_values, _get_audited_values(tournament))
        record_tournament_event(tournament, Action.EXTEND, staff, reason, changes=changes)
        if not is_past_deadline(tournament):
            # These deletions now precede the deadline, so they count as withdrawals.
            for entry in tournament.entries.exclude(version__bot__deleted_at=None).select_related("version__bot"):
                delete_entry(staff, entry)
            unfreeze_entries(tournament)
            refresh_tournament_entries(tournament)


def set_times(tournament: Tournament, deadline: datetime | None, starts_at: datetime | None) -> None:
    """Validate and assign both times. `deadline` defaults to `starts_at`, and can be in the past only if unchanged."""
    now = timezone.now()
    is_deadline_unchanged = tournament.pk and deadline and deadline == tournament.deadline
    times = {"deadline": deadline, "starts_at": starts_at}
    earliest_field = "deadline" if deadline and not is_deadline_unchanged else "starts_at"
    if (earliest_time := times[earliest_field]) and earliest_time <= now:
        message = _("%(field)s must be in the future, but is %(value)s.")
        raise ServiceError(message % {"field": earliest_field, "value": _format_time(earliest_time)})
    for field, time in times.items():
        if time and time > now + _MAX_TIME_AHEAD:
            message = _("%(field)s must be at most ten years away, but is %(value)s.")
            raise ServiceError(message % {"field": field, "value": _format_time(time)})
    if deadline and starts_at and starts_at < deadline:
        message = _("Play cannot start before entries close: starts_at is %(starts_at)s, deadline is %(deadline)s.")
        raise ServiceError(message % {"starts_at": _format_time(starts_at), "deadline": _format_time(deadline)})
    deadline = deadline or starts_at
    tournament.deadline, tournament.starts_at = deadline, starts_at
    if deadline is None or deadline > now:
        tournament.status = Status.OPEN


def _format_time(time: datetime) -> str:
    return time.isoformat(" ", "seconds")


def _require_enough_entrants(tournament: Tournament) -> None:
    """An entry that waits for a trial counts as an entrant."""
    entries = load_numbered_entries(tournament)
    unplayable_names = [str(entry) for entry in entries if not entry.can_play]
    try:
        check_schedule(tournament.pairing_system, len(entries) - len(unplayable_names), tournament.swiss_rounds)
    except InputError as error:
        if not unplayable_names:
            raise
        parameters = {"count": len(unplayable_names), "names": ", ".join(unplayable_names[:_MAX_LISTED_ENTRIES])}
        details = _("Entries that cannot play (%(count)d): %(names)s.") % parameters
        raise ServiceError(f"{error.message.render(_)} {details}") from None


def _get_audited_values(tournament: Tournament) -> dict[str, object]:
    return {"deadline": tournament.deadline, "starts_at": tournament.starts_at, "status": tournament.status}


def _build_changes(old_values: dict[str, object], new_values: dict[str, object]) -> Changes:
    return {field: (old_values[field], new_values[field]) for field in old_values}
