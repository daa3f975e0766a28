"""Ladders, the counts of pairs that they have played, and the ratings fitted to those counts."""

from collections.abc import Collection

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from maklum_arena.models.bots import Bot, Version
from maklum_arena.models.courses import Course
from maklum_arena.models.fields import RulesAndClock
from maklum_engine.rating.matchmaker import is_provisional
from maklum_engine.rules import Ruleset


class LadderQuerySet(models.QuerySet["Ladder"]):
    def filter_courses(self, course_ids: Collection[int | None]) -> LadderQuerySet:
        """None in `course_ids` stands for the site's own ladders."""
        condition = models.Q(course__in=[course_id for course_id in course_ids if course_id])
        return self.filter(condition | models.Q(course=None) if None in course_ids else condition)

    def filter_open(self, course_id: int | None = None) -> LadderQuerySet:
        """The open ladders of a course, or the site's own if `course_id` is None."""
        return self.filter(course=course_id, is_open=True)

    def get_default(self, ruleset: Ruleset | None = None, course_id: int | None = None) -> Ladder | None:
        """The first open ladder, preferring one with `ruleset`. If all are closed, the newest, likewise.

        Only the ladders of `course_id` are considered, which are the site's own if it is None.
        """
        return min(
            self.filter(course=course_id),
            key=lambda ladder: (
                not ladder.is_open,
                ruleset is not None and ladder.ruleset != ruleset,
                ladder.pk if ladder.is_open else -ladder.pk,
            ),
            default=None,
        )


class Ladder(RulesAndClock):
    slug = models.SlugField(_("short name"), unique=True, help_text=_("Used in URLs."))
    name = models.CharField(_("name"), max_length=60)
    course = models.ForeignKey(Course, models.PROTECT, null=True, blank=True, related_name="ladders", editable=False)
    is_open = models.BooleanField(
        _("open"),
        default=True,
        help_text=_(
            "Closing cancels the ladder's unfinished matches and freezes its standings. "
            "Reopening resumes play and ranks the current versions."
        ),
    )

    # The scheduler refits unless `fitted_revision` equals `revision`, and enqueues matches unless `idle_revision` does.
    revision = models.PositiveBigIntegerField(default=1, editable=False)
    fitted_revision = models.PositiveBigIntegerField(default=0, editable=False)
    idle_revision = models.PositiveBigIntegerField(default=0, editable=False)

    objects = LadderQuerySet.as_manager()

    class Meta:
        verbose_name = _("ladder")
        verbose_name_plural = _("ladders")
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("ladder", args=[self.slug])

    @property
    def is_busy(self) -> bool:
        return self.is_open and self.idle_revision != self.revision


class Pairing(models.Model):
    """The pairs that one version won, drew and lost against a later one."""

    ladder = models.ForeignKey(Ladder, models.CASCADE, related_name="pairings", db_index=False)
    first = models.ForeignKey(Version, models.PROTECT, related_name="+", db_index=False)
    second = models.ForeignKey(Version, models.PROTECT, related_name="+", db_index=False)
    wins = models.PositiveIntegerField(default=0)
    draws = models.PositiveIntegerField(default=0)
    losses = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second", "ladder"], name="one_row_a_pairing")]
        indexes = [models.Index(fields=["first", "ladder", "id"]), models.Index(fields=["second", "ladder", "id"])]

    def __str__(self) -> str:
        return f"{self.first_id} v {self.second_id}: {self.wins}-{self.draws}-{self.losses}"


class Rating(models.Model):
    """Derived from the pairings; every field can be recomputed while the ladder is open."""

    ladder = models.ForeignKey(Ladder, models.CASCADE, related_name="ratings", db_index=False)
    version = models.ForeignKey(Version, models.PROTECT, related_name="ratings", db_index=False)
    elo = models.FloatField()
    margin = models.FloatField()
    pairs = models.PositiveIntegerField()
    rank = models.PositiveIntegerField(null=True)
    """None for a version that is not playing."""
    best_rank = models.PositiveIntegerField(null=True)
    worst_rank = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "ladder"], name="one_rating_a_ladder")]
        indexes = [models.Index(fields=["ladder", "rank"])]

    def __str__(self) -> str:
        return f"{self.elo:.0f} ± {self.margin:.0f}"

    @property
    def lower_bound(self) -> float:
        """The lower end of the 95% interval, which determines `rank`."""
        return self.elo - self.margin

    @property
    def provisional(self) -> bool:
        return is_provisional(self.margin, self.pairs)


class RatingPoint(models.Model):
    """A point of a bot's rating history."""

    ladder = models.ForeignKey(Ladder, models.CASCADE, related_name="+", db_index=False)
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="history", db_index=False)
    version = models.ForeignKey(Version, models.PROTECT, related_name="+", db_index=False)
    elo = models.FloatField()
    margin = models.FloatField()
    at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["bot", "ladder", "id"])]

    def __str__(self) -> str:
        return f"{self.elo:.0f} at {self.at}"
