"""The final rank of each member in a course tournament, from which an assignment can award points."""

from typing import NamedTuple

from maklum_arena.models import Entry, Tournament
from maklum_arena.tournaments.selectors import TournamentSnapshot


class FinalRanks(NamedTuple):
    ranks: dict[int, int]
    """By membership id, the rank in the standings. A member with no entry, or only disqualified ones, is absent."""
    entrant_count: int
    """The rows of the standings, house bots and disqualified entries included."""


def get_final_ranks(tournament: Tournament) -> FinalRanks | None:
    """None until `tournament` is finished and fully revealed.

    An entry counts for the members that it had at the deadline. A member gets the best rank of the team's entries;
    an entry made before joining counts only if the team has none, so that joining late gives no second attempt.
    """
    snapshot = TournamentSnapshot(tournament)
    if not snapshot.is_finished:
        return None
    ranks_by_number = {row.number: row.rank for row in snapshot.standings if not row.disqualified}
    entries = Entry.objects.filter(tournament=tournament, members__isnull=False)
    rows = entries.values_list("members", "number", "version__bot__team")
    team_member_ids = {member_id for member_id, _number, team_id in rows if team_id}
    ranks: dict[int, int] = {}
    for member_id, number, team_id in rows:
        if (rank := ranks_by_number.get(number or 0)) and (team_id or member_id not in team_member_ids):
            ranks[member_id] = min(rank, ranks.get(member_id, rank))
    return FinalRanks(ranks, len(snapshot.standings))
