"""Pages of the OpenID Connect login. Each returns 404 unless a provider is configured."""

import time
from dataclasses import asdict
from typing import Any

from allauth.account.utils import get_next_redirect_url
from allauth.socialaccount.adapter import get_adapter
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required, login_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from maklum_arena.common.http import UserRequest, render_form, report_errors_as_messages, report_form_errors
from maklum_arena.common.rate_limits import consume_rate_limit, get_client_network
from maklum_arena.models import Membership
from maklum_arena.rosters.forms import UsernameForm
from maklum_arena.rosters.oidc.services import (
    Identity,
    can_create_account,
    connect_identity,
    create_account,
    disconnect_identities,
)

PROVIDER_ID = "oidc"

_SIGNUP_SESSION_KEY = "oidc_signup"
_SIGNUP_TIMEOUT_SECONDS = 15 * 60


@login_not_required
@never_cache
def start_login(request: HttpRequest) -> HttpResponse:
    """A link and not a form, because the CSP's `form-action` also blocks a form's redirect to another origin."""
    _require_provider()
    next_url = get_next_redirect_url(request)
    if request.user.is_authenticated:
        return redirect(next_url or "home")
    if not consume_rate_limit("login", get_client_network(request)):
        return render(request, "429.html", status=429)
    codes = {"claim_code": request.GET.get("code", "")[:40], "invitation_code": request.GET.get("invitation", "")[:40]}
    return _redirect_to_provider(request, "login", next_url, codes)


@login_required
@require_POST
def start_connection(request: UserRequest) -> HttpResponse:
    """This needs a form, for its CSRF token, so a page performs the redirect that `form-action` would block."""
    _require_provider()
    response = _redirect_to_provider(request, "connect", None, {"user_id": request.user.pk})
    if isinstance(response, HttpResponseRedirect):
        return render(request, "rosters/oidc_redirect.html", {"url": response.url, "oidc_name": settings.OIDC_NAME})
    return response


@login_required
@require_POST
def disconnect(request: UserRequest) -> HttpResponse:
    with report_errors_as_messages(request):
        disconnect_identities(request.user)
    return redirect("account")


@login_not_required
@never_cache
def handle_callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    _require_provider()
    # Imported on use, so that a site without a provider does not load its HTTP client.
    view = import_string("allauth.socialaccount.providers.openid_connect.views.callback")
    response: HttpResponse = view(request, provider_id)
    return response


def begin_signup(
    request: HttpRequest, identity: Identity, next_url: str, claim_code: str, invitation_code: str
) -> HttpResponse:
    if not can_create_account(identity, claim_code, invitation_code):
        return render(request, "rosters/oidc_closed.html", {"email": identity.email})
    request.session.cycle_key()  # The session now authorizes an account, so its former key must not.
    request.session[_SIGNUP_SESSION_KEY] = {
        "identity": asdict(identity),
        "codes": {"claim_code": claim_code, "invitation_code": invitation_code},
        "next_url": next_url,
        "expires_at": time.time() + _SIGNUP_TIMEOUT_SECONDS,
    }
    return redirect("oidc-signup")


@login_not_required
@never_cache
def choose_username(request: HttpRequest) -> HttpResponse:
    _require_provider()
    signup = request.session.get(_SIGNUP_SESSION_KEY)
    if request.user.is_authenticated or signup is None or signup["expires_at"] < time.time():
        return redirect("account_login")
    form = UsernameForm(request.POST or None)
    if form.is_valid():
        if not consume_rate_limit("signup", get_client_network(request)):
            return render(request, "429.html", status=429)
        with report_form_errors(form):
            user, rows = create_account(Identity(**signup["identity"]), form.cleaned_data["name"], **signup["codes"])
            del request.session[_SIGNUP_SESSION_KEY]
            login(request, user)
            return redirect(announce_claimed_rows(request, rows) if rows else signup["next_url"] or "write")
    return render_form(request, "rosters/oidc_signup.html", form)


def complete_connection(request: HttpRequest, identity: Identity, user_id: int) -> HttpResponse:
    if request.user.is_authenticated and request.user.pk == user_id:
        with report_errors_as_messages(request):
            if rows := connect_identity(request.user, identity):
                return redirect(announce_claimed_rows(request, rows))
    return redirect("account")


def announce_claimed_rows(request: HttpRequest, rows: list[Membership]) -> str:
    """Return the URL at which the user chooses a nickname for the first of `rows`."""
    for row in rows:
        messages.success(request, _("You have joined %(course)s. Choose your nickname.") % {"course": row.course})
    return reverse("course-own-member", args=[rows[0].course.slug])


def _require_provider() -> None:
    if not settings.OIDC_NAME:
        raise Http404


def _redirect_to_provider(
    request: HttpRequest, process: str, next_url: str | None, data: dict[str, Any]
) -> HttpResponse:
    response: HttpResponse = get_adapter().get_provider(request, PROVIDER_ID).redirect(request, process, next_url, data)
    return response
