"""Configures the Django admin site. Its actions call the same services as the pages."""

import allauth.account.admin
import allauth.socialaccount.admin  # noqa: F401
import django.contrib.auth.admin  # noqa: F401 (these register models that are unregistered below)
from allauth.account.decorators import secure_admin_login
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django.contrib import admin
from django.contrib.auth.models import Group
from django.views.generic import RedirectView

# Django discovers only this module, and each feature's admin module registers its models on import.
import maklum_arena.accounts.admin
import maklum_arena.bots.admin
import maklum_arena.common.admin
import maklum_arena.ladders.admin
import maklum_arena.matches.admin
import maklum_arena.tournaments.admin  # noqa: F401

# The site's own forms are rate-limited; the admin's are not.
admin.site.login = secure_admin_login(RedirectView.as_view(pattern_name="admin:index"))  # type: ignore[method-assign]
admin.site.password_change = RedirectView.as_view(pattern_name="account_change_password")  # type: ignore[assignment]
admin.site.unregister([EmailAddress, Group, SocialAccount, SocialApp, SocialToken])
