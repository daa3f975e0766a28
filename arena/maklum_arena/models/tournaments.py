"""Tournaments: their terms, tables and stored standings."""

import hmac

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from maklum_arena.models.courses import Course
from maklum_arena.models.fields import RulesAndClock
from maklum_arena.models.fields import validate_time_zone as validate_time_zone  # Migrations refer to it here.
from maklum_arena.models.matches import Match
from maklum_engine.terms import Scoring, Starts, Terms
from maklum_engine.tournament import commitment
from maklum_engine.tournament.extension import get_match_lengths
from maklum_engine.tournament.state import Format, Pairing, Reason, Result

MAX_NAME_LENGTH = 80
MAX_PAIRS = 200
MAX_SWISS_ROUNDS = 24
DEFAULT_MAX_PAIRS = 64
MAX_EXTENDED_PAIRS = 2 * MAX_PAIRS
"""An extension at most doubles the pairs played, so none exceeds MAX_PAIRS."""

FORMATS = {
    Format.ROUND_ROBIN.value: _("Round robin"),
    Format.SWISS.value: _("Swiss"),
    Format.KNOCKOUT.value: _("Knockout"),
    Format.DOUBLE_KNOCKOUT.value: _("Double knockout"),
}
STARTS = {
    Starts.MIXED.value: _("The traditional start, then drawn starts"),
    Starts.DRAWN.value: _("Drawn starts only"),
    Starts.TRADITIONAL.value: _("The traditional start only"),
}
SCORINGS = {Scoring.PAIRS.value: _("By pairs won"), Scoring.GAMES.value: _("By games won")}
REASONS = {
    Reason.SCORE.value: _("on score"),
    Reason.EXTRA_PAIRS.value: _("after extra pairs"),
    Reason.SEEDS.value: _("on seeds stored"),
    Reason.NUMBER.value: _("on ladder rating"),
    Reason.BYE.value: _("bye"),
    Reason.WALKOVER.value: _("walkover"),
}


def _build_range_validators(max_value: int) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(1), MaxValueValidator(max_value)]


