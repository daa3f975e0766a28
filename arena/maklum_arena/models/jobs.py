"""The job queue, its workers and the database broker. These tables stay small."""

from datetime import timedelta

from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from maklum_arena.models.accounts import User
from maklum_arena.models.bots import Version
from maklum_arena.models.matches import Match
from maklum_arena.models.records import Analysis

LEASE_DURATION = timedelta(seconds=15)
"""How long a job stays leased without a heartbeat. Timestamps are the database's, so host clocks may differ."""


class WorkerQuerySet(models.QuerySet["Worker"]):
    def filter_live(self) -> WorkerQuerySet:
        return self.filter(seen_at__gt=Now() - LEASE_DURATION)


class Worker(models.Model):
    """A process that runs one job at a time."""

    class Lane(models.TextChoices):
        QUICK = "quick", _("trial games")
        SLOT = "slot", _("match slot")

    name = models.CharField(max_length=100)
    lane = models.CharField(max_length=10, choices=Lane)
    sandbox = models.CharField(max_length=20, blank=True)
    architecture = models.CharField(max_length=20, blank=True, db_default="", default="")
    """The processor family that its bots run on, such as `x86-64` or `Arm64`."""
    languages = models.JSONField(default=list)
    setup_hint = models.JSONField(null=True)
    """The setup hint, as a serialized `Message`, if the worker has no sandbox."""
    seen_at = models.DateTimeField(db_default=Now())

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name


class Job(models.Model):
    """Exactly one of a version's trial, a match, an analysis or a run. The row is deleted as its result is stored."""

    class Priority(models.IntegerChoices):
        TRIAL = 0, _("Trial games")
        TOURNAMENT = 1, _("Tournaments")
        CHALLENGE = 2, _("Challenges and private tests")
        RUN = 3, _("Editor runs")
        PLACEMENT = 4, _("First ladder matches")
        ANALYSIS = 5, _("Analyses")
        LADDER = 6, _("Ladder matches")

    version = models.OneToOneField(Version, models.CASCADE, null=True)
    match = models.OneToOneField(Match, models.CASCADE, null=True)
    analysis = models.OneToOneField(Analysis, models.CASCADE, null=True)
    run = models.OneToOneField("Run", models.CASCADE, null=True)

    priority = models.PositiveSmallIntegerField(choices=Priority)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    queue_position = models.PositiveBigIntegerField()
    """Orders the jobs of one priority round-robin between users."""
    languages = models.CharField(max_length=50, blank=True)
    """The languages that a worker must support to claim the job."""

    worker = models.ForeignKey(Worker, models.SET_NULL, null=True, related_name="jobs")
    attempt = models.PositiveIntegerField(default=0)
    fault_count = models.PositiveSmallIntegerField(default=0)
    fault_cause = models.TextField(blank=True, db_default="")
    """The latest platform fault, for staff."""
    leased_until = models.DateTimeField(null=True)
    not_before = models.DateTimeField(db_default=Now())

    class Meta:
        indexes = [models.Index(fields=["priority", "queue_position", "id"]), models.Index(fields=["leased_until"])]

    def __str__(self) -> str:
        return f"job {self.pk}"


class BrokerMessage(models.Model):
    """A message in Celery's queue, for a site without Redis."""

    queue = models.CharField(max_length=100, db_index=True)
    body = models.JSONField()

    def __str__(self) -> str:
        return self.queue
