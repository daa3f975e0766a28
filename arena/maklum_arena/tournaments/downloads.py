"""Download views for a tournament's standings CSV and record, shared by the pages and the API."""

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse

from maklum_arena.common.csv_files import build_csv_response
from maklum_arena.common.limited_streams import build_limited_response
from maklum_arena.tournaments.exports import export_standings_rows, export_tournament_record
from maklum_arena.tournaments.selectors import get_snapshot_or_404


def download_standings(request: HttpRequest, slug: str) -> HttpResponse:
    return build_csv_response(export_standings_rows(get_snapshot_or_404(request, slug)), f"{slug}.csv")


def download_record(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    snapshot = get_snapshot_or_404(request, slug)
    if not snapshot.seed:
        raise Http404
    content = export_tournament_record(snapshot, snapshot.seed)
    return build_limited_response(content, "application/json", f"{slug}.json")
