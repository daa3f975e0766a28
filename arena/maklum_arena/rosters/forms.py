"""Forms for importing a class list, editing a member and claiming a row."""

import base64
from typing import Any

from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from maklum_arena.accounts.forms import NameForm, SetupForm
from maklum_arena.accounts.services.usernames import clean_username
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Membership
from maklum_arena.models.constants import MAX_NAME_LENGTH
from maklum_arena.rosters.class_lists.limits import MAX_FILE_KB


class ClassListForm(forms.Form):
    """Receives the file as an upload at first, and then as `content`, which each preview posts back."""

    file = forms.FileField(
        label=_("Class list"),
        required=False,
        help_text=format_lazy(_("CSV UTF-8 or XLSX, up to {size} KB."), size=MAX_FILE_KB),
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx", "required": True}),
    )
    content = forms.CharField(required=False, widget=forms.HiddenInput)
    sheet = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        try:
            file = values.get("file")
            values["content"] = file.read() if file else base64.urlsafe_b64decode(values.get("content", ""))
        except ValueError:
            values["content"] = b""
        if not (values["content"] or self.errors):
            self.add_error("file", _("Choose a file."))
        return values


class MemberForm(forms.Form):
    """The service validates the lengths and formats, for the API too."""

    student_id = forms.CharField(label=_("Student id"), required=False)
    name = forms.CharField(label=_("Full name"), required=False)
    email = forms.CharField(label=_("Email"), required=False, widget=forms.EmailInput)
    section = forms.CharField(label=_("Section"), required=False)
    role = forms.ChoiceField(label=_("Role"), choices=Membership.Role.choices, initial=Membership.Role.STUDENT)
    nickname = forms.CharField(label=_("Nickname"), required=False)
    username = forms.CharField(
        label=_("Username on this site"),
        required=False,
        help_text=_("Invites an existing account. Without it, give the member their personal link."),
    )


class NicknameForm(forms.Form):
    nickname = forms.CharField(
        label=_("Nickname"),
        max_length=MAX_NAME_LENGTH,
        help_text=_("The only name that your classmates see. You can change it later."),
    )


class UsernameForm(NameForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["name"].help_text = _("Others on this site can see it, so avoid your real name and student id.")

    def clean_name(self) -> str:
        try:
            return clean_username(self.cleaned_data["name"])
        except ServiceError as error:
            raise forms.ValidationError(str(error)) from None


class NewAccountForm(NicknameForm, UsernameForm, SetupForm):
    field_order = ["name", "password", "nickname"]


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("Personal code"),
        max_length=40,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "characters", "spellcheck": "false"}),
    )
