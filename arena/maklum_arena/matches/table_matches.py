"""The matches of an extended knockout table: their ids and their combined pair counts."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Q, QuerySet

from maklum_arena.models import Match, Table, TableExtension, Tournament


class TableEvidence(NamedTuple):
    """The distinct pairs of an extended table so far, from the first bot's side."""

    wins: int
    draws: int
    losses: int
    is_clear: bool
    is_pending: bool
    """More pairs will be played."""
    match_ids: list[int]


def get_match_ids(tournament: Tournament, tables: Iterable[Table]) -> dict[int, list[int]]:
    """The ids of each table's matches in order of play, by table primary key."""
    # A queryset can have thousands of rows, for which model instances would take most of the time.
    rows = (
        tables.values_list("pk", "match")
        if isinstance(tables, QuerySet)
        else [(table.pk, table.match_id) for table in tables]
    )
    match_ids = {table_id: [match_id] if match_id else [] for table_id, match_id in rows}
    if tournament.pairing_system.is_knockout:
        extensions = TableExtension.objects.filter(table__tournament=tournament).order_by("match")
        for table_id, match_id in extensions.values_list("table", "match"):
            if table_id in match_ids:
                match_ids[table_id].append(match_id)
    return match_ids


def get_table_evidence(match: Match) -> TableEvidence | None:
    """None unless `match` belongs to an extended table. Such a match must not be tested for significance alone."""
    table_ids = TableExtension.objects.filter(match=match).values("table")
    table = Table.objects.filter(Q(match=match) | Q(pk__in=table_ids)).select_related("tournament").first()
    if table is None or not (match_lengths := table.tournament.match_lengths):
        return None
    pairing = table.pairing
    return TableEvidence(
        *pairing.pair_counts,
        is_clear=pairing.has_clear_lead(match_lengths),
        is_pending=not table.reason,
        match_ids=get_match_ids(table.tournament, [table])[table.pk],
    )
