"""Hides a tournament's results, and reveals them round by round."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import AuditEvent, Match, Presentation, Table, TableExtension, Tournament, User
from maklum_arena.tournaments.permissions import require_manager
from maklum_arena.tournaments.services.audit import record_tournament_event, update_tournament


def hide_results(staff: User, tournament: Tournament) -> None:
    require_manager(staff, tournament)
    with update_tournament(tournament):
        changes = {"hidden": (tournament.hidden, True), "revealed": (tournament.revealed_round_count, 0)}
        tournament.hidden, tournament.revealed_round_count = True, 0
        record_tournament_event(tournament, AuditEvent.Action.HIDE, staff, changes=changes)
        set_audiences(tournament)
        Presentation.objects.filter(tournament=tournament).delete()


def reveal_results(staff: User, tournament: Tournament, last_round: int | None = None) -> None:
    """Reveal the rounds up to `last_round`, or stop hiding if it is None. Idempotent, so a double click is safe."""
    require_manager(staff, tournament)
    publish_rounds(staff, tournament, last_round)


def publish_rounds(actor: User | None, tournament: Tournament, last_round: int | None) -> None:
    """`reveal_results` without its permission check. `actor` is None when a presented game ends by itself."""
    with update_tournament(tournament):
        if not tournament.hidden or (last_round is not None and last_round <= tournament.revealed_round_count):
            return
        previously_revealed = tournament.revealed_round_count
        if last_round is not None:
            require_finished_round(tournament, last_round)
            tournament.revealed_round_count = last_round
        is_finished = tournament.status == Tournament.Status.FINISHED
        tournament.hidden = last_round is not None and not (is_finished and last_round == tournament.rounds)
        changes = {
            "hidden": (True, tournament.hidden),
            "revealed": (previously_revealed, tournament.revealed_round_count),
        }
        record_tournament_event(tournament, AuditEvent.Action.REVEAL, actor, round=last_round, changes=changes)
        set_audiences(tournament)
        Presentation.objects.filter(tournament=tournament).delete()


def require_finished_round(tournament: Tournament, round_number: int) -> None:
    if round_number > tournament.rounds or tournament.tables.filter(round__lte=round_number, reason="").exists():
        raise ServiceError(_("Round %(round)d has not finished yet.") % {"round": round_number})


def set_audiences(tournament: Tournament) -> None:
    """Show the matches of the visible rounds to everyone or to the course, and those of later rounds to staff."""
    last_visible_round = tournament.revealed_round_count if tournament.hidden else tournament.rounds
    _get_matches(tournament.tables.filter(round__lte=last_visible_round)).update(audience=tournament.revealed_audience)
    _get_matches(tournament.tables.filter(round__gt=last_visible_round)).update(
        audience=Match.Audience.STAFF, publication_index=None
    )


def _get_matches(tables: QuerySet[Table]) -> QuerySet[Match]:
    match_ids = tables.order_by().values("match").union(TableExtension.objects.filter(table__in=tables).values("match"))
    return Match.objects.filter(pk__in=match_ids)
