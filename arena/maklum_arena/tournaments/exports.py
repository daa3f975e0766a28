"""Exports a tournament's standings as CSV, and the record that `maklum verify` checks."""

from collections.abc import Iterator
from itertools import batched

from maklum_arena.common.audit import serialize_audit_event
from maklum_arena.common.csv_files import Cell
from maklum_arena.matches.table_matches import get_match_ids
from maklum_arena.models import Correction, MatchRecord, Table, Tournament
from maklum_arena.tournaments.selectors import TournamentSnapshot
from maklum_arena.tournaments.services.plans import build_state, load_numbered_entries
from maklum_engine.tournament import archive
from maklum_engine.tournament.serializers import serialize_standing

_NUMERIC_COLUMNS = ("points", "won", "drawn", "lost", "tie_break", "score_lead", "seed_lead")
_MATCH_BATCH_SIZE = 100


def export_standings_rows(snapshot: TournamentSnapshot) -> Iterator[list[Cell]]:
    yield ["rank", "bot", "owner", "version", "version_number", *_NUMERIC_COLUMNS, "disqualified", "hash"]
    for row in snapshot.standings:
        competitor, values = snapshot.get_competitor(row.number), serialize_standing(row)
        yield [
            row.rank,
            competitor.bot_name,
            competitor.owner,
            competitor.version_id,
            competitor.version_number,
            *(values[column] for column in _NUMERIC_COLUMNS),
            int(row.disqualified),
            snapshot.get_published_hash(competitor),
        ]


def export_tournament_record(snapshot: TournamentSnapshot, seed: str) -> Iterator[str]:
    tournament = snapshot.tournament
    entries, tables = load_numbered_entries(tournament), list(snapshot.tables)
    reruns = tournament.corrections.filter(kind=Correction.Kind.RERUN)
    return archive.write_tournament_record(
        tournament.name,
        build_state(tournament, entries, tables),
        tournament.terms,
        seed,
        [
            archive.Entry(
                str(competitor), competitor.owner, competitor.version_id, snapshot.get_published_hash(competitor)
            )
            for competitor in snapshot.competitors
        ],
        _load_counted_matches(tournament, tables),
        [
            serialize_audit_event(event, snapshot.get_actor_name(event), None)
            for event in snapshot.audit_events.order_by("pk")
        ],
        [{"round": rerun.round, "table": rerun.table, "previous_scores": rerun.previous_scores} for rerun in reruns],
    )


def _load_counted_matches(tournament: Tournament, tables: list[Table]) -> Iterator[archive.PlayedMatch]:
    match_ids = get_match_ids(tournament, tables)
    # A walkover voids the pending match, which is the table's last.
    counted_matches = ((table, match_id) for table in tables for match_id in match_ids[table.pk][: len(table.results)])
    for batch in batched(counted_matches, _MATCH_BATCH_SIZE, strict=False):
        records = MatchRecord.objects.select_related("match").in_bulk([match_id for _table, match_id in batch])
        for table, match_id in batch:
            yield archive.PlayedMatch(table.round, table.number, records[match_id].load_played_match())
