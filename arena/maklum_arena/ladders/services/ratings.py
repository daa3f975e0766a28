"""Fits a ladder's ratings to its pairings, and stores the rows that changed."""

import math
from collections import Counter
from collections.abc import Collection
from itertools import pairwise

import numpy as np
from django.db import transaction
from django.utils import timezone

from maklum_arena.ladders.selectors import get_house_version, get_playing_versions
from maklum_arena.models import Ladder, Rating, RatingPoint, Version
from maklum_arena.models.constants import HOUSE
from maklum_engine.house.roster import ANCHOR
from maklum_engine.rating.elo import ANCHOR_ELO
from maklum_engine.rating.fit import fit_ratings
from maklum_engine.rating.ranks import compute_rank_ranges, sort_by_lower_bound

_RATING_FIELDS = ["elo", "margin", "pairs", "rank", "best_rank", "worst_rank"]
_HISTORY_GROWTH_FACTOR = 1.2
"""A history point is stored each time a version's pair count grows by this factor."""

type _Row = tuple[float, float, int, int | None, int | None, int | None]


def refit_ladder(ladder: Ladder) -> None:
    """Refit an open ladder. The ratings of a closed ladder are final.

    Load `ladder` before calling, so that the pairings read here include everything that its `revision` counts.
    """
    if not ladder.is_open:
        return
    stored_rows: dict[int, _Row] = {row[0]: row[1:] for row in ladder.ratings.values_list("version", *_RATING_FIELDS)}
    banned_ids = list(Version.objects.filter(bot__owner__banned_at__isnull=False).values_list("pk", flat=True))
    pairings = np.array(_load_pair_counts(ladder), dtype=np.int64).reshape(-1, 5)
    pairings = pairings[pairings[:, 2:].any(axis=1) & ~np.isin(pairings[:, :2], banned_ids).any(axis=1)]

    pair_counts: Counter[int] = Counter()
    totals = pairings[:, 2:].sum(axis=1).tolist()
    for first, second, pair_count in zip(*pairings[:, :2].T.tolist(), totals, strict=True):
        pair_counts[first] += pair_count
        pair_counts[second] += pair_count
    bot_ids_by_version = dict(get_playing_versions(ladder).values_list("pk", "bot"))
    playing_ids = bot_ids_by_version.keys() & pair_counts.keys()
    recounted_ids = {
        version
        for version in pair_counts
        if version not in stored_rows or stored_rows[version][2] != pair_counts[version]
    }

    fit = fit_ratings(
        pairings,
        anchor=get_house_version(ANCHOR).pk,
        anchor_elo=ANCHOR_ELO,
        predecessors=_find_predecessors(ladder, pair_counts),
        start={version: row[0] for version, row in stored_rows.items()},
        margins_for=playing_ids | recounted_ids,
    )
    # Ranks are computed from the stored precision, so that they agree with the values in the API.
    elos, margins = (
        {version: round(values[version], 1) for version in playing_ids} for values in (fit.elo, fit.margin)
    )
    order = sort_by_lower_bound(playing_ids, elos, margins)
    ranges = compute_rank_ranges([elos[version] for version in order], [margins[version] for version in order])
    ranks = {
        version: (rank, *rank_range) for rank, (version, rank_range) in enumerate(zip(order, ranges, strict=True), 1)
    }

    changed_ratings, history, now = [], [], timezone.now()
    for version, pair_count in pair_counts.items():
        old_row = stored_rows.get(version)
        # Values are rounded to the displayed precision, so that a result does not rewrite every retired version's row.
        elo = round(fit.elo[version], 1 if version in playing_ids else 0)
        margin = round(fit.margin[version], 1) if version in fit.margin else stored_rows[version][1]
        row = (elo, margin, pair_count, *ranks.get(version, (None, None, None)))
        if row != old_row:
            changed_ratings.append(
                Rating(ladder=ladder, version_id=version, **dict(zip(_RATING_FIELDS, row, strict=True)))
            )
        if version in playing_ids and (
            not old_row or _compute_history_step(old_row[2]) != _compute_history_step(pair_count)
        ):
            point = RatingPoint(
                ladder=ladder, bot_id=bot_ids_by_version[version], version_id=version, elo=elo, margin=margin, at=now
            )
            history.append(point)

    with transaction.atomic():
        # With two schedulers, the one that read the same rows second does not write. Nor does a fit during which
        # the ladder was closed.
        unchanged_ladder = Ladder.objects.filter(pk=ladder.pk, is_open=True, fitted_revision=ladder.fitted_revision)
        if unchanged_ladder.update(fitted_revision=ladder.revision):
            ladder.fitted_revision = ladder.revision
            ladder.ratings.filter(version__in=stored_rows.keys() - pair_counts.keys()).delete()
            Rating.objects.bulk_create(
                changed_ratings,
                update_conflicts=True,
                update_fields=_RATING_FIELDS,
                unique_fields=["version", "ladder"],
            )
            RatingPoint.objects.bulk_create(history)


def _load_pair_counts(ladder: Ladder) -> list[tuple[int, int, int, int, int]]:
    """A course's ladder plays no house bot against another: it reads the site's counts for the same ruleset."""
    fields = "first", "second", "wins", "draws", "losses"
    counts = list(ladder.pairings.values_list(*fields))
    if ladder.course_id:
        # House bots ignore the clock.
        site_ladders = Ladder.objects.filter(course=None)
        if site_ladder := next((row for row in site_ladders if row.ruleset == ladder.ruleset), None):
            house_ids = list(Version.objects.filter(bot__owner__username=HOUSE).values_list("pk", flat=True))
            counts += site_ladder.pairings.filter(first__in=house_ids, second__in=house_ids).values_list(*fields)
    return counts


def _find_predecessors(ladder: Ladder, rated_ids: Collection[int]) -> dict[int, int]:
    """Map each id in `rated_ids` to the nearest earlier rated version of the same bot."""
    rows = Version.objects.filter(bot__course=ladder.course_id).order_by("bot", "number").values_list("bot", "pk")
    rated_rows = [row for row in rows if row[1] in rated_ids]
    return {later: earlier for (bot, earlier), (next_bot, later) in pairwise(rated_rows) if bot == next_bot}


def _compute_history_step(pair_count: int) -> int:
    return int(math.log(pair_count, _HISTORY_GROWTH_FACTOR))
