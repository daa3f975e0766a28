"""Public views: the list, standings, rounds, cross table or bracket, details and the projector."""

from collections.abc import Iterable
from typing import NamedTuple

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from maklum_arena.common.course_pages import open_course_page
from maklum_arena.common.course_permissions import get_course_or_404, get_memberships
from maklum_arena.common.http import parse_integer
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.shared_pages import exclude_from_shared_page
from maklum_arena.models import Course, Entry, Tournament
from maklum_arena.tournaments.permissions import can_manage_tournaments
from maklum_arena.tournaments.selectors import (
    Competitor,
    TournamentSnapshot,
    build_snapshot,
    get_entry_members,
    get_snapshot_or_404,
)
from maklum_arena.tournaments.views.audit_trail import build_audit_rows
from maklum_arena.tournaments.views.base import MAX_ROUND_NUMBER, render_tournament_page, share_with_spectators
from maklum_arena.tournaments.views.bracket import build_bracket_layout
from maklum_arena.tournaments.views.cross_table import render_rows_by_opponent, render_rows_by_round
from maklum_arena.tournaments.views.pairings import build_pairing_rows, create_url_builder
from maklum_engine.tournament.commitment import EXTRA_PAIRS
from maklum_engine.tournament.standings import Standing
from maklum_engine.tournament.state import Format

_PAGE_SIZE = 40
_CROSS_TABLE_PAGE_SIZE = 24
_MAX_BRACKET_PART = 9999


class EntrantRow(NamedTuple):
    competitor: Competitor
    url: str
    standing: Standing | None = None


def list_tournaments(request: HttpRequest) -> HttpResponse:
    return render(request, "tournaments/list.html", _build_list_context(request, None))


@login_required
def list_course_tournaments(request: HttpRequest, slug: str) -> HttpResponse:
    course = get_course_or_404(request.user, slug)
    with open_course_page(request, course, "course-tournaments") as context:
        return render(request, "tournaments/course_list.html", context | _build_list_context(request, course))


def _build_list_context(request: HttpRequest, course: Course | None) -> dict[str, object]:
    page = paginate_queryset(request, Tournament.objects.filter(course=course))
    entry_counts = dict(Entry.objects.filter(tournament__in=page.items).values_list("tournament").annotate(Count("pk")))
    rows = [(build_snapshot(request.user, tournament), entry_counts.get(tournament.pk, 0)) for tournament in page.items]
    return {"page": page, "rows": rows, "can_manage": can_manage_tournaments(request.user, course)}


def show_overview(request: HttpRequest, slug: str) -> HttpResponse:
    snapshot = get_snapshot_or_404(request, slug)
    build_bot_url = create_url_builder("bot")
    entrant_rows = _build_entrant_rows(snapshot, snapshot.standings) or [
        EntrantRow(competitor, build_bot_url(competitor.bot_id)) for competitor in snapshot.competitors
    ]
    course_id = snapshot.tournament.course_id
    membership = get_memberships(request.user).get(course_id) if course_id else None
    team_id = membership.team_id if membership else None
    own_competitors = [
        competitor
        for competitor in snapshot.competitors
        if (competitor.team_id == team_id if competitor.team_id else competitor.owner_id == request.user.pk)
    ]
    share_with_spectators(request, snapshot, *(competitor.entry_id for competitor in own_competitors))
    exclude_from_shared_page(request, (competitor.owner_id for competitor in snapshot.competitors))
    page = Paginator(entrant_rows, _PAGE_SIZE).get_page(request.GET.get("page"))
    members = get_entry_members(request.user, snapshot.tournament, [row.competitor.entry_id for row in page])
    rows = [(*row, snapshot.get_published_hash(row.competitor), members.get(row.competitor.entry_id)) for row in page]
    return render_tournament_page(request, snapshot, "overview", page=page, rows=rows, own_competitors=own_competitors)


def show_rounds(request: HttpRequest, slug: str) -> HttpResponse:
    snapshot = get_snapshot_or_404(request, slug)
    share_with_spectators(request, snapshot)
    last_round = snapshot.visible_round_count
    round_number = min(parse_integer(request.GET.get("round"), MAX_ROUND_NUMBER) or last_round, last_round)
    page = Paginator(snapshot.tables.filter(round=round_number), _PAGE_SIZE).get_page(request.GET.get("page"))
    round_numbers = range(1, last_round + 1)
    return render_tournament_page(
        request,
        snapshot,
        "rounds",
        round_number=round_number,
        round_numbers=round_numbers,
        page=page,
        pairings=build_pairing_rows(snapshot, page),
    )


def show_chart(request: HttpRequest, slug: str) -> HttpResponse:
    snapshot = get_snapshot_or_404(request, slug)
    share_with_spectators(request, snapshot)
    if snapshot.tournament.pairing_system.is_knockout:
        bracket_layout = snapshot.has_started and build_bracket_layout(
            snapshot, parse_integer(request.GET.get("part"), _MAX_BRACKET_PART)
        )
        return render_tournament_page(request, snapshot, "bracket", bracket_layout=bracket_layout)
    paginator = Paginator(snapshot.standings, _CROSS_TABLE_PAGE_SIZE)
    page, column_page = paginator.get_page(request.GET.get("page")), None
    if snapshot.tournament.pairing_system == Format.SWISS:
        column_headings, cells = range(1, snapshot.visible_round_count + 1), render_rows_by_round(snapshot, page)
    else:
        column_page = paginator.get_page(request.GET.get("across") or page.number)
        column_headings = range(column_page.start_index(), column_page.end_index() + 1)
        cells = render_rows_by_opponent(snapshot, page, column_page)
    positions = range(page.start_index(), page.end_index() + 1)
    rows = list(zip(positions, _build_entrant_rows(snapshot, page), cells, strict=False))
    return render_tournament_page(
        request, snapshot, "cross_table", page=page, column_page=column_page, column_headings=column_headings, rows=rows
    )


def show_details(request: HttpRequest, slug: str) -> HttpResponse:
    snapshot = get_snapshot_or_404(request, slug)
    page = paginate_queryset(request, snapshot.audit_events)
    events = build_audit_rows(snapshot, page.items, request.user)
    return render_tournament_page(request, snapshot, "details", page=page, events=events, extra_pairs=EXTRA_PAIRS)


def _build_entrant_rows(snapshot: TournamentSnapshot, standings: Iterable[Standing]) -> list[EntrantRow]:
    build_bot_url = create_url_builder("bot")
    return [
        EntrantRow(competitor := snapshot.get_competitor(row.number), build_bot_url(competitor.bot_id), row)
        for row in standings
    ]
