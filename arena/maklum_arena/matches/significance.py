"""Whether a finished match's result is clear or too close to call, for its page and the API."""

from dataclasses import dataclass

from maklum_arena.matches.services.lifecycle import count_pair_results
from maklum_arena.matches.table_matches import get_table_evidence
from maklum_arena.models import Match
from maklum_engine.games import Match as PlayedMatch
from maklum_engine.rating.significance import count_distinct_pairs, is_result_clear
from maklum_engine.terms import Starts


@dataclass(frozen=True)
class Significance:
    is_clear: bool
    wins: int
    draws: int
    losses: int
    """The first bot's pairs in the matches of `match_ids`."""
    match_ids: list[int]
    """The match itself, or all the matches of its table in an extended knockout."""
    is_pending: bool = False
    """Whether that table will play more pairs."""
    ignores_repeats: bool = False
    """Whether identical pairs were counted once."""


def assess_significance(match: Match, played: PlayedMatch) -> Significance:
    """`played` is the record of the finished `match`."""
    if match.kind == Match.Kind.TOURNAMENT and (table := get_table_evidence(match)):
        return Significance(table.is_clear, table.wins, table.draws, table.losses, table.match_ids, table.is_pending)
    ignores_repeats = match.starts == Starts.TRADITIONAL
    counts = count_distinct_pairs(played) if ignores_repeats else count_pair_results(played)
    return Significance(is_result_clear(*counts), *counts, [match.pk], ignores_repeats=ignores_repeats)
