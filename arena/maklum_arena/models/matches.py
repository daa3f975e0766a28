"""Matches, their two sides, and comparisons. A match's status, result and ending are separate fields."""

from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from maklum_arena.models.accounts import User
from maklum_arena.models.bots import Bot, Version
from maklum_arena.models.courses import Course
from maklum_arena.models.fields import RulesAndClock
from maklum_arena.models.ladders import Ladder
from maklum_engine.messages import Message
from maklum_engine.rating.sprt import SprtResult, evaluate_sprt
from maklum_engine.terms import Scoring, Starts, Terms


class Comparison(RulesAndClock):
    """A private sequential test of a version against the one that was playing."""

    version = models.ForeignKey(Version, models.PROTECT, related_name="comparisons")
    baseline = models.ForeignKey(Version, models.PROTECT, related_name="+")
    wins = models.PositiveIntegerField(default=0)
    draws = models.PositiveIntegerField(default=0)
    losses = models.PositiveIntegerField(default=0)
    running = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.version} v {self.baseline}"

    def get_absolute_url(self) -> str:
        return reverse("comparison", args=[self.pk])

    @cached_property
    def sprt_result(self) -> SprtResult:
        return evaluate_sprt(self.wins, self.draws, self.losses)

    @property
    def description(self) -> Message:
        return self.sprt_result.describe_state(str(self.version), str(self.baseline), is_stopped=not self.running)

    @property
    def status(self) -> str:
        return "running" if self.running else "finished" if self.sprt_result.verdict else "stopped"


class MatchQuerySet(models.QuerySet["Match"]):
    def prefetch_sides(self) -> MatchQuerySet:
        sides = Side.objects.select_related("version__bot__owner", "entry").defer(
            "version__failure", "version__build_log", "version__manifest"
        )
        return self.prefetch_related(models.Prefetch("sides", sides))


class Match(RulesAndClock):
    class Kind(models.TextChoices):
        TRIAL = "trial", _("trial")
        LADDER = "ladder", _("ladder")
        CHALLENGE = "challenge", _("challenge")
        COMPARISON = "comparison", _("private test")
        TOURNAMENT = "tournament", _("tournament")
        GRADED = "graded", _("graded")
        PRACTICE = "practice", _("practice")

    class Status(models.TextChoices):
        QUEUED = "queued", _("queued")
        RUNNING = "running", _("running")
        FINISHED = "finished", _("finished")
        VOID = "void", _("void")

    class Audience(models.TextChoices):
        PUBLIC = "public", _("everyone")
        REQUESTER = "requester", _("its requester and staff")
        STAFF = "staff", _("staff")
        COURSE = "course", _("the course's members")
        SUBMITTERS = "submitters", _("the submission's authors and staff")

    kind = models.CharField(_("kind"), max_length=10, choices=Kind)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.QUEUED)
    audience = models.CharField(_("visible to"), max_length=10, choices=Audience, default=Audience.PUBLIC)
    void_reason = models.TextField(_("void reason"), blank=True)
    """Visible to staff only."""
    course = models.ForeignKey(Course, models.PROTECT, null=True, blank=True, related_name="+", editable=False)
    """If set, `audience` is not PUBLIC, and "staff" includes the course's instructors and assistants."""
    submission = models.ForeignKey(
        "Submission", models.SET_NULL, null=True, blank=True, related_name="matches", editable=False
    )
    """Set for graded and practice matches."""
    ladder = models.ForeignKey(Ladder, models.PROTECT, null=True, blank=True, verbose_name=_("ladder"))
    comparison = models.ForeignKey(Comparison, models.PROTECT, null=True, blank=True, related_name="matches")
    requester = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    pairs = models.PositiveIntegerField(_("pairs"))
    starts = models.CharField(max_length=12)
    scoring = models.CharField(max_length=10)
    seed = models.BigIntegerField()
    """Secret until the match is finished."""
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    finished_at = models.DateTimeField(_("finished"), null=True, blank=True)
    duration_seconds = models.FloatField(null=True, blank=True)
    """How long the match occupied a worker slot."""
    completion_index = models.PositiveBigIntegerField(null=True, editable=False)
    """Its position in the game stream that staff read: see `matches.services.game_cursors`."""
    publication_index = models.PositiveBigIntegerField(null=True, editable=False)
    """Its position in everyone else's stream. Hiding a match must reset it to None."""

    objects = MatchQuerySet.as_manager()

    class Meta:
        verbose_name = _("match")
        verbose_name_plural = _("matches")
        constraints = [
            models.CheckConstraint(
                condition=models.Q(course=None) | ~models.Q(audience="public"), name="course_match_is_not_public"
            )
        ]
        indexes = [
            models.Index(fields=["kind", "id"]),
            models.Index(fields=["status", "id"]),
            models.Index(fields=["course", "status", "id"]),
            models.Index(fields=["status", "completion_index"]),
            models.Index(fields=["status", "publication_index"]),
        ]

    def __str__(self) -> str:
        return f"#{self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("match", args=[self.pk])

    @property
    def terms(self) -> Terms:
        return Terms(self.ruleset, self.time_control, self.pairs, Starts(self.starts), Scoring(self.scoring), self.seed)

    @cached_property
    def ordered_sides(self) -> tuple[Side, Side]:
        """The first bot's side, then the second's. Load the match with `prefetch_sides()`."""
        first, second = sorted(self.sides.all(), key=lambda side: side.position)
        return first, second

    @property
    def names(self) -> list[str]:
        return [str(side) for side in self.ordered_sides]

    @property
    def is_pending(self) -> bool:
        return self.status in (self.Status.QUEUED, self.Status.RUNNING)


