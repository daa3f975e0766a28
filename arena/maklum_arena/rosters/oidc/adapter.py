"""Adapts allauth's OpenID Connect provider, which runs the protocol, to the site's accounts and rosters."""

import logging
from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils.translation import gettext as _

from maklum_arena.common.errors import build_error_response
from maklum_arena.models import User
from maklum_arena.rosters.oidc.services import Identity, apply_verified_email
from maklum_arena.rosters.oidc.views import announce_claimed_rows, begin_signup, complete_connection

logger = logging.getLogger(__name__)


class OidcAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> User:
        """Runs before allauth looks the account up. Copies no claim to the user, whose username is public."""
        account = sociallogin.account
        id_token = account.extra_data.get("id_token", {})
        if id_token.get("sub") != account.uid:
            raise PermissionDenied("The ID token is missing, or its subject is not that of the user info.")
        emails = [address.email.lower() for address in sociallogin.email_addresses if address.verified]
        account.provider, account.extra_data = id_token["iss"], {"email": emails[0] if emails else ""}
        user: User = sociallogin.user
        return user

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Leaves only the login of an existing account to allauth."""
        account, state = sociallogin.account, sociallogin.state
        identity = Identity(account.provider, account.uid, account.extra_data["email"])
        if state["process"] == "connect":
            raise ImmediateHttpResponse(complete_connection(request, identity, state["data"]["user_id"]))
        if not sociallogin.is_existing:
            raise ImmediateHttpResponse(begin_signup(request, identity, state.get("next", ""), **state["data"]))
        if rows := apply_verified_email(identity):
            state["next"] = announce_claimed_rows(request, rows)

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: object,
        error: str | None = None,
        exception: Exception | None = None,
        extra_context: object = None,
    ) -> None:
        if exception:
            logger.warning("An OpenID Connect login failed: %r", exception)
        message = _("The login was cancelled, has expired, or the provider is unavailable. Try again.")
        raise ImmediateHttpResponse(build_error_response(request, 401, message))
