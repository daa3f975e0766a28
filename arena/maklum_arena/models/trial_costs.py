"""How long a build and its trials take in each language."""

from django.db import models


class TrialCost(models.Model):
    language = models.CharField(max_length=20, primary_key=True)
    seconds = models.FloatField()
    """A moving average of the time for which a trial job occupies a worker."""

    def __str__(self) -> str:
        return self.language
