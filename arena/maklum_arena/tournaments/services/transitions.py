"""Scheduled transitions of tournaments: closing at the deadline, starting on time, and advancing rounds."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from maklum_arena.bots.services.entry_resolution import (
    get_unfrozen_entries,
    is_past_deadline,
    refresh_tournament_entries,
    resolve_entries,
)
from maklum_arena.common.database import get_database_time
from maklum_arena.models import AuditEvent, Entry, Ladder, Match, Rating, Table, Tournament
from maklum_arena.models.constants import TrialStatus
from maklum_arena.tournaments.services.audit import record_tournament_event, update_tournament
from maklum_arena.tournaments.services.plans import load_numbered_entries
from maklum_arena.tournaments.services.rounds import advance_rounds
from maklum_engine.messages import InputError
from maklum_engine.tournament.schedule import check_schedule
from maklum_engine.tournament.state import Format
from maklum_engine.tournament.swiss import WINDOW_SIZE

Action = AuditEvent.Action
Status = Tournament.Status

logger = logging.getLogger(__name__)


def advance_tournaments() -> None:
    """Apply every due transition. The scheduler calls this in each iteration; it writes only if one is due."""
    for tournament in Tournament.objects.filter(status__in=[Status.OPEN, Status.CLOSED, Status.RUNNING, Status.PAUSED]):
        _advance_if_due(tournament)


@contextmanager
def advance_after_result(match: Match) -> Iterator[None]:
    """The transaction in which a worker stores the result of `match`, which need not belong to a tournament.

    The last result of a round also enqueues the next round, so no claim finds the queue without it. The scheduler
    counts earlier results in batches.
    """
    with transaction.atomic():
        if match.kind != Match.Kind.TOURNAMENT:
            yield
            return
        # Staff lock a tournament before its jobs, so the worker must too. The lock also orders the round's results.
        tournaments = Tournament.objects.filter(pk__in=Table.objects.filter(pending_match=match).values("tournament"))
        tournament = tournaments.select_for_update(no_key=True).first()
        yield
        if tournament and not tournament.tables.filter(reason="", pending_match__job__isnull=False).exists():
            _advance_if_due(tournament)


def is_awaiting_trials(tournament: Tournament) -> bool:
    """Whether a closed tournament has an entry that depends on the pending trial of an on-time upload."""
    return tournament.status == Status.CLOSED and tournament.entries.filter(frozen_at=None).exists()


def start_play(tournament: Tournament) -> None:
    """Number the frozen entries that can play, and pair the first round. Requires the tournament's lock."""
    entries = []
    for entry in load_numbered_entries(tournament):
        if entry.can_play:
            entries.append(entry)
        else:
            record_tournament_event(
                tournament, Action.UNPLAYABLE, None, version=entry.version, changes={"removed": (False, True)}
            )
            entry.removed_at = get_database_time()
            entry.save(update_fields=["removed_at"])
    for number, entry in enumerate(_sort_by_rating(tournament, entries), 1):
        entry.number = number
    Entry.objects.bulk_update(entries, ["number"])
    tournament.status = Status.RUNNING
    if tournament.pairing_system == Format.SWISS:
        tournament.swiss_window = WINDOW_SIZE
    advance_rounds(tournament)


def _advance_if_due(tournament: Tournament) -> None:
    """A failure is logged and rolled back alone: it must not lose a result or stop the other tournaments."""
    try:
        if _is_transition_due(tournament):
            with update_tournament(tournament):
                _advance_tournament(tournament)
    except Exception:
        logger.exception("Cannot advance tournament %r; the scheduler will retry.", tournament.slug)


def _is_transition_due(tournament: Tournament) -> bool:
    if tournament.status == Status.OPEN:
        return is_past_deadline(tournament)
    if tournament.status == Status.CLOSED:
        # A trial result freezes its entry itself. This covers an upload that is rejected or abandoned while unpacking.
        resolutions = resolve_entries(tournament, list(get_unfrozen_entries(tournament)))
        is_any_resolved = any(resolution.status != TrialStatus.PENDING for resolution in resolutions.values())
        return is_any_resolved or _is_start_due(tournament)
    return tournament.tables.filter(reason="", pending_match__status=Match.Status.FINISHED).exists()


def _advance_tournament(tournament: Tournament) -> None:
    if tournament.is_upcoming and is_past_deadline(tournament):
        tournament.status = Status.CLOSED
        refresh_tournament_entries(tournament)
        if _is_start_due(tournament):
            _start_on_schedule(tournament)
    elif tournament.is_in_progress:
        advance_rounds(tournament)


def _is_start_due(tournament: Tournament) -> bool:
    is_start_time = tournament.starts_at is not None and tournament.starts_at <= timezone.now()
    return is_start_time and not is_awaiting_trials(tournament)


def _start_on_schedule(tournament: Tournament) -> None:
    entrant_count = sum(entry.can_play for entry in load_numbered_entries(tournament))
    try:
        check_schedule(tournament.pairing_system, entrant_count, tournament.swiss_rounds)
    except InputError as error:
        changes = {"starts_at": (tournament.starts_at, None), "cause": (None, error.message.render(str))}
        record_tournament_event(tournament, Action.NO_START, None, changes=changes)
        tournament.starts_at = None
        return
    record_tournament_event(tournament, Action.START, None, changes={"status": (Status.CLOSED, Status.RUNNING)})
    start_play(tournament)


def _sort_by_rating(tournament: Tournament, entries: list[Entry]) -> list[Entry]:
    """The ladder's rank order. An unrated version uses its bot's latest rating; the rest follow in order of entry."""
    ratings = Rating.objects.filter(
        ladder=Ladder.objects.get_default(tournament.ruleset, tournament.course_id),
        version__bot__in=tournament.entries.values("version__bot"),
        pairs__gt=0,
    )
    version_bounds, bot_bounds = {}, {}
    for rating in ratings.annotate(bot_id=F("version__bot")).order_by("version"):
        version_bounds[rating.version_id] = bot_bounds[rating.bot_id] = rating.lower_bound

    def get_sort_key(entry: Entry) -> tuple[float, int]:
        return -version_bounds.get(entry.version_id, bot_bounds.get(entry.version.bot_id, float("-inf"))), entry.pk

    return sorted(entries, key=get_sort_key)
