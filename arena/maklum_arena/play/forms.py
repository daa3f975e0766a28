"""Parses the query string that encodes a game."""

from django import forms

from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.protocol import SEAT_NAMES


class GameQueryForm(forms.Form):
    bot = forms.ChoiceField(required=False, choices=[(name, name) for name in HOUSE_BOTS])
    seat = forms.ChoiceField(required=False, choices=[(name, name) for name in SEAT_NAMES])
    rules = forms.CharField(required=False, max_length=150)
    start = forms.RegexField(r"^[0-9]{1,2}( [0-9]{1,2})*\Z", required=False)
    choices = forms.CharField(required=False)
    previous_rules = forms.CharField(required=False, max_length=150)
    """The ruleset under which `choices` were played, when the user continues a game."""
