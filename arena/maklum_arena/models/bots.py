"""Bots and their immutable versions."""

from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from maklum_arena.models.accounts import User
from maklum_arena.models.constants import HOUSE, MAX_NAME_LENGTH
from maklum_arena.models.courses import Course, Team
from maklum_engine.diagnosis import Diagnosis
from maklum_sandbox.languages import LANGUAGES


class Bot(models.Model):
    owner = models.ForeignKey(User, models.PROTECT, related_name="bots", verbose_name=_("owner"))
    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH)
    course = models.ForeignKey(Course, models.PROTECT, null=True, blank=True, related_name="bots", editable=False)
    """If set, the bot is visible only in this course."""
    team = models.ForeignKey(Team, models.PROTECT, null=True, blank=True, related_name="bots", editable=False)
    """If set, the team's current members manage the bot, and `owner` is only the account that created it."""
    owner_alias = models.CharField(max_length=MAX_NAME_LENGTH, blank=True, db_default="", editable=False)
    """In a course, a copy of the team's name or the owner's nickname, which replaces the username everywhere."""
    is_hidden = models.BooleanField(default=False, db_default=False, editable=False)
    """Set for a bot of course staff until a version is chosen to play. Students see only its name, in their games."""
    playing = models.OneToOneField(
        "Version", models.PROTECT, null=True, blank=True, related_name="+", verbose_name=_("playing")
    )
    """The selection log's result for the ladders, cached. `get_playing_versions` filters it for each ladder."""
    removed_at = models.DateTimeField(_("removed by staff"), null=True, blank=True)
    """Cached from the selection log."""
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    deleted_at = models.DateTimeField(_("deleted"), null=True, blank=True)

    class Meta:
        verbose_name = _("bot")
        verbose_name_plural = _("bots")
        constraints = [
            models.UniqueConstraint(
                "owner", Lower("name"), condition=models.Q(deleted_at=None, course=None), name="unique_public_bot_name"
            ),
            models.UniqueConstraint(
                "owner",
                "course",
                Lower("name"),
                condition=models.Q(deleted_at=None, team=None),
                name="unique_course_bot_name",
            ),
            models.UniqueConstraint(
                "team", Lower("name"), condition=models.Q(deleted_at=None), name="unique_team_bot_name"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("bot", args=[self.pk])

    @property
    def owner_name(self) -> str:
        """The only name of the owner that may be shown beside the bot."""
        return self.owner_alias if self.course_id else self.owner.username


class Version(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending", _("pending")
        READY = "ready", _("ready")
        FAILED = "failed", _("failed")

    bot = models.ForeignKey(Bot, models.PROTECT, related_name="versions", verbose_name=_("bot"))
    number = models.PositiveIntegerField(_("number"))
    language = models.CharField(_("language"), max_length=20)
    """A key of LANGUAGES, or HOUSE."""
    sha256 = models.CharField(_("content hash"), max_length=64)
    upload = models.FileField(max_length=200, blank=True)
    filename = models.CharField(_("file name"), max_length=255, blank=True)
    size = models.PositiveIntegerField(_("size in bytes"), default=0)
    """The size of the stored upload."""
    manifest = models.JSONField(null=True, blank=True, editable=False)
    """`Manifest.to_json()`, from which it is built. None for a house bot, and if the upload is erased or lost."""
    held = models.BooleanField(_("held back"), default=False)
    """Excluded from ladders and other users' challenges until its owner selects it. Cached from the selection log."""
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.PENDING)
    failure = models.JSONField(null=True, blank=True)
    build_log = models.TextField(_("build log"), blank=True)
    trial = models.ForeignKey("Match", models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(_("uploaded"), default=timezone.now, editable=False)

    class Meta:
        verbose_name = _("version")
        verbose_name_plural = _("versions")
        constraints = [
            models.UniqueConstraint(fields=["bot", "number"], name="one_number_a_bot"),
            models.UniqueConstraint(fields=["bot", "sha256"], name="one_content_a_bot"),
        ]

    def __str__(self) -> str:
        return self.format_name()

    def get_absolute_url(self) -> str:
        return reverse("version", args=[self.pk])

    def format_name(self, bot_name: str = "") -> str:
        """Such as `tiger v2`. `bot_name` overrides the bot's current name."""
        bot_name = bot_name or self.bot.name
        return bot_name if self.is_house else f"{bot_name} v{self.number}"

    @property
    def is_house(self) -> bool:
        return self.language == HOUSE

    @property
    def language_title(self) -> str:
        return get_language_title(self.language)

    @property
    def diagnosis(self) -> str | None:
        """The cause of the failure in the active language. Private to the owner and staff."""
        return Diagnosis.from_json(self.failure).render(gettext) if self.failure else None


def get_language_title(language: str) -> str:
    if language == HOUSE:
        return gettext("House bot")
    # An operator may have removed the language of a stored version.
    return LANGUAGES[language].title if language in LANGUAGES else language
