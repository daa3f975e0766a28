"""Assignments, their submissions and results, and the exceptions that staff grant."""

import io
import secrets
from dataclasses import replace

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from maklum_arena.models.audit import MAX_REASON_LENGTH
from maklum_arena.models.bots import Version
from maklum_arena.models.constants import HOUSE
from maklum_arena.models.courses import Course, Membership
from maklum_arena.models.fields import RulesAndClock
from maklum_arena.models.matches import Match
from maklum_arena.models.tournaments import Tournament
from maklum_engine.diagnosis import Diagnosis
from maklum_engine.terms import Starts, Terms, generate_seed
from maklum_sandbox.intake import Source, restore_source

MAX_ASSIGNMENT_NAME_LENGTH = 80
MAX_ASSIGNMENT_PAIRS = 200
MAX_DESCRIPTION_LENGTH = 20_000
MAX_LATE_DAYS = 30
MAX_POINTS = 10_000
PRACTICE_PAIRS = 2


def generate_receipt_code() -> str:
    return secrets.token_hex(8)


class Assignment(RulesAndClock):
    course = models.ForeignKey(Course, models.CASCADE, related_name="assignments")
    name = models.CharField(_("name"), max_length=MAX_ASSIGNMENT_NAME_LENGTH)
    description = models.TextField(_("description"), blank=True, max_length=MAX_DESCRIPTION_LENGTH)
    """Markdown."""
    deadline = models.DateTimeField(_("deadline"))
    pairs = models.PositiveIntegerField(
        _("pairs"), default=20, validators=[MinValueValidator(1), MaxValueValidator(MAX_ASSIGNMENT_PAIRS)]
    )
    max_late_days = models.PositiveSmallIntegerField(
        _("late days accepted"), default=0, validators=[MaxValueValidator(MAX_LATE_DAYS)]
    )
    late_penalty_percent = models.PositiveSmallIntegerField(
        _("penalty for each late day, in percent"), default=0, validators=[MaxValueValidator(100)]
    )
    tournament = models.ForeignKey(
        Tournament, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("tournament")
    )
    rank_points = models.JSONField(_("points for each place"), default=list, blank=True)
    """The points for each rank in `tournament`, best first."""
    seed = models.BigIntegerField(default=generate_seed, editable=False)
    """Draws the graded starts. Secret until `released_at`."""
    practice_seed = models.BigIntegerField(default=generate_seed, editable=False)
    released_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("assignment", args=[self.pk])

    def draw_seeds(self) -> None:
        """Draw both seeds so that no practice start is a graded one, whatever `pairs` becomes."""
        self.seed, self.practice_seed = generate_seed(), generate_seed()
        graded_rows = set(replace(self.graded_terms, pairs=MAX_ASSIGNMENT_PAIRS).draw_start_rows())
        while not graded_rows.isdisjoint(self.practice_terms.draw_start_rows()):
            self.practice_seed = generate_seed()

    @property
    def graded_terms(self) -> Terms:
        return Terms(self.ruleset, self.time_control, self.pairs, Starts.DRAWN, seed=self.seed)

    @property
    def practice_terms(self) -> Terms:
        return Terms(self.ruleset, self.time_control, PRACTICE_PAIRS, Starts.DRAWN, seed=self.practice_seed)

    @property
    def max_points(self) -> float:
        """The points of all checks and of the best rank. Prefetch `checks` for a list."""
        best_rank_points = max(self.rank_points, default=0) if self.tournament_id else 0
        return round(sum(check.points for check in self.checks.all()) + float(best_rank_points), 2)


class StarterCode(models.Model):
    """An assignment's starter code. It is stored in the database, so a backup and a copy of the row contain it."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, primary_key=True, related_name="starter_code")
    filename = models.CharField(max_length=255)
    content = models.BinaryField()
    """The file as it was uploaded."""
    manifest = models.JSONField()

    def __str__(self) -> str:
        return self.filename

    def load_source(self) -> Source:
        return restore_source(io.BytesIO(self.content), self.manifest)


class Check(models.Model):
    """Awards `points` for a share of at least `min_score` of the pair points against `opponent`."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="checks")
    opponent = models.ForeignKey(Version, models.PROTECT, related_name="checks")
    min_score = models.FloatField()
    points = models.FloatField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.min_percent:g}% v {self.opponent_name}"

    @property
    def opponent_name(self) -> str:
        return self.opponent_key if self.opponent.is_house else str(self.opponent)

    @property
    def opponent_key(self) -> str:
        """`house:NAME`, or the version id."""
        return f"{HOUSE}:{self.opponent}" if self.opponent.is_house else str(self.opponent_id)

    @property
    def min_percent(self) -> float:
        return round(self.min_score * 100, 4)


class Submission(models.Model):
    class State(models.TextChoices):
        """The outcome of the build and of the trial on the assignment's ruleset."""

        PENDING = "pending"
        PASSED = "passed"
        FAILED = "failed"
        BLOCKED = "blocked"
        """The trial ended for a cause outside the code, so the grade stays pending until a regrade."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="submissions")
    version = models.ForeignKey(Version, models.PROTECT, related_name="submissions")
    submitter = models.ForeignKey(Membership, models.PROTECT, null=True, related_name="+")
    members = models.ManyToManyField(Membership, related_name="submissions")
    """The submitter and the teammates at that time."""
    submitted_at = models.DateTimeField()
    receipt_code = models.CharField(max_length=16, default=generate_receipt_code)
    state = models.CharField(max_length=10, choices=State, default=State.PENDING, db_index=True)
    failure = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"submission {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("submission", args=[self.pk])

    @property
    def diagnosis(self) -> str | None:
        """The cause of the failed build or trial, in the active language."""
        return Diagnosis.from_json(self.failure).render(gettext) if self.failure else None


class Result(models.Model):
    """The current matches of a submission against one opponent. All checks with that opponent share the row."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="results", db_index=False)
    opponent = models.ForeignKey(Version, models.PROTECT, related_name="+")
    match = models.OneToOneField(Match, models.CASCADE, related_name="+")
    practice_match = models.OneToOneField(Match, models.CASCADE, related_name="+")
    score = models.FloatField(null=True)
    """The share of the pair points. Valid only while `match` is finished."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["submission", "opponent"], name="unique_result_per_opponent")]

    def __str__(self) -> str:
        return f"result {self.pk}"


class Extension(models.Model):
    """A later deadline for one student, or for the current students of a section."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="extensions")
    membership = models.ForeignKey(Membership, models.CASCADE, null=True, related_name="extensions")
    section = models.CharField(_("section"), max_length=100, blank=True)
    deadline = models.DateTimeField(_("deadline"))
    reason = models.CharField(_("reason"), max_length=MAX_REASON_LENGTH, blank=True)
    """Visible to course staff only."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "membership"], name="unique_extension_per_student"),
            models.UniqueConstraint(
                fields=["assignment", "section"],
                condition=models.Q(membership=None),
                name="unique_extension_per_section",
            ),
        ]

    def __str__(self) -> str:
        return f"extension {self.pk}"


class GradeOverride(models.Model):
    """Replaces one student's computed points."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="overrides", db_index=False)
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="overrides")
    points = models.FloatField(_("points"))
    reason = models.CharField(_("reason"), max_length=MAX_REASON_LENGTH)
    """Visible to course staff only."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "membership"], name="unique_override_per_student")]

    def __str__(self) -> str:
        return f"override {self.pk}"
