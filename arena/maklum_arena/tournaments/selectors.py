"""A tournament as one user may see it. Pages, the API and downloads read results only through this module."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.db.models import Case, Q, QuerySet, Value
from django.db.models.functions import Coalesce, NullIf
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from maklum_arena.bots.services.entry_resolution import build_owner_name_expression
from maklum_arena.bots.services.ownership import STAFF_ALIAS
from maklum_arena.common.bot_authors import get_bot_authors
from maklum_arena.common.course_permissions import is_course_staff
from maklum_arena.common.permissions import RequestUser
from maklum_arena.models import AuditEvent, Entry, Membership, Table, Tournament
from maklum_arena.models.constants import HOUSE
from maklum_arena.tournaments.permissions import is_tournament_staff, require_receipt_reader, require_visible_tournament
from maklum_engine.tournament.schedule import count_planned_rounds
from maklum_engine.tournament.serializers import decode_standing_row
from maklum_engine.tournament.standings import Standing
from maklum_engine.tournament.state import MIN_ENTRANTS

Status = Tournament.Status

_MAX_UPCOMING_TOURNAMENTS = 5


class Competitor(NamedTuple):
    """An entry's public fields. A tuple, because a page loads hundreds. The names are frozen at the deadline."""

    entry_id: int
    number: int | None
    first_round: int
    version_id: int
    version_number: int
    sha256: str
    """Show it only through `TournamentSnapshot.get_published_hash`."""
    bot_id: int
    bot_name: str
    owner: str
    owner_id: int
    team_id: int | None
    frozen_at: datetime | None
    is_eligible: bool

    def __str__(self) -> str:
        return self.bot_name if self.owner == HOUSE else f"{self.bot_name} v{self.version_number}"

    @property
    def label(self) -> str:
        """For pages, where two bots can have the same name. Records and the API use `str()`."""
        return str(self) if self.owner == HOUSE else f"{self} ({self.owner})"


def _select_frozen_value(frozen_field: str, current_field: str | Case) -> Coalesce:
    return Coalesce(NullIf(frozen_field, Value("")), current_field)


def load_competitors(entries: QuerySet[Entry]) -> list[Competitor]:
    rows = entries.order_by("number", "pk").values_list(
        *("pk", "number", "first_round", "version", "version__number"),
        _select_frozen_value("sha256", "version__sha256"),
        "version__bot",
        _select_frozen_value("bot_name", "version__bot__name"),
        _select_frozen_value("owner_name", build_owner_name_expression("version__bot")),
        *("version__bot__owner", "version__bot__team", "frozen_at", "is_eligible"),
    )
    return list(map(Competitor._make, rows))


