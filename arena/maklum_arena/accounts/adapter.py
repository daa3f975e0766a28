"""Adapts allauth to the site's sign-up modes, usernames and rate limits."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _

from maklum_arena.accounts.services.logins import LoginLimitError, authenticate_user
from maklum_arena.accounts.services.management import can_sign_up, consume_invitation
from maklum_arena.accounts.services.usernames import clean_username, save_with_username
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.rate_limits import consume_rate_limit, get_client_network
from maklum_arena.models import User


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        # The form posts to its own URL, so the invitation code stays in the query string.
        return can_sign_up(request.GET.get("invitation", ""))

    def clean_username(self, username: str, shallow: bool = False) -> str:
        try:
            return clean_username(username)
        except ServiceError as error:
            raise ValidationError(str(error)) from None

    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> User:
        """Called for valid forms only. Raises ServiceError if a concurrent request took the username."""
        if not consume_rate_limit("signup", get_client_network(request)):
            raise ImmediateHttpResponse(render(request, "429.html", status=429))
        # Hashing precedes the transaction, which blocks every other writer on SQLite.
        user.set_password(form.cleaned_data["password1"])
        with transaction.atomic():
            if not consume_invitation(request.GET.get("invitation", "")):
                raise ImmediateHttpResponse(render(request, "account/signup_closed.html"))
            save_with_username(user, form.cleaned_data["username"])
        return user

    def authenticate(self, request: HttpRequest, **credentials: str) -> User | None:
        try:
            return authenticate_user(request, credentials["username"], credentials["password"])
        except LoginLimitError:
            raise self.validation_error("too_many_login_attempts") from None

    def set_password(self, user: User, password: str) -> None:
        # Saving every column could undo a concurrent ban or rename.
        user.set_password(password)
        user.save(update_fields=["password"])

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kwargs: Any
    ) -> None:
        """Report a password change only: after a login or logout, the next page already displays the outcome."""
        if message_template == "account/messages/password_changed.txt":
            messages.success(request, _("Your new password is saved."))
