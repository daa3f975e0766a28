"""Courses, their members and their teams."""

import secrets
import zoneinfo

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from maklum_arena.models.accounts import User
from maklum_arena.models.constants import MAX_NAME_LENGTH
from maklum_arena.models.fields import validate_time_zone

MAX_COURSE_NAME_LENGTH = 80
CLAIM_CODE_LENGTH = 12
_CLAIM_CODE_ALPHABET = "23456789ABCDEFGHJKMNPQRSTVWXYZ"  # Typed from paper, so it has no confusable characters.


def generate_nickname() -> str:
    return f"player-{secrets.token_hex(4)}"


def generate_claim_code() -> str:
    return "".join(secrets.choice(_CLAIM_CODE_ALPHABET) for _index in range(CLAIM_CODE_LENGTH))


class Course(models.Model):
    slug = models.SlugField(unique=True, editable=False)
    name = models.CharField(_("name"), max_length=MAX_COURSE_NAME_LENGTH)
    time_zone = models.CharField(_("time zone"), max_length=64, default="UTC", validators=[validate_time_zone])
    max_team_size = models.PositiveSmallIntegerField(
        _("largest team that students may form"), default=1, validators=[MinValueValidator(1), MaxValueValidator(20)]
    )
    teams_close_at = models.DateTimeField(_("students may change teams until"), null=True, blank=True)
    free_late_days = models.PositiveSmallIntegerField(
        _("free late days for each student"), default=0, validators=[MaxValueValidator(365)]
    )
    previous_term = models.ForeignKey("self", models.PROTECT, null=True, editable=False, related_name="next_terms")
    """The course that this one was copied from."""
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    archived_at = models.DateTimeField(_("archived"), null=True, editable=False)
    """An archived course is read-only."""
    purged_at = models.DateTimeField(_("purged"), null=True, editable=False)

    class Meta:
        verbose_name = _("course")
        verbose_name_plural = _("courses")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("course", args=[self.slug])

    @property
    def zone_info(self) -> zoneinfo.ZoneInfo:
        return zoneinfo.ZoneInfo(self.time_zone)


class Team(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="teams")
    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH)

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    """A row of a course's roster. Everything but `nickname` and `team` is visible only to its user and course staff."""

    class Role(models.TextChoices):
        INSTRUCTOR = "instructor", _("instructor")
        ASSISTANT = "assistant", _("assistant")
        STUDENT = "student", _("student")

    course = models.ForeignKey(Course, models.CASCADE, related_name="memberships", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="memberships")
    """None until the row is claimed."""
    role = models.CharField(_("role"), max_length=10, choices=Role, default=Role.STUDENT)
    student_id = models.CharField(_("student id"), max_length=254, blank=True)
    name = models.CharField(_("name"), max_length=200, blank=True)
    email = models.EmailField(_("email"), blank=True)
    section = models.CharField(_("section"), max_length=100, blank=True)
    lms_fields = models.JSONField(default=dict, blank=True)
    """The identity columns of the imported file, by header, for exports to the same system."""
    nickname = models.CharField(_("nickname"), max_length=MAX_NAME_LENGTH, default=generate_nickname)
    team = models.ForeignKey(Team, models.PROTECT, null=True, blank=True, related_name="members")
    dropped_at = models.DateTimeField(null=True)
    """A dropped member has no access, and keeps all submissions in case of a return."""
    claim_code = models.CharField(max_length=CLAIM_CODE_LENGTH, unique=True, default=generate_claim_code)
    """The secret of the personal link. It is valid while `user` is None, and is replaced when `user` changes."""
    invited_user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="course_invitations")
    """The account that an instructor named. It has no access, and the course none to it, until it accepts."""
    is_invitation_declined = models.BooleanField(default=False, db_default=False)
    was_claimed_by_email = models.BooleanField(default=False, db_default=False)
    """A verified email claims a row only once, so that it cannot reverse an unlink."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "user"], name="unique_membership_per_user"),
            models.UniqueConstraint(
                fields=["course", "student_id"], condition=~models.Q(student_id=""), name="unique_student_id"
            ),
        ]

    def __str__(self) -> str:
        return self.nickname

    @property
    def is_course_staff(self) -> bool:
        return self.role != self.Role.STUDENT

    def set_user(self, user: User | None) -> None:
        """Link or unlink the row, without saving it. Its personal link and its invitation become invalid."""
        self.user, self.claim_code = user, generate_claim_code()
        self.invited_user, self.is_invitation_declined = None, False

    @property
    def label(self) -> str:
        """The member's name as course staff see it."""
        return self.name or self.student_id or self.email or self.nickname

    @property
    def identifier(self) -> str:
        """Identifies the member to course staff, also if the class list had no student ids."""
        return self.student_id or self.email or f"member-{self.pk}"
