"""API tokens: named, stored hashed, revocable, and limited in scope and lifetime."""

import secrets
from collections.abc import Collection
from datetime import datetime, timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from maklum_arena.common.authentication import hash_secret, require_scope
from maklum_arena.common.exceptions import QuotaExceededError
from maklum_arena.common.quotas import lock_user_row
from maklum_arena.common.validators import clean_name
from maklum_arena.models import Token, User

MAX_TOKENS = 20
DEFAULT_SCOPES = (Token.Scope.READ, Token.Scope.WRITE)
DEFAULT_LIFETIME_DAYS = 90
MAX_LIFETIME_DAYS = 365


@transaction.atomic
def issue_token(
    user: User,
    name: str,
    scopes: Collection[str] | None = None,
    expires_at: datetime | None = None,
    entropy: str | None = None,
) -> tuple[Token, str]:
    """Return the token and its secret, which is not stored. By default it has every scope and never expires."""
    lock_user_row(user)
    if user.tokens.count() >= MAX_TOKENS:
        message = _("You can have %(max_count)d tokens. Revoke one first.")
        raise QuotaExceededError(message % {"max_count": MAX_TOKENS})
    secret = format_secret(entropy or secrets.token_hex(24))
    token = user.tokens.create(
        name=clean_name(name),
        sha256=hash_secret(secret),
        scope_limit=None if scopes is None else [scope for scope in Token.Scope.values if scope in scopes],
        expires_at=expires_at,
    )
    return token, secret


@transaction.atomic
def issue_child_token(parent: Token, name: str, scopes: Collection[str], lifetime_days: int) -> tuple[Token, str]:
    """A token with no scope that `parent` lacks, which expires no later than `parent`."""
    lock_user_row(parent.user)
    # Otherwise a request in progress could create a token that survives a password change.
    if not Token.objects.filter(pk=parent.pk).exists():
        raise PermissionDenied(_("This token has been revoked."))
    for scope in scopes:
        require_scope(parent, scope)
    expires_at = get_expiry_time(lifetime_days)
    return issue_token(parent.user, name, scopes, min(expires_at, parent.expires_at or expires_at))


def get_expiry_time(lifetime_days: int) -> datetime:
    return timezone.now() + timedelta(days=lifetime_days)


def format_secret(entropy: str) -> str:
    """`entropy` is at least 48 unpredictable hex digits."""
    return f"maklum_{entropy[:48]}"
