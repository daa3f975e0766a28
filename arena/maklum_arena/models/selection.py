"""The rows that determine which version of a bot plays: the selection log, uploads, trials and suspensions."""

from datetime import timedelta

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from maklum_arena.models.accounts import User
from maklum_arena.models.bots import Bot, Version
from maklum_arena.models.constants import SelectionAction, TrialStatus
from maklum_arena.models.ladders import Ladder
from maklum_arena.models.matches import Match
from maklum_engine.diagnosis import Diagnosis
from maklum_engine.rules import Ruleset

UNPACK_TIMEOUT = timedelta(minutes=5)
"""An upload that is unfinished after this long belongs to a process that has terminated."""


class SelectionEvent(models.Model):
    """One request in a bot's selection log. Rows are never updated or deleted."""

    bot = models.ForeignKey(Bot, models.PROTECT, related_name="selection_events")
    action = models.CharField(max_length=10, choices=[(action.value, action.value) for action in SelectionAction])
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="+")
    """Set for PLAY and HOLD."""
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    """None for house bots and for migrated requests."""
    at = models.DateTimeField()
    """The database's time, read under the bot's row lock."""

    class Meta:
        ordering = ["at", "pk"]

    def __str__(self) -> str:
        return f"{self.action} at {self.at}"


class Upload(models.Model):
    """Records an upload's time before it is unpacked. The row remains, for the quota, only if it caused a build."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    bot = models.ForeignKey(Bot, models.CASCADE, null=True, related_name="+")
    """None if the upload creates the bot."""
    received_at = models.DateTimeField()
    is_finished = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["user", "received_at"])]

    def __str__(self) -> str:
        return f"upload {self.pk}"


class Trial(models.Model):
    """A version's trial on one ruleset. A finished trial keeps its status; a retry is a new row."""

    version = models.ForeignKey(Version, models.PROTECT, related_name="trials", db_index=False)
    switches = models.PositiveSmallIntegerField()
    """`Ruleset.switches`, because one ruleset has many spellings."""
    status = models.CharField(
        max_length=10,
        choices=[
            (TrialStatus.PENDING.value, _("pending")),
            (TrialStatus.PASSED.value, _("passed")),
            (TrialStatus.FAILED.value, _("failed")),
        ],
        default=TrialStatus.PENDING.value,
    )
    failure = models.JSONField(null=True)
    match = models.ForeignKey(Match, models.SET_NULL, null=True, related_name="+")
    requested_at = models.DateTimeField()

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["version", "switches", "status"])]

    def __str__(self) -> str:
        return f"{self.ruleset}: {self.status}"

    @property
    def ruleset(self) -> Ruleset:
        return decode_ruleset(self.switches)

    @property
    def diagnosis(self) -> str | None:
        """The cause of the failure in the active language. Private to the owner and staff."""
        return Diagnosis.from_json(self.failure).render(gettext) if self.failure else None


class Suspension(models.Model):
    """Excludes a version that only forfeits from one ladder, until the version is chosen again."""

    version = models.ForeignKey(Version, models.PROTECT, related_name="suspensions", db_index=False)
    ladder = models.ForeignKey(Ladder, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "ladder"], name="unique_suspension_per_ladder")]

    def __str__(self) -> str:
        return f"version {self.version_id} on ladder {self.ladder_id}"


def decode_ruleset(switches: int) -> Ruleset:
    return Ruleset(*(bool(switches >> index & 1) for index in range(len(Ruleset._fields))))
