"""The device cookie, which proves that a browser has logged in to an account with its current password.

Such a browser has its own limit on failed logins, so other clients' failures cannot block it.
"""

import re
import secrets
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Concatenate

from django.conf import settings
from django.contrib.auth import HASH_SESSION_KEY
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare, salted_hmac

from maklum_arena.models import User

_COOKIE_NAME = "devices"
_COOKIE_AGE = timedelta(days=400)  # The maximum that browsers accept.
_MAX_ENTRIES = 20  # A shared computer has one entry for each account.
_ENTRY_PATTERN = re.compile(r"[0-9a-f]{16}-[0-9a-f]{32}")


def get_device_id(request: HttpRequest, user: User) -> str | None:
    """The cookie's valid entry for `user`, if it has one."""
    for entry in _read_entries(request):
        if constant_time_compare(entry, _sign_nonce(entry.partition("-")[0], user)):
            return entry
    return None


def issue_device_cookie[**P](
    view: Callable[Concatenate[HttpRequest, P], HttpResponse],
) -> Callable[Concatenate[HttpRequest, P], HttpResponse]:
    """Set the cookie when `view` logs a user in or changes the password. An existing session is not sufficient."""

    @wraps(view)
    def handle_request(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        previous_hash = request.session.get(HASH_SESSION_KEY) if request.user.is_authenticated else None
        response = view(request, *args, **kwargs)
        if request.user.is_authenticated and request.session.get(HASH_SESSION_KEY) != previous_hash:
            entry = get_device_id(request, request.user) or _sign_nonce(secrets.token_hex(8), request.user)
            entries = [entry, *(other for other in _read_entries(request) if other != entry)]
            response.set_cookie(
                _COOKIE_NAME,
                ".".join(entries[:_MAX_ENTRIES]),
                max_age=_COOKIE_AGE,
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )
        return response

    return handle_request


def _read_entries(request: HttpRequest) -> list[str]:
    return _ENTRY_PATTERN.findall(request.COOKIES.get(_COOKIE_NAME, ""))[:_MAX_ENTRIES]


def _sign_nonce(nonce: str, user: User) -> str:
    # Signing the password hash invalidates the entries that were issued under a former password.
    signature = salted_hmac("device", f"{nonce} {user.pk} {user.password}", algorithm="sha256").hexdigest()
    return f"{nonce}-{signature[:32]}"
