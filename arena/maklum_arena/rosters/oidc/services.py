"""Accounts that log in through the site's OpenID Connect provider.

A SocialAccount has the issuer as its `provider`, the subject as its `uid`, and no claim but the verified email.
"""

from dataclasses import dataclass

from allauth.socialaccount.models import SocialAccount
from django.db import transaction
from django.utils.translation import gettext as _

from maklum_arena.accounts.services.management import can_sign_up, consume_invitation
from maklum_arena.accounts.services.usernames import clean_username, save_with_username
from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.quotas import lock_user_row
from maklum_arena.models import AuditEvent, Course, Membership, User
from maklum_arena.rosters.selectors import get_rows_claimable_by_email
from maklum_arena.rosters.services.claims import claim_row, find_claimable_row
from maklum_arena.rosters.services.linking import claim_rows_by_email


@dataclass(frozen=True)
class Identity:
    issuer: str
    subject: str
    email: str
    """In lower case. Empty unless the provider has verified it."""


def can_create_account(identity: Identity, claim_code: str, invitation_code: str) -> bool:
    return bool(
        can_sign_up(invitation_code) or find_claimable_row(claim_code) or get_rows_claimable_by_email(identity.email)
    )


@transaction.atomic
def create_account(
    identity: Identity, username: str, claim_code: str, invitation_code: str
) -> tuple[User, list[Membership]]:
    """Return the account and the rows that it claimed. A roster row replaces an open sign-up or an invitation."""
    user = User()
    user.set_unusable_password()
    save_with_username(user, clean_username(username))
    rows = [claim_row(user, claim_code)] if find_claimable_row(claim_code) else []
    rows += _add_identity(user, identity)
    if not rows and not (can_sign_up(invitation_code) and consume_invitation(invitation_code)):
        raise ServiceError(_("Sign-up is closed, and you are not on a course's roster."))
    return user, rows


@transaction.atomic
def connect_identity(user: User, identity: Identity) -> list[Membership]:
    """Let `identity` log in to the existing account `user`, whose owner has just proved both."""
    lock_user_row(user)
    record_audit_event(AuditEvent.Action.EDIT, user, user, {"oidc_login": (False, True)})
    return _add_identity(user, identity)


@transaction.atomic
def disconnect_identities(user: User) -> None:
    if not user.has_usable_password():
        raise ServiceError(_("This account has no password, so it needs this login."))
    if SocialAccount.objects.filter(user=user).delete()[0]:
        record_audit_event(AuditEvent.Action.EDIT, user, user, {"oidc_login": (True, False)})


@transaction.atomic
def apply_verified_email(identity: Identity) -> list[Membership]:
    """Claim the rows that have the email of `identity`, whose SocialAccount is saved, and return them."""
    if not identity.email:
        return []
    # The provider may have reassigned the address, and its former holder must not claim rows with it.
    holders = SocialAccount.objects.filter(extra_data__email=identity.email)
    holders.exclude(provider=identity.issuer, uid=identity.subject).update(extra_data={"email": ""})
    courses = Course.objects.filter(pk__in=get_rows_claimable_by_email(identity.email).values("course"))
    locked_courses = courses.order_by("pk").select_for_update(no_key=True)
    return [row for course in locked_courses for row in claim_rows_by_email(course, identity.email)]


def _add_identity(user: User, identity: Identity) -> list[Membership]:
    account, _is_new = SocialAccount.objects.get_or_create(
        provider=identity.issuer, uid=identity.subject, defaults={"user": user, "extra_data": {"email": identity.email}}
    )
    if account.user_id != user.pk:
        raise ServiceError(_("This login belongs to another account on this site."))
    return apply_verified_email(identity)
