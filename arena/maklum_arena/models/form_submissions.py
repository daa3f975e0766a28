"""Processed form submissions, which make a double click or a reload idempotent."""

from django.db import models


class FormSubmission(models.Model):
    digest = models.CharField(max_length=64, unique=True)
    location = models.CharField(max_length=200, blank=True)
    """The URL that the first response redirected to."""
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return self.digest
