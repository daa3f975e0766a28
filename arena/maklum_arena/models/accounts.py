"""Users, their tokens and invitations, and the site's settings."""

import secrets
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import AbstractUser
from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from maklum_arena.models.courses import Membership


def generate_code() -> str:
    return secrets.token_hex(12)


class User(AbstractUser):
    """Deletion anonymizes the row but retains it, because other users' results depend on its bots."""

    username = models.CharField(_("username"), max_length=150, unique=True)
    banned_at = models.DateTimeField(_("banned"), null=True, blank=True, db_index=True)
    deleted_at = models.DateTimeField(_("deleted"), null=True, blank=True)
    can_create_courses = models.BooleanField(_("may create courses"), default=False, db_default=False)

    _password: str | None

    def save(self, *args: Any, **kwargs: Any) -> None:
        """A password change by any route revokes every token. Setting the first password is not a change."""
        with transaction.atomic():
            # Django sets `_password` in `set_password`, but not when it only upgrades the hash.
            is_password_change = bool(self.pk and self._password is not None) and (
                User.objects.filter(pk=self.pk).exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()
            )
            super().save(*args, **kwargs)
            if is_password_change:
                self.tokens.all().delete()

    def get_absolute_url(self) -> str:
        return reverse("owner", args=[self.username])

    @cached_property
    def memberships_by_course(self) -> dict[int, Membership]:
        """The memberships that are not dropped, by course id. Cached for one request."""
        return {membership.course_id: membership for membership in self.memberships.filter(dropped_at=None)}

    def clear_membership_cache(self) -> None:
        vars(self).pop("memberships_by_course", None)

    @classmethod
    def normalize_username[T](cls, username: T) -> T:
        # Django's NFKC would split the Thai vowel ำ in two, and the name as typed could then never log in.
        return username


class UsernameReservation(models.Model):
    """One comparison key of an account's current or former username. Deleting the account removes it."""

    user = models.ForeignKey(User, models.CASCADE, related_name="username_reservations")
    key = models.TextField(db_index=True)
    is_duplicate = models.BooleanField(default=False)
    """An older account already had this key when reservations were introduced."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["key"], condition=models.Q(is_duplicate=False), name="unique_username_key")
        ]

    def __str__(self) -> str:
        return self.key


class Token(models.Model):
    """An API token. Only its hash is stored."""

    class Scope(models.TextChoices):
        READ = "read", _("Read your private data")
        WRITE = "write", _("Upload, challenge and make other changes")
        ACCOUNT = "account", _("Manage tokens, and rename or delete the account")

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=40)
    sha256 = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    scope_limit = models.JSONField(null=True)
    """A list of Scope values, or None for all scopes."""

    def __str__(self) -> str:
        return self.name

    @property
    def scopes(self) -> list[str]:
        return list(self.Scope.values if self.scope_limit is None else self.scope_limit)

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class Invitation(models.Model):
    note = models.CharField(_("note"), max_length=100, help_text=_("Who it is for."))
    uses_left = models.PositiveIntegerField(_("uses left"), default=1)
    code = models.CharField(max_length=24, unique=True, default=generate_code, editable=False)

    class Meta:
        verbose_name = _("invitation")
        verbose_name_plural = _("invitations")

    def __str__(self) -> str:
        return self.note


class SiteSettings(models.Model):
    """A singleton: `load` returns the only row."""

    class Signup(models.TextChoices):
        OPEN = "open", _("Anyone can sign up")
        INVITE = "invite", _("By invitation")
        CLOSED = "closed", _("Closed")

    signup = models.CharField(_("sign-up"), max_length=10, choices=Signup, default=Signup.OPEN)
    login_required = models.BooleanField(
        _("require a login for every page"),
        default=False,
        db_default=False,
        help_text=_("Also for the API. Close sign-up too, or anyone can create a login."),
    )
    uploads_per_hour = models.PositiveIntegerField(_("uploads an hour, for each user"), default=60)
    challenges_per_hour = models.PositiveIntegerField(_("challenges an hour, for each user"), default=30)
    bots_per_user = models.PositiveIntegerField(_("bots for each user"), default=50)
    storage_mb_per_user = models.PositiveIntegerField(_("megabytes of storage for each user"), default=500)
    log_days = models.PositiveSmallIntegerField(_("log retention in days"), default=30)
    label = models.CharField(max_length=24, default=generate_code, editable=False)
    """Identifies this site's containers on a Docker engine that other sites may share."""
    setup_code = models.CharField(max_length=24, default=generate_code, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = _("site settings")

    def __str__(self) -> str:
        return str(self._meta.verbose_name)

    @classmethod
    def load(cls) -> SiteSettings:
        return cls.objects.get_or_create(pk=1)[0]
