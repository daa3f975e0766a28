"""API endpoints that create, start and read tournaments."""

from itertools import chain

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from ninja import Query, Router, Status

from maklum_arena.common.audit import serialize_audit_event
from maklum_arena.common.authentication import TOKEN
from maklum_arena.common.course_permissions import get_course_or_404
from maklum_arena.common.http import UserRequest
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.schemas import (
    Id,
    Json,
    PageOut,
    PageQuery,
    build_response_schemas,
    describe_file_response,
    serialize_page,
)
from maklum_arena.events.topics import EVENT_STREAM_TYPE, build_event_response, declare_topic
from maklum_arena.matches.table_matches import get_match_ids
from maklum_arena.models import Course, Table, Tournament
from maklum_arena.tournaments import downloads
from maklum_arena.tournaments.api.schemas import AuditOut, SummaryOut, TableOut, TournamentIn, TournamentOut
from maklum_arena.tournaments.permissions import require_organiser
from maklum_arena.tournaments.selectors import Competitor, TournamentSnapshot, build_snapshot, get_snapshot_or_404
from maklum_arena.tournaments.services import management, timing
from maklum_arena.tournaments.services.entry_checks import load_visible_versions
from maklum_engine.tournament.serializers import serialize_standing

router = Router(tags=["tournaments"])


def _serialize_summary(request: HttpRequest, snapshot: TournamentSnapshot) -> Json:
    tournament = snapshot.tournament
    return {
        "slug": tournament.slug,
        "course": tournament.course.slug if tournament.course else None,
        "name": tournament.name,
        "format": tournament.format,
        "status": snapshot.status,
        "admission": tournament.admission,
        "deadline": tournament.deadline,
        "starts_at": tournament.starts_at,
        "hidden": tournament.hidden,
        "url": request.build_absolute_uri(tournament.get_absolute_url()),
    }


def serialize_entrant(snapshot: TournamentSnapshot, competitor: Competitor) -> Json:
    return {
        "entry": competitor.entry_id,
        "version": competitor.version_id,
        "bot": competitor.bot_name,
        "bot_id": competitor.bot_id,
        "owner": competitor.owner,
        "hash": snapshot.get_published_hash(competitor),
    }


def _get_optional_course(request: HttpRequest, slug: str | None) -> Course | None:
    return None if slug is None else get_course_or_404(request.user, slug)


def _build_tournament(payload: TournamentIn, course: Course | None) -> Tournament:
    default_time_zone = course.time_zone if course else "UTC"
    return Tournament(
        course=course,
        name=payload.name,
        format=payload.format,
        pairs=payload.pairs,
        max_pairs=payload.max_pairs,
        description=payload.description,
        rules=payload.rules,
        clock=payload.clock,
        starts=payload.starts,
        scoring=payload.scoring,
        swiss_rounds=payload.swiss_rounds,
        admission=payload.admission,
        entries_per_user=payload.entries_per_user,
        deadline=payload.deadline,
        starts_at=payload.starts_at,
        time_zone=default_time_zone if payload.time_zone is None else payload.time_zone,
        hidden=payload.hidden,
    )


@router.get("tournaments", response=build_response_schemas(PageOut[SummaryOut]))
def list_tournaments(request: HttpRequest, paging: Query[PageQuery], course: str | None = None) -> Json:
    """The public tournaments, or those of the course with the slug `course`."""
    tournaments = Tournament.objects.filter(course=_get_optional_course(request, course)).select_related("course")
    page = paginate_queryset(request, tournaments, size=paging.limit)
    return serialize_page(
        request,
        page,
        lambda tournament: _serialize_summary(request, build_snapshot(request.user, tournament)),
    )


@router.post("tournaments", response=build_response_schemas(TournamentOut, 201), auth=TOKEN)
def create_tournament(request: UserRequest, payload: TournamentIn) -> Status[Json]:
    """Staff only, or with `course` its instructors, who count as staff for every call on that tournament."""
    course = _get_optional_course(request, payload.course)
    require_organiser(request.user, course)
    tournament = _build_tournament(payload, course)
    management.create_tournament(request.user, tournament, load_visible_versions(request.user, payload.versions))
    return Status(201, get_tournament(request, tournament.slug))