class Tournament(RulesAndClock):
    class Status(models.TextChoices):
        OPEN = "open", _("taking entries")
        CLOSED = "closed", _("entries closed")
        RUNNING = "running", _("running")
        PAUSED = "paused", _("paused")
        FINISHED = "finished", _("finished")
        CANCELLED = "cancelled", _("cancelled")

    class Admission(models.TextChoices):
        OPEN = "open", _("Anyone with an account")
        CODE = "code", _("Anyone with the join code")
        STAFF = "staff", _("Only bots that staff add")

    slug = models.SlugField(unique=True, editable=False)
    course = models.ForeignKey(
        Course, models.PROTECT, null=True, blank=True, related_name="tournaments", editable=False
    )
    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH)
    description = models.TextField(_("description"), max_length=2000, blank=True)
    format = models.CharField(_("format"), max_length=20, choices=FORMATS, default=Format.ROUND_ROBIN.value)
    swiss_rounds = models.PositiveSmallIntegerField(
        _("Swiss rounds"), null=True, blank=True, validators=_build_range_validators(MAX_SWISS_ROUNDS)
    )
    swiss_window = models.PositiveSmallIntegerField(null=True, editable=False)
    """Set at the start of a Swiss: see `state.Tournament.swiss_window`."""
    pairs = models.PositiveSmallIntegerField(
        _("pairs a match"), default=8, validators=_build_range_validators(MAX_PAIRS)
    )
    max_pairs = models.PositiveSmallIntegerField(
        _("extend up to (pairs)"), null=True, blank=True, validators=_build_range_validators(MAX_EXTENDED_PAIRS)
    )
    """In a knockout, a table is extended until its lead is significant or it has this many pairs."""
    starts = models.CharField(_("starts"), max_length=12, choices=STARTS, default=Starts.MIXED.value)
    scoring = models.CharField(_("scoring"), max_length=10, choices=SCORINGS, default=Scoring.PAIRS.value)

    admission = models.CharField(_("who may enter"), max_length=10, choices=Admission, default=Admission.OPEN)
    join_code = models.CharField(_("join code"), max_length=12, editable=False)
    entries_per_user = models.PositiveSmallIntegerField(
        _("entries for each user"), default=1, validators=_build_range_validators(100)
    )
    time_zone = models.CharField(_("time zone"), max_length=64, default="UTC", validators=[validate_time_zone])
    deadline = models.DateTimeField(_("entries close"), null=True, blank=True)
    starts_at = models.DateTimeField(_("play starts"), null=True, blank=True)

    hidden = models.BooleanField(_("hide results until they are revealed"), default=False)
    revealed_round_count = models.PositiveSmallIntegerField(default=0, editable=False)
    """The number of rounds that are public while `hidden` is true."""

    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.OPEN, db_index=True)
    rounds = models.PositiveSmallIntegerField(default=0, editable=False)
    """The number of rounds paired so far."""
    provisional_from = models.PositiveSmallIntegerField(null=True, editable=False)
    """During a rerun, the first round whose pairings may still change."""
    seed = models.CharField(max_length=64, default=commitment.generate_seed, editable=False)
    """Secret, from staff too, until the tournament is finished."""
    hash_salt = models.CharField(max_length=64, default=commitment.generate_seed, editable=False)
    """Never published: see `get_published_hash`."""
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    finished_at = models.DateTimeField(_("finished"), null=True, blank=True, editable=False)
    """Stays set if a rerun reopens the tournament, because its seed is already public."""

    class Meta:
        verbose_name = _("tournament")
        verbose_name_plural = _("tournaments")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("tournament", args=[self.slug])

    def clean(self) -> None:
        super().clean()
        if self.format not in (Format.KNOCKOUT, Format.DOUBLE_KNOCKOUT):
            self.max_pairs = None
        elif self.max_pairs and self.pairs and self.max_pairs < self.pairs:
            message = _("The cap (%(max_pairs)d) is less than the pairs a match (%(pairs)d).")
            raise ValidationError({"max_pairs": message % {"max_pairs": self.max_pairs, "pairs": self.pairs}})

    def get_published_hash(self, version_id: int, content_hash: str) -> str:
        """Salted in a course, where an equal hash of a public upload would link a nickname to a username."""
        if self.course_id is None:
            return content_hash
        return hmac.digest(self.hash_salt.encode(), f"{version_id} {content_hash}".encode(), "sha256").hex()

    def get_admission_choices(self) -> dict[str, object]:
        choices = dict[str, object](self.Admission.choices)
        if self.course_id:
            choices[self.Admission.OPEN] = _("Every member of the course")
            choices[self.Admission.CODE] = _("Members with the join code")
        return choices

    @property
    def admission_label(self) -> object:
        return self.get_admission_choices()[self.admission]

    @property
    def revealed_audience(self) -> Match.Audience:
        return Match.Audience.COURSE if self.course_id else Match.Audience.PUBLIC

    @property
    def pairing_system(self) -> Format:
        return Format(self.format)

    @property
    def terms(self) -> Terms:
        """The terms of every match, with 0 as a placeholder for the match's seed."""
        return Terms(self.ruleset, self.time_control, self.pairs, Starts(self.starts), Scoring(self.scoring), 0)

    @property
    def match_lengths(self) -> tuple[int, ...]:
        """Empty unless tables are extended."""
        return get_match_lengths(self.pairs, self.max_pairs) if self.max_pairs else ()

    @property
    def seed_hash(self) -> str:
        return commitment.hash_seed(self.seed)

    @property
    def is_upcoming(self) -> bool:
        return self.status in (self.Status.OPEN, self.Status.CLOSED)

    @property
    def is_in_progress(self) -> bool:
        return self.status in (self.Status.RUNNING, self.Status.PAUSED)

    @property
    def is_accepting_entries(self) -> bool:
        return self.status == self.Status.OPEN and (self.deadline is None or timezone.now() < self.deadline)


class Table(models.Model):
    """A pairing of two entrants in a round, or one entrant's bye."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="tables", db_index=False)
    round = models.PositiveSmallIntegerField()
    number = models.PositiveSmallIntegerField()
    first = models.PositiveSmallIntegerField()
    second = models.PositiveSmallIntegerField(null=True)
    match = models.OneToOneField(Match, models.PROTECT, null=True, related_name="table")
    pending_match = models.OneToOneField(Match, models.PROTECT, null=True, related_name="pending_table")
    """`match` or an extension, until its result is counted."""
    results = models.JSONField(default=list)
    """For each match counted, the fields of its `Result`."""
    reason = models.CharField(max_length=12, choices=REASONS, blank=True)
    """Empty until it is decided."""
    winner = models.PositiveSmallIntegerField(null=True)

    class Meta:
        ordering = ["round", "number"]
        constraints = [models.UniqueConstraint(fields=["tournament", "round", "number"], name="unique_table_per_round")]
        indexes = [models.Index(fields=["tournament", "reason"])]

    def __str__(self) -> str:
        return f"round {self.round}, table {self.number}"

    @property
    def key(self) -> tuple[int, int]:
        return self.round, self.number

    @property
    def pairing(self) -> Pairing:
        results = tuple(Result(*map(tuple, result)) for result in self.results)
        return Pairing(self.number, self.first, self.second, results)


class TableExtension(models.Model):
    """A further match at a knockout table that its earlier matches did not decide."""

    table = models.ForeignKey(Table, models.CASCADE, related_name="extensions")
    match = models.OneToOneField(Match, models.PROTECT, primary_key=True, related_name="+")

    def __str__(self) -> str:
        return f"#{self.pk}"


class StoredStandings(models.Model):
    """The standings as of one round, so that a page reads neither all tables nor hidden ones."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="standings", db_index=False)
    round = models.PositiveSmallIntegerField()
    rows = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tournament", "round"], name="one_standings_a_round")]

    def __str__(self) -> str:
        return f"round {self.round}"
