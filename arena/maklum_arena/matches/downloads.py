"""Match records and the game stream, for pages and the API."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import QuerySet
from django.http import Http404, JsonResponse, StreamingHttpResponse

from maklum_arena.common.http import build_attachment_headers
from maklum_arena.common.limited_streams import build_limited_response
from maklum_arena.common.permissions import RequestUser
from maklum_arena.matches.services.game_cursors import assign_stream_indexes
from maklum_arena.models import Match
from maklum_engine.record import Json, build_game_record, build_match_record

_QUERY_BATCH_SIZE = 100
_CURSORS_PER_MATCH = 100_000
"""Each game has its own cursor, so that an interrupted download can resume inside a match."""


def build_match_response(match: Match) -> JsonResponse:
    if match.status != Match.Status.FINISHED:
        raise Http404
    return JsonResponse(
        build_match_record(match.record.load_played_match(), match.names),
        headers=build_attachment_headers(f"match-{match.pk}.json"),
    )


def build_games_response(user: RequestUser, matches: QuerySet[Match], cursor: int | None) -> StreamingHttpResponse:
    """Stream the games of `matches`, one record per line: by match id, or in completion order after `cursor`."""
    if cursor is None:
        order_field = "pk"
    else:
        order_field = "completion_index" if user.is_staff else "publication_index"
        assign_stream_indexes()
    finished_matches = matches.filter(status=Match.Status.FINISHED).select_related("record").order_by(order_field)
    return build_limited_response(
        _GameStream(finished_matches, order_field, cursor), "application/jsonl", "games.jsonl"
    )


@dataclass
class _GameStream:
    matches: QuerySet[Match]
    order_field: str
    cursor: int | None

    def __iter__(self) -> Iterator[str]:
        start_index = (self.cursor or 0) // _CURSORS_PER_MATCH
        # Short queries and no database cursor, so that a slow client keeps no database resource open.
        while batch := list(self.matches.filter(**{f"{self.order_field}__gte": start_index})[:_QUERY_BATCH_SIZE]):
            start_index = getattr(batch[-1], self.order_field) + 1
            for match in batch:
                yield "".join(
                    json.dumps(record, separators=(",", ":")) + "\n" for record in self._serialize_games(match)
                )

    def _serialize_games(self, match: Match) -> Iterator[Json]:
        rules, names = match.ruleset, match.names
        match_fields = {"match": match.pk, "versions": [side.version_id for side in match.ordered_sides]}
        first_cursor = getattr(match, self.order_field) * _CURSORS_PER_MATCH
        for game_cursor, game in enumerate(match.record.load_games(), first_cursor):
            if self.cursor is None:
                yield build_game_record(game, rules, names) | match_fields
            elif game_cursor > self.cursor:
                yield build_game_record(game, rules, names) | match_fields | {"cursor": game_cursor}
