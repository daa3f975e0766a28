"""Creates, renames, bans and deletes accounts, and issues the setup and password links that replace email."""

import secrets

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.db import transaction
from django.db.models import F
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from maklum_arena.accounts.services.memberships import (
    lock_member_courses,
    require_other_instructors,
    unlink_memberships,
)
from maklum_arena.accounts.services.name_erasure import erase_names
from maklum_arena.accounts.services.usernames import clean_username, save_with_username
from maklum_arena.bots.services.entry_resolution import freeze_entry_names
from maklum_arena.bots.services.management import deactivate_bots, erase_account_bots, restore_playing_versions
from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.quotas import lock_user_row
from maklum_arena.ladders.services.matchmaking import invalidate_ladders
from maklum_arena.models import AuditEvent, Invitation, SiteSettings, User
from maklum_arena.models.accounts import generate_code
from maklum_arena.models.constants import DELETED_PREFIX, HOUSE
from maklum_arena.teams.services.ownership import transfer_team_bots


def create_account(name: str, password: str | None = None, *, admin: bool = False) -> User:
    user = User(is_staff=admin, is_superuser=admin)
    user.set_password(password)
    save_with_username(user, clean_username(name))
    return user


def issue_password_path(user: User, actor: User | None = None) -> str:
    """The URL path at which `user` can set a new password. It is valid once, for three days."""
    record_audit_event(AuditEvent.Action.PASSWORD_LINK, actor, user)
    url_arguments = {"uidb36": user_pk_to_url_str(user), "key": default_token_generator.make_token(user)}
    return reverse("account_reset_password_from_key", kwargs=url_arguments)


def get_setup_path() -> str | None:
    """The URL path that creates the first admin, or None if an admin exists."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return reverse("setup", args=[SiteSettings.load().setup_code])


def is_setup_code(code: str) -> bool:
    return get_setup_path() is not None and secrets.compare_digest(
        code.encode(), SiteSettings.load().setup_code.encode()
    )


@transaction.atomic
def create_first_admin(code: str, name: str, password: str) -> User:
    if not SiteSettings.objects.filter(setup_code=code).update(setup_code=generate_code()):
        raise ServiceError(_("This link has been used."))
    return create_account(name, password, admin=True)


def can_sign_up(invitation_code: str) -> bool:
    signup_mode = SiteSettings.load().signup
    if signup_mode == SiteSettings.Signup.INVITE:
        return Invitation.objects.filter(code=invitation_code, uses_left__gt=0).exists()
    return signup_mode == SiteSettings.Signup.OPEN


def consume_invitation(code: str) -> bool:
    """If the site requires an invitation, decrement the uses of `code`. Return False if it has none left."""
    if SiteSettings.load().signup != SiteSettings.Signup.INVITE:
        return True
    return bool(Invitation.objects.filter(code=code, uses_left__gt=0).update(uses_left=F("uses_left") - 1))


@transaction.atomic
def rename_account(user: User, name: str) -> None:
    old_name = user.username
    if name.strip() != old_name:
        freeze_entry_names(list(user.bots.values_list("pk", flat=True)))
        save_with_username(user, clean_username(name, user))
        record_audit_event(AuditEvent.Action.EDIT, user, user, {"username": (old_name, user.username)})


@transaction.atomic
def delete_account(user: User, actor: User | None = None) -> None:
    """Erase `user`'s personal data. The games remain, with anonymized bots. `actor` defaults to `user`."""
    require_removable(user)
    lock_user_row(user)
    courses = lock_member_courses(user)
    if actor is None:
        require_other_instructors(user, courses)
    transfer_team_bots(user)
    erase_account_bots(user)
    unlink_memberships(user)
    for rows in (user.tokens, user.runs, user.drafts, user.bot_visits):
        rows.all().delete()
    user.username, user.deleted_at = f"{DELETED_PREFIX}{user.pk}", timezone.now()
    user.is_active = user.is_staff = user.is_superuser = user.can_create_courses = False
    user.set_unusable_password()
    user.save()
    record_audit_event(AuditEvent.Action.DELETE, actor or user, user, {"deleted_at": (None, user.deleted_at)})
    erase_names(user)


@transaction.atomic
def ban_user(user: User, actor: User | None = None) -> None:
    """Deactivate `user`, and exclude the matches of their bots from all ratings."""
    require_removable(user)
    now = timezone.now()
    if User.objects.filter(pk=user.pk, banned_at=None).update(is_active=False, banned_at=now):
        transfer_team_bots(user)
        deactivate_bots(list(user.bots.all()), "A bot's owner was banned.")
        record_audit_event(AuditEvent.Action.BAN, actor, user, {"banned_at": (None, now)})


@transaction.atomic
def lift_ban(user: User, actor: User | None = None) -> None:
    stored_user = User.objects.select_for_update(no_key=True).get(pk=user.pk)
    if stored_user.banned_at:
        User.objects.filter(pk=user.pk).update(is_active=stored_user.deleted_at is None, banned_at=None)
        restore_playing_versions(user)
        invalidate_ladders()
        record_audit_event(AuditEvent.Action.UNBAN, actor, user, {"banned_at": (stored_user.banned_at, None)})


def require_removable(user: User) -> None:
    """Call this in the transaction that bans, deletes or demotes `user`. The site must retain an active admin."""
    admins = User.objects.filter(is_superuser=True, is_staff=True, is_active=True)
    # The row locks stop two admins from removing each other at the same time.
    admin_ids = list(admins.order_by("pk").select_for_update(no_key=True).values_list("pk", flat=True))
    if user.username == HOUSE or admin_ids == [user.pk]:
        raise ServiceError(_("The site needs this account: it owns the house bots, or is the only admin."))
