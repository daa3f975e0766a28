"""The filter form of the rankings page."""

from django import forms
from django.utils.translation import gettext_lazy as _

from maklum_arena.models.bots import get_language_title
from maklum_arena.models.constants import HOUSE
from maklum_sandbox.languages import LANGUAGES


class StandingsFilterForm(forms.Form):
    search = forms.CharField(label=_("Bot or owner"), required=False, max_length=40, widget=forms.SearchInput)
    language = forms.ChoiceField(
        label=_("Language"),
        required=False,
        choices=lambda: [("", _("Any")), *((name, get_language_title(name)) for name in [*LANGUAGES, HOUSE])],
    )