@dataclass
class TournamentSnapshot:
    tournament: Tournament
    can_see_hidden: bool = False
    """True for staff and course staff, except on the projector page."""

    @property
    def has_hidden_results(self) -> bool:
        return self.tournament.hidden and not self.can_see_hidden

    @property
    def visible_round_count(self) -> int:
        """Excludes hidden rounds, because even their count would disclose whether a final was played twice."""
        return self.tournament.revealed_round_count if self.has_hidden_results else self.tournament.rounds

    @property
    def status(self) -> Status:
        status = Status(self.tournament.status)
        if status == Status.OPEN and not self.tournament.is_accepting_entries:
            return Status.CLOSED
        return Status.RUNNING if self.has_hidden_results and status == Status.FINISHED else status

    @property
    def is_finished(self) -> bool:
        return self.status == Status.FINISHED

    @property
    def has_started(self) -> bool:
        return self.tournament.rounds > 0

    @property
    def seed(self) -> str | None:
        return self.tournament.seed if self.is_finished else None

    @property
    def planned_round_count(self) -> int:
        initial_entrant_count = max(MIN_ENTRANTS, sum(competitor.first_round == 1 for competitor in self.competitors))
        return max(
            self.visible_round_count,
            count_planned_rounds(self.tournament.pairing_system, initial_entrant_count, self.tournament.swiss_rounds),
        )

    @cached_property
    def competitors(self) -> list[Competitor]:
        """By number once play has started, and before that in order of entry."""
        return load_competitors(self.tournament.entries.all())

    @cached_property
    def version_labels(self) -> dict[int, str]:
        """Maps the version of each entry, removed ones included, to its label."""
        entries = Entry.all_objects.filter(tournament=self.tournament)
        return {competitor.version_id: competitor.label for competitor in load_competitors(entries)}

    @property
    def is_awaiting_trials(self) -> bool:
        return self.tournament.status == Status.CLOSED and not all(
            competitor.frozen_at for competitor in self.competitors
        )

    def get_published_hash(self, competitor: Competitor) -> str:
        return self.tournament.get_published_hash(competitor.version_id, competitor.sha256)

    def get_competitor(self, number: int) -> Competitor:
        return self.competitors[number - 1]

    @cached_property
    def standings(self) -> list[Standing]:
        return self.load_standings(self.visible_round_count)

    def load_standings(self, round_number: int) -> list[Standing]:
        """As of `round_number`, or of the last visible round if that is earlier."""
        standings = self.tournament.standings.filter(round=min(round_number, self.visible_round_count))
        rows = standings.values_list("rows", flat=True).first()
        return list(map(decode_standing_row, rows or ()))

    @property
    def champions(self) -> list[Competitor]:
        leaders = (row for row in self.standings if row.rank == 1 and not row.disqualified)
        return [self.get_competitor(row.number) for row in leaders] if self.is_finished else []

    @property
    def tables(self) -> QuerySet[Table]:
        return self.tournament.tables.filter(round__lte=self.visible_round_count)

    @property
    def audit_events(self) -> QuerySet[AuditEvent]:
        events = self.tournament.audit.select_related("actor", "version__bot__owner")
        return events.filter(visible_from_round__lte=self.visible_round_count) if self.has_hidden_results else events

    def get_actor_name(self, event: AuditEvent) -> str | None:
        if event.actor is None:
            return None
        if self.tournament.course_id is None:
            return event.actor.username
        return self._actor_nicknames.get(event.actor.pk, STAFF_ALIAS)

    @cached_property
    def _actor_nicknames(self) -> dict[int | None, str]:
        actor_ids = self.tournament.audit.values("actor")
        members = Membership.objects.filter(course=self.tournament.course_id, user__in=actor_ids)
        return dict(members.values_list("user", "nickname"))


def get_entry_members(user: RequestUser, tournament: Tournament, entry_ids: list[int]) -> dict[int, list[Membership]]:
    """For course staff only, the members for whom each entry counts: the frozen ones, or else the current ones."""
    if not is_course_staff(user, tournament.course_id):
        return {}
    entries = tournament.entries.filter(pk__in=entry_ids).select_related("version__bot").prefetch_related("members")
    authors = get_bot_authors(user, tournament.course_id, [entry.version.bot for entry in entries])
    return {
        entry.pk: list(entry.members.all()) if entry.bot_name else authors.get(entry.version.bot_id, [])
        for entry in entries
    }


def get_upcoming_tournaments() -> list[TournamentSnapshot]:
    """The newest public tournaments that have not ended. A finished one with hidden results is included."""
    has_ended = Q(status=Status.CANCELLED) | Q(status=Status.FINISHED, hidden=False)
    tournaments = Tournament.objects.filter(course=None).exclude(has_ended).order_by("-pk")[:_MAX_UPCOMING_TOURNAMENTS]
    return [TournamentSnapshot(tournament) for tournament in tournaments]


def build_snapshot(user: RequestUser, tournament: Tournament) -> TournamentSnapshot:
    return TournamentSnapshot(tournament, is_tournament_staff(user, tournament))


def get_tournament_or_404(request: HttpRequest, slug: str) -> Tournament:
    tournament = get_object_or_404(Tournament.objects.select_related("course"), slug=slug)
    require_visible_tournament(request.user, tournament)
    return tournament


def get_snapshot_or_404(request: HttpRequest, slug: str) -> TournamentSnapshot:
    return build_snapshot(request.user, get_tournament_or_404(request, slug))


def get_entry_or_404(tournament: Tournament, pk: int) -> Entry:
    return get_object_or_404(tournament.entries.select_related("version__bot"), pk=pk)


def get_receipt_or_404(request: HttpRequest, slug: str, pk: int) -> Entry:
    """An entry, removed or not, whose receipt the user may read."""
    entry = get_object_or_404(Entry.all_objects, tournament=get_tournament_or_404(request, slug), pk=pk)
    require_receipt_reader(request.user, entry)
    return entry
