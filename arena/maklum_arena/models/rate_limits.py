"""Rate limit counters, for a site without a reachable Redis."""

from django.db import models


class RateCounter(models.Model):
    key = models.CharField(max_length=64, primary_key=True)
    """A keyed hash, so that no client IP or name is stored."""
    count = models.PositiveIntegerField()
    expires_at = models.FloatField(db_index=True)
    """The end of the counter's window, as a Unix time."""

    def __str__(self) -> str:
        return self.key
