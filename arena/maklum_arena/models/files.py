"""Pending deletions from the file storage."""

from django.db import models


class PendingErasure(models.Model):
    """The files of an erased version. The row commits with the erasure and is deleted once the files are."""

    version = models.ForeignKey("Version", models.CASCADE, related_name="+")
    upload_name = models.CharField(max_length=200)

    def __str__(self) -> str:
        return self.upload_name
