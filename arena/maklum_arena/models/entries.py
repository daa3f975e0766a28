"""Tournament entries."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from maklum_arena.models.bots import Version
from maklum_arena.models.constants import MAX_NAME_LENGTH
from maklum_arena.models.courses import Membership
from maklum_arena.models.tournaments import Tournament
from maklum_engine.tournament import commitment
from maklum_engine.tournament.state import Entrant


class ActiveEntryManager(models.Manager["Entry"]):
    def get_queryset(self) -> models.QuerySet[Entry]:
        return super().get_queryset().filter(removed_at=None)


class Entry(models.Model):
    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="entries", db_index=False)
    version = models.ForeignKey(Version, models.PROTECT, related_name="entries")
    follows_uploads = models.BooleanField(default=False)
    """If true, `version` is resolved from the bot's selection log until the entry is frozen."""
    entered_at = models.DateTimeField(default=timezone.now)
    removed_at = models.DateTimeField(null=True)
    """Set by a removal before the start. While the row exists, its owner cannot create another entry."""

    # The state at the deadline. Before it, these fields have their default values.
    bot_name = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    owner_name = models.CharField(max_length=150, blank=True)
    members = models.ManyToManyField(Membership, related_name="entries", editable=False)
    """In a course, the members for whom the entry counts: the bot's team, or else its owner."""
    frozen_at = models.DateTimeField(null=True)
    """When `version` became final: at the deadline, or when the last relevant trial finished."""
    sha256 = models.CharField(max_length=64, blank=True)
    is_eligible = models.BooleanField(default=True)
    """False if the entry was frozen without a version that passed its trial."""

    number = models.PositiveSmallIntegerField(null=True)
    """Assigned at the start. Tables and standings refer to an entry by this number."""
    first_round = models.PositiveSmallIntegerField(default=1)
    disqualified_in = models.PositiveSmallIntegerField(null=True)

    objects = ActiveEntryManager()
    all_objects = models.Manager["Entry"]()
    """Includes removed entries."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tournament", "version"], name="one_entry_a_version"),
            models.UniqueConstraint(fields=["tournament", "number"], name="one_entry_a_number"),
        ]

    def __str__(self) -> str:
        return str(self.version)

    def get_absolute_url(self) -> str:
        return reverse("tournament-receipt", args=[self.tournament.slug, self.pk])

    @property
    def content_hash(self) -> str:
        return self.sha256 or self.version.sha256

    @property
    def published_hash(self) -> str:
        return self.tournament.get_published_hash(self.version_id, self.content_hash)

    @property
    def receipt(self) -> str:
        return commitment.derive_receipt_code(self.tournament.seed, self.version_id, self.published_hash)

    @property
    def entrant(self) -> Entrant:
        return Entrant(self.number or 0, self.first_round, self.disqualified_in)

    @property
    def can_play(self) -> bool:
        """A deleted bot plays for as long as its source is retained."""
        bot = self.version.bot
        is_erased = bot.deleted_at and not self.version.upload
        return self.is_eligible and not (is_erased or bot.owner.banned_at)