class StreamCounter(models.Model):
    """A single row, with the last stream index that a match was assigned."""

    last_index = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.last_index)


class Side(models.Model):
    """One bot's part in a match. `bot`, `opponent` and `course` are denormalized, so that filters use an index."""

    class Result(models.TextChoices):
        WIN = "win", _("win")
        DRAW = "draw", _("draw")
        LOSS = "loss", _("loss")

    class Ending(models.TextChoices):
        FINISHED = "finished", _("played to the end")
        TIMEOUT = "timeout", _("out of time")
        ILLEGAL = "illegal", _("illegal answer")
        CRASH = "crash", _("crash")
        MEMORY = "memory", _("out of memory")
        OUTPUT = "output", _("too much output")

    match = models.ForeignKey(Match, models.CASCADE, related_name="sides", db_index=False)
    position = models.PositiveSmallIntegerField()
    """0 for the first bot and 1 for the second."""
    version = models.ForeignKey(Version, models.PROTECT, related_name="sides", db_index=False)
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="sides", db_index=False)
    opponent = models.ForeignKey(Bot, models.PROTECT, related_name="+", db_index=False)
    course = models.ForeignKey(Course, models.PROTECT, null=True, related_name="+", db_index=False)
    entry = models.ForeignKey("Entry", models.SET_NULL, null=True, related_name="+")
    """Set in a tournament, whose results show the entry's frozen names."""

    # Empty unless the match is finished.
    score = models.FloatField(null=True)
    seeds = models.PositiveIntegerField(null=True)
    result = models.CharField(max_length=4, choices=Result, blank=True)
    forfeits = models.PositiveIntegerField(default=0)
    """Games that this bot forfeited."""
    ending = models.CharField(max_length=10, choices=Ending, blank=True)
    """This bot's first forfeit, or else the other's, or else `finished`."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["match", "position"], name="two_sides_a_match")]
        indexes = [
            models.Index(fields=["version", "match"]),
            models.Index(fields=["bot", "match"]),
            models.Index(fields=["bot", "opponent", "match"]),
            models.Index(fields=["bot", "ending", "match"]),
            models.Index(fields=["bot", "result", "match"]),
            models.Index(fields=["bot", "match"], condition=models.Q(forfeits__gt=0), name="forfeits_by_bot"),
            # A house bot plays in every course, and its public pages must not scan those matches.
            models.Index(fields=["bot", "match"], condition=models.Q(course=None), name="site_sides_by_bot"),
            models.Index(fields=["version", "match"], condition=models.Q(course=None), name="site_sides_by_version"),
        ]

    def __str__(self) -> str:
        return self.version.format_name(self.frozen_names[0])

    @property
    def frozen_names(self) -> tuple[str, str]:
        """The bot's and the owner's names at the tournament's deadline; empty outside a tournament."""
        return (self.entry.bot_name, self.entry.owner_name) if self.entry else ("", "")
