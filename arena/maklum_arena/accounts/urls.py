"""URLs of the account pages."""

from allauth.account import views as allauth_views
from django.contrib.auth.decorators import login_not_required
from django.urls import path, re_path
from django.views.generic import TemplateView

from maklum_arena.accounts.devices import issue_device_cookie
from maklum_arena.accounts.views import (
    LoginView,
    SignupView,
    change_password,
    delete_account,
    manage_tokens,
    revoke_token,
    set_up_site,
    show_account,
)

# Only the parts of allauth that send no email.
urlpatterns = [
    path("accounts/signup/", issue_device_cookie(SignupView.as_view()), name="account_signup"),
    path("accounts/login/", issue_device_cookie(LoginView.as_view()), name="account_login"),
    path("accounts/logout/", allauth_views.logout, name="account_logout"),
    path("accounts/inactive/", allauth_views.account_inactive, name="account_inactive"),
    path("accounts/password/", issue_device_cookie(change_password), name="account_change_password"),
    path(
        "accounts/password/forgotten/",
        login_not_required(TemplateView.as_view(template_name="account/forgotten.html")),
        name="account_reset_password",
    ),
    path(
        "accounts/password/done/",
        allauth_views.password_reset_from_key_done,
        name="account_reset_password_from_key_done",
    ),
    re_path(
        r"^accounts/password/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        issue_device_cookie(allauth_views.password_reset_from_key),
        name="account_reset_password_from_key",
    ),
    path("setup/<str:code>/", issue_device_cookie(set_up_site), name="setup"),
    path("account/", show_account, name="account"),
    path("account/delete/", delete_account, name="account-delete"),
    path("account/tokens/", manage_tokens, name="tokens"),
    path("account/tokens/<int:pk>/revoke/", revoke_token, name="token-revoke"),
]
