"""A bot's trial results, rank changes and forfeits after a cursor.

A timestamp cannot be the cursor: a match may be revealed long after it finished, and ranks have no history.
"""

from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlencode

from django.db.models import Q, QuerySet
from pydantic import BaseModel

from maklum_arena.matches.lost_games import build_own_forfeit_filter
from maklum_arena.matches.selectors import build_visibility_filter, filter_visible_sides
from maklum_arena.models import Bot, Ladder, Match, Rating, Side, StreamCounter, Trial, User
from maklum_arena.models.constants import TrialStatus

MAX_ITEMS = 10
"""For each of trials and forfeits."""


class ActivityCursor(BaseModel):
    """What one author could see of a bot at the time `at`. The defaults precede all activity."""

    at: datetime | None = None
    last_trial_id: int = 0
    """A bot's trials are created under its row lock, so their ids commit in order."""
    pending_trial_ids: list[int] = []
    ranks: dict[int, int] = {}
    """By ladder id."""
    publication_index: int = 0
    unindexed_match_ids: list[int] = []
    """The matches with a forfeit that were visible, but not yet covered by `publication_index`."""

    def is_later_than(self, other: ActivityCursor) -> bool:
        return self.at is not None and (other.at is None or self.at > other.at)


@dataclass(frozen=True)
class TrialResult:
    trial: Trial
    match_id: int | None
    """None if the build failed, or the user may not see the match."""

    def get_absolute_url(self) -> str:
        return (Match(pk=self.match_id) if self.match_id else self.trial.version).get_absolute_url()


@dataclass(frozen=True)
class RankChange:
    bot: Bot
    ladder: Ladder
    old_rank: int | None
    new_rank: int | None

    def get_absolute_url(self) -> str:
        return f"{self.bot.get_absolute_url()}?{urlencode({'ladder': self.ladder.slug})}#matches"


@dataclass(frozen=True)
class Forfeit:
    match: Match
    position: int

    @property
    def side(self) -> Side:
        return self.match.ordered_sides[self.position]

    @property
    def opponent(self) -> Side:
        return self.match.ordered_sides[1 - self.position]


@dataclass(frozen=True)
class Activity:
    since: datetime | None
    cursor: ActivityCursor
    trials: list[TrialResult]
    rank_changes: list[RankChange]
    forfeits: list[Forfeit]
    omitted_trial_count: int
    omitted_forfeit_count: int

    @property
    def is_empty(self) -> bool:
        return not (self.trials or self.rank_changes or self.forfeits)


def build_cursor(user: User, bot: Bot, at: datetime) -> ActivityCursor:
    trial_statuses = dict(Trial.objects.filter(version__bot=bot).values_list("pk", "status"))
    publication_index = StreamCounter.objects.values_list("last_index", flat=True).first() or 0
    unindexed_sides = _filter_forfeits(user, bot, publication_index)
    ranks = Rating.objects.filter(version__bot=bot, rank__isnull=False).values_list("ladder", "rank")
    return ActivityCursor(
        at=at,
        last_trial_id=max(trial_statuses, default=0),
        pending_trial_ids=[pk for pk, status in trial_statuses.items() if status == TrialStatus.PENDING],
        ranks={ladder_id: rank for ladder_id, rank in ranks if rank},
        publication_index=publication_index,
        unindexed_match_ids=list(unindexed_sides.values_list("match", flat=True)),
    )


def load_activity(user: User, bot: Bot, start: ActivityCursor, end: ActivityCursor) -> Activity:
    """The latest activity after `start`. Build `end` first, so that a concurrent result is repeated and not lost."""
    trials = (
        Trial.objects.filter(Q(pk__gt=start.last_trial_id) | Q(pk__in=start.pending_trial_ids), version__bot=bot)
        .exclude(status=TrialStatus.PENDING)
        .select_related("version")
        .defer("failure", "version__failure", "version__build_log", "version__manifest")
    )
    latest_trials = list(trials.order_by("-pk")[:MAX_ITEMS])
    trial_matches = Match.objects.filter(pk__in=[trial.match_id for trial in latest_trials if trial.match_id])
    visible_match_ids = set(trial_matches.filter(build_visibility_filter(user)).values_list("pk", flat=True))

    sides = _filter_forfeits(user, bot, start.publication_index).exclude(match__in=start.unindexed_match_ids)
    latest_sides = list(sides.order_by("-match_id", "position").values_list("match", "position")[:MAX_ITEMS])
    matches = Match.objects.prefetch_sides().in_bulk({match_id for match_id, _position in latest_sides})

    changed_ladder_ids = {ladder_id for ladder_id, _rank in start.ranks.items() ^ end.ranks.items()}
    return Activity(
        since=start.at,
        cursor=end,
        trials=[
            TrialResult(trial, trial.match_id if trial.match_id in visible_match_ids else None)
            for trial in latest_trials
        ],
        rank_changes=[
            RankChange(bot, ladder, start.ranks.get(ladder.pk), end.ranks.get(ladder.pk))
            for ladder in Ladder.objects.filter(pk__in=changed_ladder_ids)
        ],
        forfeits=[Forfeit(matches[match_id], position) for match_id, position in latest_sides],
        omitted_trial_count=max(0, trials.count() - MAX_ITEMS) if latest_trials else 0,
        omitted_forfeit_count=max(0, sides.count() - MAX_ITEMS) if latest_sides else 0,
    )


def _filter_forfeits(user: User, bot: Bot, publication_index: int) -> QuerySet[Side]:
    """The sides on which `bot` forfeited, in matches published after `publication_index` or not yet indexed."""
    return (
        filter_visible_sides(user)
        .filter(build_own_forfeit_filter(Side.Ending.values), bot=bot, match__status=Match.Status.FINISHED)
        .filter(Q(match__publication_index=None) | Q(match__publication_index__gt=publication_index))
        .exclude(match__audience=Match.Audience.STAFF)  # An author who is staff also gets these when they are revealed.
    )
