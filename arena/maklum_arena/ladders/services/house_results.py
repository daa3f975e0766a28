"""Gives a site's ladders the precomputed results of the house bots, so that it need not play them."""

from django.db import transaction

from maklum_arena.ladders.selectors import get_playing_versions
from maklum_arena.ladders.services.matchmaking import invalidate_ladders
from maklum_arena.matches.services.lifecycle import create_match, enqueue_match
from maklum_arena.models import Ladder, Match, Pairing, Side, Version
from maklum_arena.models.constants import HOUSE
from maklum_engine.house.results import get_precomputed_pair_counts
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.terms import Starts, Terms


@transaction.atomic
def import_house_results() -> None:
    """Add the precomputed counts to each open site ladder that has no results, so no rating changes. Idempotent.

    A course's ladder reads the counts of the site's.
    """
    house_versions = Version.objects.filter(bot__owner__username=HOUSE).select_related("bot")
    versions = {version.bot.name: version for version in house_versions}
    # Every ladder is locked first, in the order of `invalidate_ladders`.
    invalidate_ladders()
    for ladder in Ladder.objects.filter_open():
        pair_counts = get_precomputed_pair_counts(ladder.ruleset)
        if not pair_counts or ladder.pairings.exists():
            continue
        for names, (wins, draws, losses) in pair_counts.items():
            first, second = (versions[name] for name in names)
            if first.pk > second.pk:
                first, second, wins, losses = second, first, losses, wins
            Pairing.objects.create(ladder=ladder, first=first, second=second, wins=wins, draws=draws, losses=losses)


@transaction.atomic
def enqueue_showcase_match() -> None:
    """Enqueue one pair between the two best house bots, unless they have a match. The home page shows its games."""
    ladder = Ladder.objects.filter_open().select_for_update(no_key=True).first()
    if ladder is None:
        return
    playing_versions = get_playing_versions(ladder).select_related("bot")
    versions = list(playing_versions.filter(bot__owner__username=HOUSE, bot__name__in=list(HOUSE_BOTS)[-2:]))
    if len(versions) == 2:
        first, second = versions
        if not Side.objects.filter(bot=first.bot_id, opponent=second.bot_id, match__ladder=ladder).exists():
            terms = Terms(ladder.ruleset, ladder.time_control, 1, Starts.MIXED)
            enqueue_match(create_match(Match.Kind.LADDER, first, second, terms, ladder=ladder))