@router.get("tournaments/{slug}", response=build_response_schemas(TournamentOut))
def get_tournament(request: HttpRequest, slug: str) -> Json:
    snapshot = get_snapshot_or_404(request, slug)
    entrants = [serialize_entrant(snapshot, competitor) for competitor in snapshot.competitors]
    match_ids = get_match_ids(snapshot.tournament, snapshot.tables)
    return _serialize_summary(request, snapshot) | {
        "description": snapshot.tournament.description,
        "rules": snapshot.tournament.rules,
        "clock": snapshot.tournament.clock,
        "pairs": snapshot.tournament.pairs,
        "max_pairs": snapshot.tournament.max_pairs,
        "starts": snapshot.tournament.starts,
        "scoring": snapshot.tournament.scoring,
        "entries_per_user": snapshot.tournament.entries_per_user,
        "join_code": snapshot.tournament.join_code if snapshot.can_see_hidden else None,
        "seed_hash": snapshot.tournament.seed_hash,
        "seed": snapshot.seed,
        "rounds": snapshot.visible_round_count,
        "planned_rounds": snapshot.planned_round_count,
        "entrants": entrants,
        "standings": [entrants[row.number - 1] | serialize_standing(row) for row in snapshot.standings],
        "matches": list(chain.from_iterable(match_ids.values())),
    }


@router.get(
    "tournaments/{slug}/events",
    response=build_response_schemas(None),
    openapi_extra=describe_file_response(EVENT_STREAM_TYPE),
)
def stream_events(request: HttpRequest, slug: str) -> HttpResponse:
    """Server-sent events. The data of each is the response of `GET tournaments/{slug}`: at once, and at each change."""
    declare_topic(request)
    return build_event_response(TournamentOut.model_validate(get_tournament(request, slug)).model_dump())


@router.post("tournaments/{slug}/start", response=build_response_schemas(TournamentOut), auth=TOKEN)
def start_tournament(request: UserRequest, slug: str) -> Json:
    """Staff only."""
    timing.start_tournament(request.user, get_snapshot_or_404(request, slug).tournament)
    return get_tournament(request, slug)


@router.get("tournaments/{slug}/tables", response=build_response_schemas(PageOut[TableOut]))
def list_tables(request: HttpRequest, slug: str, paging: Query[PageQuery], round: Id | None = None) -> Json:
    """Pairings and their results, in order of play."""
    snapshot = get_snapshot_or_404(request, slug)
    page = paginate_queryset(
        request, snapshot.tables.filter(round=round) if round else snapshot.tables, "pk", paging.limit
    )
    match_ids, match_lengths = get_match_ids(snapshot.tournament, page.items), snapshot.tournament.match_lengths

    def serialize_table(table: Table) -> Json:
        return {
            "round": table.round,
            "table": table.number,
            "versions": [snapshot.get_competitor(side).version_id for side in table.pairing.sides],
            "scores": [result.score for result in table.pairing.results],
            "winner": table.winner and snapshot.get_competitor(table.winner).version_id,
            "reason": table.reason or None,
            "is_clear": table.pairing.has_clear_lead(match_lengths) if match_lengths else None,
            "matches": match_ids[table.pk],
        }

    return serialize_page(request, page, serialize_table)


@router.get("tournaments/{slug}/audit", response=build_response_schemas(PageOut[AuditOut]))
def list_audit_events(request: HttpRequest, slug: str, paging: Query[PageQuery]) -> Json:
    snapshot = get_snapshot_or_404(request, slug)
    page = paginate_queryset(request, snapshot.audit_events, size=paging.limit)
    return serialize_page(
        request, page, lambda event: serialize_audit_event(event, snapshot.get_actor_name(event), request.user)
    )


@router.get(
    "tournaments/{slug}/standings.csv",
    response=build_response_schemas(None),
    openapi_extra=describe_file_response("text/csv"),
)
def download_standings(request: HttpRequest, slug: str) -> HttpResponse:
    return downloads.download_standings(request, slug)


@router.get(
    "tournaments/{slug}/record",
    response=build_response_schemas(None),
    openapi_extra=describe_file_response("application/json"),
)
def download_record(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    """Entries, pairings and every game of a finished tournament, for `maklum verify`."""
    return downloads.download_record(request, slug)
