"""The form that starts a draft."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from maklum_arena.assignments.services.submissions import get_default_bot_name
from maklum_arena.editor.schemas import DraftIn
from maklum_arena.editor.selectors import get_own_versions, list_languages
from maklum_arena.models import Assignment, StarterCode, User, Version
from maklum_arena.models.bots import get_language_title
from maklum_arena.models.constants import MAX_NAME_LENGTH

_MAX_LISTED_VERSIONS = 30


class DraftForm(forms.Form):
    name = forms.CharField(label=_("Bot name"), max_length=MAX_NAME_LENGTH)
    origin = forms.ChoiceField(label=_("Start from"))

    def __init__(self, data: Any, user: User, assignment: Assignment | None, version: Version | None) -> None:
        """`version` is preselected."""
        initial = {"name": get_default_bot_name(user, assignment)} if assignment else {}
        if version:
            initial = {"name": version.bot.name, "origin": f"version:{version.pk}"}
        super().__init__(data, initial=initial)
        self._assignment = assignment
        choices: list[Any] = []
        if assignment and StarterCode.objects.filter(assignment=assignment).exists():
            choices.append((f"assignment:{assignment.pk}", _("The assignment's starter code")))
        choices.append(
            (_("Starter kits"), [(f"language:{name}", get_language_title(name)) for name in list_languages()])
        )
        versions = [*get_own_versions(user).defer("manifest")[:_MAX_LISTED_VERSIONS], *filter(None, [version])]
        if versions:
            choices.append((_("Your versions"), list({f"version:{row.pk}": str(row) for row in versions}.items())))
        self.fields["origin"].choices = choices  # type: ignore[attr-defined]

    def build_payload(self) -> DraftIn:
        field, value = self.cleaned_data["origin"].split(":", 1)
        assignment_id = self._assignment and self._assignment.pk
        return DraftIn.model_validate({"name": self.cleaned_data["name"], "assignment": assignment_id, field: value})
