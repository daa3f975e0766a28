"""The form with which an author enters a tournament."""

from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from maklum_arena.models import Bot, Entry, Tournament, Version
from maklum_arena.tournaments.entry_owners import EntryOwner

_MAX_VERSION_CHOICES = 200


class EntryForm(forms.Form):
    choice = forms.ChoiceField(
        label=_("Your bot"),
        help_text=_("With “newest upload”, whatever you upload before the deadline plays, if it passes its trial."),
    )
    code = forms.CharField(label=_("Join code"), max_length=100)

    def __init__(self, owner: EntryOwner, entry: Entry | None, data: Any) -> None:
        """`entry` is the entry that a submission replaces. It is preselected."""
        super().__init__(data)
        if owner.tournament.admission != Tournament.Admission.CODE or owner.get_active_entries().exists():
            del self.fields["code"]
        versions = Version.objects.filter(bot__in=owner.get_bots(), bot__deleted_at=None).select_related("bot")
        versions = versions.exclude(status=Version.Status.FAILED).order_by("-pk")
        self.options: dict[str, tuple[Bot, Version | None]] = {}
        following_choices, fixed_choices = {}, {}
        entered_versions = [entry.version] if entry and entry.version.bot.team_id == owner.team_id else []
        for version in [*versions[:_MAX_VERSION_CHOICES], *entered_versions]:
            following_choices[f"bot-{version.bot_id}"] = gettext("%(bot)s: newest upload") % {"bot": version.bot}
            fixed_choices[f"version-{version.pk}"] = str(version)
            self.options[f"bot-{version.bot_id}"] = version.bot, None
            self.options[f"version-{version.pk}"] = version.bot, version
        choices = {**following_choices, gettext("One fixed version"): fixed_choices}
        self.fields["choice"].choices = choices  # type: ignore[attr-defined]
        if entry:
            key = f"bot-{entry.version.bot_id}" if entry.follows_uploads else f"version-{entry.version_id}"
            self.initial["choice"] = key
