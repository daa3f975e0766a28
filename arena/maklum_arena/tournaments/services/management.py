"""Creates, pauses, resumes and cancels a tournament, and sets its round count. Each action is audited."""

import secrets
from collections.abc import Sequence

from django.db import transaction
from django.utils.text import slugify
from django.utils.translation import gettext as _

from maklum_arena.common.exceptions import ServiceError, convert_validation_errors
from maklum_arena.common.validators import clean_name
from maklum_arena.matches.services.lifecycle import enqueue_match, void_match
from maklum_arena.models import AuditEvent, Course, Job, Match, Tournament, User, Version
from maklum_arena.models.tournaments import MAX_NAME_LENGTH
from maklum_arena.tournaments.permissions import require_manager
from maklum_arena.tournaments.services.audit import (
    clean_reason,
    record_tournament_event,
    require_status,
    update_tournament,
)
from maklum_arena.tournaments.services.entries import add_entries
from maklum_arena.tournaments.services.rounds import advance_rounds
from maklum_arena.tournaments.services.timing import set_times
from maklum_engine.tournament.state import Format

Action = AuditEvent.Action
Status = Tournament.Status

_RESERVED_SLUGS = ("new", "estimate")


@transaction.atomic
def create_tournament(staff: User, tournament: Tournament, versions: Sequence[Version] = ()) -> Tournament:
    """Validate and save the unsaved `tournament`, with a fixed entry for each of `versions`."""
    if tournament.course_id:  # The lock orders this after or before the archiving of the course.
        tournament.course = Course.objects.select_for_update(no_key=True).get(pk=tournament.course_id)
    require_manager(staff, tournament)
    tournament.name = clean_name(tournament.name, MAX_NAME_LENGTH)
    tournament.slug, tournament.join_code = _generate_unique_slug(tournament), secrets.token_hex(5)
    _validate_tournament(tournament)
    set_times(tournament, tournament.deadline, tournament.starts_at)
    tournament.rules, tournament.clock = str(tournament.ruleset), str(tournament.time_control)
    tournament.save()
    record_tournament_event(tournament, Action.CREATE, staff)
    add_entries(staff, tournament, versions)
    return tournament


def pause_tournament(staff: User, tournament: Tournament, reason: str) -> None:
    """Delete the unleased match jobs of `tournament`. Running matches finish and are counted."""
    require_manager(staff, tournament)
    with update_tournament(tournament):
        require_status(tournament, Status.RUNNING)
        _set_status(staff, tournament, Action.PAUSE, Status.PAUSED, reason)
        Job.objects.filter(match__in=tournament.tables.values("pending_match"), leased_until=None).delete()


def resume_tournament(staff: User, tournament: Tournament, reason: str) -> None:
    require_manager(staff, tournament)
    with update_tournament(tournament):
        require_status(tournament, Status.PAUSED)
        _set_status(staff, tournament, Action.RESUME, Status.RUNNING, reason)
        advance_rounds(tournament)
        paused_matches = Match.objects.filter(
            pending_table__tournament=tournament, status=Match.Status.QUEUED, job=None
        )
        for match in paused_matches.prefetch_sides().order_by("pk"):
            enqueue_match(match)


def cancel_tournament(staff: User, tournament: Tournament, reason: str) -> None:
    require_manager(staff, tournament)
    with update_tournament(tournament):
        require_status(tournament, Status.OPEN, Status.CLOSED, Status.RUNNING, Status.PAUSED)
        _set_status(staff, tournament, Action.CANCEL, Status.CANCELLED, reason)
        for match in Match.objects.filter(pending_table__tournament=tournament):
            void_match(match, "The tournament was cancelled.")


def close_course_tournaments(staff: User, course: Course) -> None:
    """Call this with the lock of `course`, before it is archived. It cancels the tournaments that have not started.

    One that is in progress raises `ServiceError`, because cancelling it would discard results that grades can use.
    """
    for tournament in course.tournaments.select_for_update(no_key=True).order_by("pk"):
        if tournament.is_in_progress:
            message = _("The tournament %(name)s is in progress. Let it finish, or cancel it.")
            raise ServiceError(message % {"name": tournament})
        if tournament.is_upcoming:
            cancel_tournament(staff, tournament, _("The course was archived."))


def set_swiss_rounds(staff: User, tournament: Tournament, swiss_rounds: int | None, reason: str) -> None:
    """Change the requested round count before the start. None restores the default."""
    require_manager(staff, tournament)
    with update_tournament(tournament):
        require_status(tournament, Status.OPEN, Status.CLOSED)
        if tournament.pairing_system != Format.SWISS:
            raise ServiceError(
                _("swiss_rounds applies only to the Swiss format, but the format is %(format)s.")
                % {"format": tournament.format}
            )
        changes = {"swiss_rounds": (tournament.swiss_rounds, swiss_rounds)}
        record_tournament_event(tournament, Action.EDIT, staff, clean_reason(reason), changes=changes)
        tournament.swiss_rounds = swiss_rounds


def _set_status(staff: User, tournament: Tournament, action: Action, status: Status, reason: str) -> None:
    record_tournament_event(
        tournament, action, staff, clean_reason(reason), changes={"status": (tournament.status, status)}
    )
    tournament.status = status


def _validate_tournament(tournament: Tournament) -> None:
    with convert_validation_errors():
        tournament.full_clean()


def _generate_unique_slug(tournament: Tournament) -> str:
    stem = slugify(tournament.name)[:40].strip("-_") or "tournament"
    if tournament.course_id:
        # Otherwise the number in a later slug would disclose that a course has a tournament with this name.
        stem = f"{stem[:36]}-{secrets.token_hex(5)}"
    used_slugs = {
        *_RESERVED_SLUGS,
        *Tournament.objects.filter(slug__startswith=stem).values_list("slug", flat=True),
    }
    slugs = (stem, *(f"{stem}-{number}" for number in range(2, len(used_slugs) + 2)))
    return next(slug for slug in slugs if slug not in used_slugs)
