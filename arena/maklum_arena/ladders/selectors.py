"""Ladder queries: playing versions, standings, rating history and head-to-head results."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Exists, F, OuterRef, Prefetch, Q, QuerySet
from django.http import HttpRequest

from maklum_arena.common.pagination import Page, paginate_union
from maklum_arena.common.visibility import build_bot_search_filter
from maklum_arena.models import Bot, Ladder, Membership, Pairing, Rating, Suspension, Trial, Version
from maklum_arena.models.constants import HOUSE, TrialStatus

_LARGE_FIELDS = ("failure", "build_log", "manifest")

OWNER_NOT_BANNED = Q(version__bot__owner__banned_at=None)
"""A filter on ratings. A closed ladder's rows are final, so a ban hides them when they are read."""


def get_house_version(name: str) -> Version:
    return Version.objects.select_related("bot").get(bot__owner__username=HOUSE, bot__name=name)


def get_open_ladders(bots: Iterable[Bot]) -> list[Ladder]:
    """The open ladders on which any of `bots` can play. For a house bot, those are the site's own."""
    return list(Ladder.objects.filter_courses({bot.course_id for bot in bots}).filter(is_open=True))


def get_playing_versions(ladder: Ladder) -> QuerySet[Version]:
    """The versions that play on `ladder` now: selected, passed on its ruleset and not suspended from it.

    House bots play on every ladder, and other bots only on those of their course, or of the site if they have none.
    """
    if not ladder.is_open:
        return Version.objects.none()
    passed_trials = Trial.objects.filter(
        version=OuterRef("pk"), switches=ladder.ruleset.switches, status=TrialStatus.PASSED
    )
    suspensions = Suspension.objects.filter(version=OuterRef("pk"), ladder=ladder)
    is_eligible = Q(Exists(passed_trials), bot__course=ladder.course_id)
    if ladder.course_id:
        # A dropped student cannot retire a bot, and neither can a team without members.
        members = Membership.objects.filter(course=ladder.course_id, dropped_at=None)
        has_active_owner = Q(bot__owner__in=members.values("user")) | Q(bot__owner__is_staff=True)
        is_eligible &= Q(bot__team__in=members.values("team")) | Q(has_active_owner, bot__team=None)
    return Version.objects.filter(Q(language=HOUSE) | is_eligible, ~Exists(suspensions), bot__playing=F("pk"))


def get_standings(ladder: Ladder, search: str = "", language: str = "") -> QuerySet[Rating]:
    rows = ladder.ratings.filter(OWNER_NOT_BANNED, rank__isnull=False).select_related("version__bot__owner")
    if search := search.strip():
        rows = rows.filter(build_bot_search_filter(search, "version__bot__"))
    if language:
        rows = rows.filter(version__language=language)
    return rows.defer(*(f"version__{field}" for field in _LARGE_FIELDS)).order_by("rank")


def prefetch_ratings(path: str = "ratings") -> Prefetch[Any]:
    """Omits the ratings of house bots on the ladders of courses, because anyone can see a house bot."""
    is_own_ladder = Q(ladder__course=None) | Q(version__bot__course__isnull=False)
    return Prefetch(
        path, Rating.objects.filter(OWNER_NOT_BANNED, is_own_ladder).select_related("ladder").order_by("ladder")
    )


@dataclass(frozen=True)
class HeadToHead:
    opponent: Version
    wins: int
    draws: int
    losses: int

    @property
    def percent(self) -> float:
        return 100 * (self.wins + self.draws / 2) / (self.wins + self.draws + self.losses)


def paginate_head_to_head(request: HttpRequest, ladder: Ladder, version: Version, size: int = 10) -> Page[HeadToHead]:
    """The pair results of `version` against each opponent on `ladder`, newest pairing first."""
    pairings = Pairing.objects.filter(ladder=ladder).exclude(wins=0, draws=0, losses=0)
    # Each half is read in the order of its index. With OR, the database would sort every pairing of a house bot.
    halves = pairings.filter(first=version), pairings.filter(second=version)
    page = paginate_union(request, halves, size, "met")
    opponent_ids = [pairing.first_id + pairing.second_id - version.pk for pairing in page.items]
    opponents = Version.objects.select_related("bot__owner").defer(*_LARGE_FIELDS).in_bulk(opponent_ids)
    rows = []
    for pairing, opponent_id in zip(page.items, opponent_ids, strict=True):
        row = HeadToHead(opponents[opponent_id], pairing.wins, pairing.draws, pairing.losses)
        rows.append(row if pairing.first_id == version.pk else replace(row, wins=row.losses, losses=row.wins))
    return Page(rows, page.next, page.first)


def get_rating_history(ladder: Ladder, bot: Bot, max_count: int = 300) -> list[tuple[Any, ...]]:
    """The latest `max_count` points, oldest first, as (timestamp, version id, Elo, margin)."""
    points = bot.history.filter(ladder=ladder).order_by("-pk").values_list("at", "version", "elo", "margin")
    return list(points[:max_count])[::-1]
