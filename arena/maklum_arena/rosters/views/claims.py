"""The pages on which a student claims a row, answers an invitation, or uses an instructor's password link."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required, login_required
from django.contrib.auth.forms import SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from maklum_arena.accounts.devices import issue_device_cookie
from maklum_arena.common.errors import build_error_response
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.http import UserRequest, render_form, report_form_errors
from maklum_arena.common.rate_limits import consume_rate_limit, get_client_network
from maklum_arena.rosters.forms import CodeForm, NewAccountForm, NicknameForm
from maklum_arena.rosters.selectors import get_pending_invitations
from maklum_arena.rosters.services import claims
from maklum_arena.rosters.services.passwords import find_link_account, set_student_password


@login_not_required
def enter_code(request: HttpRequest) -> HttpResponse:
    form = CodeForm(request.POST or None)
    if form.is_valid():
        with report_form_errors(form, "code"):
            return redirect(claims.get_claim_path(claims.get_claimable_row(form.cleaned_data["code"])))
    return render_form(request, "rosters/enter_code.html", form)


@login_not_required
@never_cache
@issue_device_cookie
def claim_row(request: HttpRequest, code: str) -> HttpResponse:
    try:
        member = claims.get_claimable_row(code)
    except ServiceError as error:
        return build_error_response(request, 404, str(error))
    form = (NicknameForm if request.user.is_authenticated else NewAccountForm)(request.POST or None)
    if form.is_valid():
        values = form.cleaned_data
        with report_form_errors(form):
            if request.user.is_authenticated:
                claims.claim_row(request.user, code, values["nickname"])
            elif consume_rate_limit("signup", get_client_network(request)):
                user = claims.claim_row_with_new_account(code, values["name"], values["password"], values["nickname"])
                login(request, user)
            else:
                return render(request, "429.html", status=429)
            return redirect(member.course)
    context = {"member": member, "code": member.claim_code, "oidc_name": settings.OIDC_NAME}
    return render_form(request, "rosters/claim.html", form, **context)


@login_required
def answer_invitation(request: UserRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(get_pending_invitations(request.user), pk=pk)
    form = NicknameForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with report_form_errors(form, "nickname"):
            claims.accept_invitation(request.user, pk, form.cleaned_data["nickname"])
            return redirect(member.course)
    return render_form(request, "rosters/invitation.html", form, member=member)


@login_required
@require_POST
def decline_invitation(request: UserRequest, pk: int) -> HttpResponse:
    claims.decline_invitation(request.user, pk)
    messages.success(request, _("You declined the invitation."))
    return redirect("home")


@login_not_required
@never_cache
@issue_device_cookie
def reset_student_password(request: HttpRequest, member_id: int, issuer_id: int, token: str) -> HttpResponse:
    template = "account/password_reset_from_key.html"
    if account := find_link_account(member_id, issuer_id, token):
        form = SetPasswordForm(account, request.POST or None)
        if not form.is_valid():
            return render_form(request, template, form)
        if set_student_password(form.save(commit=False), member_id, issuer_id, token):
            login(request, account)
            return redirect("account_reset_password_from_key_done")
    return render(request, template, {"token_fail": True})
