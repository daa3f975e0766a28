"""Plays a round's deciding game step by step, and then reveals the round.

The scheduler keeps the time, so that spectators need no open projector page and never receive a later choice.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.matches.table_matches import get_match_ids
from maklum_arena.models import AuditEvent, MatchRecord, Presentation, Table, Tournament, User
from maklum_arena.models.presentations import SPEEDS
from maklum_arena.tournaments.permissions import require_manager, require_writable
from maklum_arena.tournaments.presentation_state import (
    animate_step,
    get_presentable_round,
    get_presentation,
    list_presentable_tables,
)
from maklum_arena.tournaments.services.audit import lock_tournament, record_tournament_event
from maklum_arena.tournaments.services.visibility import publish_rounds, require_finished_round
from maklum_engine.games import Game
from maklum_engine.record import serialize_game
from maklum_engine.terms import Scoring
from maklum_engine.tournament.deciding_game import find_deciding_game

_OPENING_MS, _CHOICE_GAP_MS, _RESULT_MS = 4000, 900, 5000


def start_presentation(
    staff: User, tournament: Tournament, round_number: int, table_number: int | None = None, *, is_paused: bool = False
) -> None:
    """Show the deciding game of `table_number`, or of the default table. A round without a game is revealed at once.

    Repeating a call changes nothing, so a double click is safe.
    """
    require_manager(staff, tournament)
    with lock_tournament(tournament):
        require_finished_round(tournament, round_number)
        if round_number != (presentable_round := get_presentable_round(tournament)):
            raise ServiceError(_("Only round %(round)d can be shown now.") % {"round": presentable_round})
        current = get_presentation(tournament)
        if current and current.round == round_number and table_number in (None, current.table):
            return
        tables = [table for table in list_presentable_tables(tournament, round_number) if table.results]
        table = next((table for table in tables if table_number in (None, table.number)), None)
        if table is None and table_number is not None:
            message = _("No game was played at round %(round)d, table %(table)d.")
            raise ServiceError(message % {"round": round_number, "table": table_number})
        if table is None:
            publish_rounds(staff, tournament, round_number)
            return
        game = _load_deciding_game(tournament, table)
        presentation = Presentation(
            tournament=tournament,
            round=round_number,
            table=table.number,
            match_id=table.match_id,
            south=table.pairing.sides[game.south],
            north=table.pairing.sides[1 - game.south],
            game_record=serialize_game(game),
            is_paused=is_paused,
        )
        _go_to_step(tournament, presentation, 0)
        record_tournament_event(tournament, AuditEvent.Action.PRESENT, staff, round=round_number, table=table.number)


def set_paused(staff: User, tournament: Tournament, is_paused: bool) -> None:
    """The choice that is being animated is completed in either case."""
    with _lock_presentation(staff, tournament) as presentation:
        presentation.is_paused = is_paused
        presentation.save(update_fields=["is_paused"])
        if not is_paused and presentation.step_ends_at <= timezone.now():
            _advance_step(staff, tournament, presentation)


def set_speed(staff: User, tournament: Tournament, speed: int | None) -> None:
    with _lock_presentation(staff, tournament) as presentation:
        if speed not in SPEEDS:
            raise ServiceError(_("The speed must be one of %(speeds)s.") % {"speeds": ", ".join(map(str, SPEEDS))})
        presentation.speed = speed
        presentation.save(update_fields=["speed"])


def step_presentation(staff: User, tournament: Tournament, *, is_backward: bool = False) -> None:
    """Pause at the next or the previous choice. The step after the game's result reveals the round."""
    with _lock_presentation(staff, tournament) as presentation:
        presentation.is_paused = True
        if is_backward:
            _go_to_step(tournament, presentation, max(0, presentation.step_index - 1))
        else:
            _advance_step(staff, tournament, presentation)


def skip_presentation(staff: User, tournament: Tournament) -> None:
    with _lock_presentation(staff, tournament) as presentation:
        _finish_presentation(staff, tournament, presentation)


def stop_presentation(staff: User, tournament: Tournament) -> None:
    """Leave the game without revealing its round."""
    with _lock_presentation(staff, tournament) as presentation:
        presentation.delete()


def advance_presentations() -> float:
    """Take each step that is due. Returns the seconds until the next one, or infinity if no game is playing."""
    playing = Presentation.objects.filter(is_paused=False)
    rows = list(playing.values_list("tournament", "step_ends_at"))
    now = timezone.now()
    for tournament_id, step_ends_at in rows:
        if step_ends_at <= now:
            _advance_if_due(Tournament.objects.get(pk=tournament_id))
    return min((max(0.0, (step_ends_at - now).total_seconds()) for _pk, step_ends_at in rows), default=math.inf)


def _advance_if_due(tournament: Tournament) -> None:
    with lock_tournament(tournament):
        presentation = get_presentation(tournament)
        if presentation is None:
            Presentation.objects.filter(tournament=tournament).delete()
        elif not presentation.is_paused and presentation.step_ends_at <= timezone.now():
            try:
                require_writable(tournament)
                _advance_step(None, tournament, presentation)
            except ServiceError:  # Another table is being rerun, or the course was archived. Resuming reports which.
                presentation.is_paused = True
                presentation.save(update_fields=["is_paused"])


@contextmanager
def _lock_presentation(staff: User, tournament: Tournament) -> Iterator[Presentation]:
    require_manager(staff, tournament)
    with lock_tournament(tournament):
        presentation = get_presentation(tournament)
        if presentation is None:
            raise ServiceError(_("No game is being shown."))
        yield presentation


def _load_deciding_game(tournament: Tournament, table: Table) -> Game:
    records = MatchRecord.objects.filter(match__in=get_match_ids(tournament, [table])[table.pk]).order_by("match")
    games = [game for record in records for game in record.load_games()]
    winner = table.pairing.sides.index(table.winner) if table.winner else None
    return find_deciding_game(games, Scoring(tournament.scoring), winner)


def _advance_step(actor: User | None, tournament: Tournament, presentation: Presentation) -> None:
    if presentation.shows_result:
        _finish_presentation(actor, tournament, presentation)
    else:
        _go_to_step(tournament, presentation, presentation.step_index + 1)


def _finish_presentation(actor: User | None, tournament: Tournament, presentation: Presentation) -> None:
    publish_rounds(actor, tournament, presentation.round)
    presentation.delete()


def _go_to_step(tournament: Tournament, presentation: Presentation, step_index: int) -> None:
    """A step's duration depends only on what it shows, so the timing of events discloses nothing."""
    presentation.step_index = step_index
    if presentation.shows_result:
        duration_ms = _RESULT_MS
    elif step_index:
        duration_ms = animate_step(tournament, presentation)["duration_ms"] + _CHOICE_GAP_MS // presentation.speed
    else:
        duration_ms = _OPENING_MS
    presentation.step_ends_at = timezone.now() + timedelta(milliseconds=duration_ms)
    presentation.save()
