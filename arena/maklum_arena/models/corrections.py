"""The append-only log of a tournament's disqualifications and reruns."""

from django.db import models

from maklum_arena.models.tournaments import Tournament


class Correction(models.Model):
    class Kind(models.TextChoices):
        DISQUALIFICATION = "disqualification"
        RERUN = "rerun"

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="corrections")
    kind = models.CharField(max_length=16, choices=Kind)
    round = models.PositiveSmallIntegerField()

    # Set for a disqualification.
    entrant_number = models.PositiveSmallIntegerField(null=True)
    annuls_round = models.BooleanField(default=False)
    """See `Disqualification.annuls_round`. Only migrated rows have it."""

    # Set for a rerun.
    table = models.PositiveSmallIntegerField(null=True)
    previous_scores = models.JSONField(default=list)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.kind} in round {self.round}"
