"""The browser editor's drafts and runs. Both are private to their author."""

import secrets

from django.db import models
from django.urls import reverse
from django.utils import timezone

from maklum_arena.models.accounts import User
from maklum_arena.models.bots import Version
from maklum_arena.models.constants import MAX_NAME_LENGTH
from maklum_arena.models.courses import Course
from maklum_arena.models.fields import RulesAndClock


def generate_backup_key() -> str:
    return secrets.token_hex(32)


class Draft(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="drafts")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    """The default name of the bot that it is submitted to."""
    language = models.CharField(max_length=20)
    entry = models.CharField(max_length=255)
    """The path of the file that opens first."""
    files = models.JSONField()
    """The text of each file, by path."""
    revision = models.PositiveIntegerField(default=1)
    """Incremented by each change of `files`. A save must name the revision that it replaces."""
    course = models.ForeignKey(Course, models.SET_NULL, null=True, related_name="+")
    assignment = models.ForeignKey("Assignment", models.SET_NULL, null=True, related_name="+")
    is_coursework = models.BooleanField(default=False)
    """Whether it ever had a course. It then never defaults to a public upload."""
    backup_key = models.CharField(max_length=64, default=generate_backup_key)
    """Encrypts unsaved changes in the browser's storage, which the next user of the computer can read."""
    updated_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("editor-draft", args=[self.pk])


class Run(RulesAndClock):
    """Plays `files` for one pair against `opponent`, or requests their choice in `position`."""

    user = models.ForeignKey(User, models.CASCADE, related_name="runs")
    files = models.JSONField()
    """As in `Draft`. Cleared when the result is stored."""
    opponent = models.ForeignKey(Version, models.CASCADE, null=True, related_name="+")
    starts = models.CharField(max_length=20)
    seed = models.PositiveBigIntegerField()
    position = models.JSONField(null=True)
    """`state`, `seat` and `played_pit`."""
    result = models.BinaryField(null=True)
    """A compressed `RunResult`. None until the run has finished."""
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"run {self.pk}"
