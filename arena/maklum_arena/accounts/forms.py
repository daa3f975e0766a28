"""Forms for the account, the first admin and API tokens."""

from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from maklum_arena.accounts.services.tokens import DEFAULT_LIFETIME_DAYS, DEFAULT_SCOPES, MAX_LIFETIME_DAYS
from maklum_arena.models import Token
from maklum_arena.models.constants import MAX_NAME_LENGTH, MAX_USERNAME_LENGTH


class NameForm(forms.Form):
    name = forms.CharField(label=_("Username"), max_length=MAX_USERNAME_LENGTH)


class SetupForm(NameForm):
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What is it for?"), max_length=MAX_NAME_LENGTH)
    scopes = forms.MultipleChoiceField(
        label=_("What may it do?"),
        choices=[(scope, format_lazy("{} ({})", label, scope)) for scope, label in Token.Scope.choices],
        initial=DEFAULT_SCOPES,
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    expires_in_days = forms.IntegerField(
        label=_("Days until it expires"),
        min_value=1,
        max_value=MAX_LIFETIME_DAYS,
        initial=DEFAULT_LIFETIME_DAYS,
        required=False,
    )

    def clean(self) -> dict[str, Any]:
        """A request with only a name gets the defaults. A browser always sends `expires_in_days`."""
        values = self.cleaned_data
        if "expires_in_days" not in self.data:
            values["scopes"] = values.get("scopes") or DEFAULT_SCOPES
        elif values.get("scopes") == []:
            self.add_error("scopes", _("Choose at least one."))
        values["expires_in_days"] = values.get("expires_in_days") or DEFAULT_LIFETIME_DAYS
        return values
