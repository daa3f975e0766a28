"""Bearer token authentication. It sets `request.user`, so that API requests and pages share their permission checks."""

import hashlib
from collections.abc import Callable
from datetime import datetime, timedelta

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from ninja.errors import AuthenticationError
from ninja.security import HttpBearer

from maklum_arena.common.http import UserRequest
from maklum_arena.models import Token


def find_token(secret: str) -> Token | None:
    """The active user's token with this `secret`, or None. The token may have expired."""
    return Token.objects.select_related("user").filter(sha256=hash_secret(secret), user__is_active=True).first()


def require_scope(token: Token, scope: str) -> None:
    if scope not in token.scopes:
        message = _("This token lacks the scope %(scope)s. Make one that has it under Account, API tokens.")
        raise PermissionDenied(message % {"scope": scope})


def record_token_use(token: Token) -> None:
    now = timezone.now()
    # Throttled, so that most API reads cause no write.
    if token.used_at is None or now - token.used_at > timedelta(minutes=10):
        Token.objects.filter(pk=token.pk).update(used_at=now)


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class TokenRequest(UserRequest):
    auth: Token


class TokenExpiredError(AuthenticationError):
    def __init__(self, expires_at: datetime) -> None:
        super().__init__()
        self.detail = _("The token expired on %(date)s.") % {"date": expires_at.date().isoformat()}


class Bearer(HttpBearer):
    """Requires `scope`; by default `read` for GET and HEAD, and `write` for other methods."""

    def __init__(self, scope: Token.Scope | None = None) -> None:
        super().__init__()
        self.scope = scope

    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        stored_token = find_token(token.strip())
        if stored_token is None:
            return None
        if stored_token.expires_at and stored_token.is_expired:
            raise TokenExpiredError(stored_token.expires_at)
        method_scope = Token.Scope.READ if request.method in ("GET", "HEAD") else Token.Scope.WRITE
        require_scope(stored_token, self.scope or method_scope)
        record_token_use(stored_token)
        request.user = stored_token.user
        return stored_token


def _authenticate_anonymous(request: HttpRequest) -> bool:
    """A request without a token is anonymous, regardless of its cookies. An invalid token is rejected."""
    request.user = AnonymousUser()
    return "Authorization" not in request.headers


TOKEN = Bearer()
ACCOUNT_TOKEN = Bearer(Token.Scope.ACCOUNT)
OPTIONAL_TOKEN: list[Callable[[HttpRequest], object]] = [TOKEN, _authenticate_anonymous]
