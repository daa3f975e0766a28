"""The audit log: one row for each staff action and each automatic tournament transition."""

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils.translation import gettext_lazy as _

from maklum_arena.models.accounts import User
from maklum_arena.models.bots import Version
from maklum_arena.models.courses import Course
from maklum_arena.models.tournaments import Tournament

MAX_REASON_LENGTH = 300


class AuditEvent(models.Model):
    class Action(models.TextChoices):
        CREATE = "create", _("Created")
        EDIT = "edit", _("Edited")
        DELETE = "delete", _("Deleted")

        # Tournaments
        ADD = "add", _("Entry added")
        ADMIT = "admit", _("Late entry admitted")
        REMOVE = "remove", _("Entry removed")
        WITHDRAW = "withdraw", _("Entry withdrawn")
        REINSTATE = "reinstate", _("Reinstated")
        EXTEND = "extend", _("Times changed")
        START = "start", _("Started")
        NO_START = "no-start", _("Not started: too few entrants")
        PAUSE = "pause", _("Paused")
        RESUME = "resume", _("Resumed")
        CANCEL = "cancel", _("Cancelled")
        DISQUALIFY = "disqualify", _("Disqualified")
        UNPLAYABLE = "unplayable", _("Taken out: it cannot play")
        REPLAY = "replay", _("Played again")
        HIDE = "hide", _("Results hidden")
        REVEAL = "reveal", _("Results revealed")
        PRESENT = "present", _("Deciding game shown")

        # Accounts, bots and matches
        BAN = "ban", _("Banned")
        UNBAN = "unban", _("Ban lifted")
        PASSWORD_LINK = "password-link", _("Password link issued")
        CHOOSE = "choose", _("Version chosen")
        RETIRE = "retire", _("Taken off the ladders")
        RETRY = "retry", _("Trial repeated")
        VOID = "void", _("Match voided")

        # Courses
        ARCHIVE = "archive", _("Archived")
        PURGE = "purge", _("Personal data purged")
        IMPORT = "import", _("Roster imported")
        DROP = "drop", _("Dropped")
        CLAIM = "claim", _("Account linked")
        REGRADE = "regrade", _("Regraded")
        OVERRIDE = "override", _("Grade overridden")
        RELEASE = "release", _("Grades released")

    action = models.CharField(_("action"), max_length=20, choices=Action)
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("actor"))
    """None for an automatic action."""
    target = models.CharField(_("target"), max_length=50)
    """The model name and primary key, such as `ladder:3`. It contains no name that deletion would have to erase."""
    affected_user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("owner"))
    """The target's owner, who may read `reason`."""
    changes = models.JSONField(_("changes"), default=dict, encoder=DjangoJSONEncoder)
    """Maps each field name to `{"old": value, "new": value}`."""
    reason = models.CharField(_("reason"), max_length=MAX_REASON_LENGTH, blank=True)
    """Private: for staff and `affected_user`."""
    at = models.DateTimeField(_("time"), auto_now_add=True)
    course = models.ForeignKey(Course, models.PROTECT, null=True, related_name="audit_events")
    """Set for the events that this course's instructors may read."""

    # Set for the events in a tournament's public audit trail.
    tournament = models.ForeignKey(Tournament, models.CASCADE, null=True, related_name="audit")
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="+")
    round = models.PositiveSmallIntegerField(null=True)
    table = models.PositiveSmallIntegerField(null=True)
    visible_from_round = models.PositiveSmallIntegerField(default=0)
    """The event could disclose hidden results until this round is revealed."""

    class Meta:
        verbose_name = _("audit event")
        verbose_name_plural = _("audit log")

    def __str__(self) -> str:
        return self.get_action_display()
