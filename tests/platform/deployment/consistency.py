"""Checks, inside a site's own process, that every result was counted exactly once."""

from collections import Counter

from django.db import transaction

from maklum_arena.ladders.selectors import get_house_version
from maklum_arena.ladders.services.closing import VOID_REASON
from maklum_arena.matches.services.lifecycle import count_pair_results
from maklum_arena.models import Ladder, Match, Pairing
from maklum_engine.house.results import get_precomputed_pair_counts
from maklum_engine.record import check_match


def count_shipped_results(ladder):
    counts = Counter()
    for names, results in get_precomputed_pair_counts(ladder.ruleset).items():
        first, second = (get_house_version(name).pk for name in names)
        for column, pairs in enumerate(results[:: 1 if first < second else -1]):
            counts[ladder.pk, *sorted((first, second)), column] = pairs
    return counts


@transaction.atomic
def assert_consistent():
    """On PostgreSQL, call it while no ladder match is being played."""
    expected_counts = Counter()
    for match in Match.objects.exclude(void_reason=VOID_REASON).prefetch_sides().select_related("record", "job"):
        assert match.status != "void", match.void_reason
        assert hasattr(match, "record") != hasattr(match, "job"), f"match {match.pk} must have either a record or a job"
        if match.status == "finished":
            played_match = match.record.load_played_match()
            check_match(played_match)
            assert all(game.ending == "finished" for game in played_match.games), f"a forfeit in match {match.pk}"
            first, second = (side.version_id for side in match.ordered_sides)
            results = count_pair_results(played_match)[:: 1 if first < second else -1] if match.ladder_id else ()
            for column, pairs in enumerate(results):
                expected_counts[match.ladder_id, *sorted((first, second)), column] += pairs

    stored_counts = Counter()
    for ladder, first, second, *results in Pairing.objects.values_list(
        "ladder", "first", "second", "wins", "draws", "losses"
    ):
        stored_counts.update({(ladder, first, second, column): pairs for column, pairs in enumerate(results)})
    # A ladder has the house bots' shipped results either once or not at all.
    for ladder in Ladder.objects.all():
        shipped_counts = count_shipped_results(ladder)
        if shipped_counts <= stored_counts - expected_counts:
            expected_counts += shipped_counts
    assert stored_counts == expected_counts
    print("consistent")
