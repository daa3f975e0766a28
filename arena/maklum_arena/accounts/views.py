"""Views for sign-up, site setup, and a user's own account and tokens."""

from typing import Any

from allauth.account import views as allauth_views
from allauth.socialaccount.models import SocialAccount
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, logout
from django.contrib.auth.decorators import login_not_required, login_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from maklum_arena.accounts.forms import NameForm, SetupForm, TokenForm
from maklum_arena.accounts.services import management
from maklum_arena.accounts.services.management import create_first_admin, is_setup_code, rename_account
from maklum_arena.accounts.services.tokens import format_secret, get_expiry_time, issue_token
from maklum_arena.common.authentication import find_token
from maklum_arena.common.http import UserRequest, render_form, report_errors_as_messages, report_form_errors
from maklum_arena.common.idempotency import claim_submission, derive_secret
from maklum_arena.common.rate_limits import consume_rate_limit


class LoginView(allauth_views.LoginView):  # type: ignore[misc]
    def get_context_data(self, **kwargs: Any) -> Any:
        return super().get_context_data(oidc_name=settings.OIDC_NAME, **kwargs)


class SignupView(allauth_views.SignupView):  # type: ignore[misc]
    def get_context_data(self, **kwargs: Any) -> Any:
        return super().get_context_data(oidc_name=settings.OIDC_NAME, **kwargs)

    def closed(self) -> HttpResponse:
        return render(self.request, "account/signup_closed.html", {"oidc_name": settings.OIDC_NAME})

    def form_valid(self, form: forms.Form) -> Any:
        with report_form_errors(form, "username"):
            return super().form_valid(form)
        return self.form_invalid(form)


@login_required
def change_password(request: HttpRequest) -> HttpResponse:
    if (
        request.user.is_authenticated and not request.user.has_usable_password()
    ):  # The account logs in through OpenID Connect.
        return redirect("account")
    # The form checks the current password, so a stolen session could use it for guessing.
    if request.method == "POST" and not consume_rate_limit("password_change", request.user.pk):
        return render(request, "429.html", status=429)
    response: HttpResponse = allauth_views.password_change(request)
    return response


@login_not_required
def set_up_site(request: HttpRequest, code: str) -> HttpResponse:
    if not is_setup_code(code):
        raise Http404
    form = SetupForm(request.POST or None)
    if form.is_valid():
        with report_form_errors(form, "name"):
            admin = create_first_admin(code, **form.cleaned_data)
            login(request, admin, backend="allauth.account.auth_backends.AuthenticationBackend")
            messages.success(request, _("You are the admin of this site."))
            return redirect("home")
    return render_form(request, "account/setup.html", form)


@login_required
def show_account(request: UserRequest) -> HttpResponse:
    form = NameForm(request.POST or None, initial={"name": request.user.username})
    if form.is_valid():
        with report_form_errors(form, "name"):
            rename_account(request.user, form.cleaned_data["name"])
            return redirect("account")
    has_oidc_login = bool(settings.OIDC_NAME) and SocialAccount.objects.filter(user=request.user).exists()
    return render_form(
        request, "account/account.html", form, oidc_name=settings.OIDC_NAME, has_oidc_login=has_oidc_login
    )


@login_required
@require_POST
def delete_account(request: UserRequest) -> HttpResponse:
    with report_errors_as_messages(request):
        management.delete_account(request.user)
        logout(request)
        return redirect("home")
    return redirect("account")


@login_required
@never_cache
def manage_tokens(request: UserRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        with report_form_errors(form, "name"):
            secret = _issue_token_once(request, **form.cleaned_data)
            form = TokenForm()
    site_url = request.build_absolute_uri("/").removesuffix("/")
    tokens = request.user.tokens.order_by("-pk")
    return render_form(request, "account/tokens.html", form, secret=secret, tokens=tokens, site_url=site_url)


@transaction.atomic
def _issue_token_once(request: UserRequest, name: str, scopes: list[str], expires_in_days: int) -> str | None:
    """The token's secret, also for a repeated submission, unless the token has been revoked since."""
    submission, is_new = claim_submission(request)
    entropy = derive_secret(request, submission)
    if is_new:
        issue_token(request.user, name, scopes, get_expiry_time(expires_in_days), entropy)
    secret = format_secret(entropy)
    return secret if find_token(secret) else None


@login_required
@require_POST
def revoke_token(request: UserRequest, pk: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=pk).delete()
    return redirect("tokens")
