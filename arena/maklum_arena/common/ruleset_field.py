"""The form field for a ruleset, and the summary of what each named ruleset rewards."""

from typing import Any

from django import forms
from django.utils.functional import lazy
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from maklum_arena.models.fields import validate_rules
from maklum_engine.rules import RULESETS, Ruleset


def get_ruleset_summaries() -> dict[str, str]:
    """A one-line summary of each named ruleset. The claims come from `python -m benchmarks.skill`."""
    return {
        "maklum": _("Rewards a basic search, but between strong bots it is close to a coin toss. Suits a class."),
        "masters": _("Rewards deeper search, but the race adds luck. Suits a long ladder."),
        "sungka": _("Rewards search about as much as maklum. Suits those who know the Philippine or Malay game."),
        "championship": _("Has no race and rewards search the most. Suits a prize contest between strong bots."),
    }


def _render_help_text() -> SafeString:
    lines = format_html_join("", "<code>{}</code>: {}<br>", get_ruleset_summaries().items())
    return format_html("{}{}", lines, _("To change a switch, add it to a name: sungka,race=0."))


class RulesetInput(forms.TextInput):
    """A text input that suggests the named rulesets."""

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        list_id = f"{name}-suggestions"
        return format_html(
            '{}<datalist id="{}">{}</datalist>',
            super().render(name, value, {**(attrs or {}), "list": list_id}, renderer),
            list_id,
            format_html_join("", '<option value="{}"></option>', ((ruleset_name,) for ruleset_name in RULESETS)),
        )


class RulesetField(forms.CharField):
    """Use it as `Meta.field_classes = {"rules": RulesetField}`. The cleaned value is the canonical spelling."""

    widget = RulesetInput
    default_validators = [validate_rules]

    def __init__(self, **options: Any) -> None:
        super().__init__(**{**options, "help_text": lazy(_render_help_text, SafeString)()})

    def clean(self, value: Any) -> str:
        text: str = super().clean(value)
        return text and str(Ruleset.parse(text))
