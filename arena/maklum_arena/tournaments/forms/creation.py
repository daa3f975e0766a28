"""The form that creates a tournament."""

import zoneinfo
from typing import Any

from django import forms
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from maklum_arena.common.ruleset_field import RulesetField
from maklum_arena.common.widgets import LongSelect
from maklum_arena.models import Bot, Course, Ladder, Tournament, Version
from maklum_arena.models.constants import HOUSE
from maklum_arena.models.fields import list_time_zones
from maklum_arena.models.tournaments import DEFAULT_MAX_PAIRS
from maklum_arena.tournaments.forms.fields import (
    MAX_ENTRANTS,
    MinuteField,
    VersionsField,
    get_ready_versions,
    include_deadline_minute,
)

_MAX_USER_BOT_CHOICES = 36
_SECTIONS = (
    (_("Tournament"), ("name", "description", "format", "swiss_rounds", "hidden")),
    (_("Entrants"), ("bots", "others", "top", "admission", "entries_per_user", "expected")),
    (_("Matches"), ("rules", "clock", "pairs", "max_pairs", "starts", "scoring")),
    (_("Times"), ("deadline", "starts_at", "time_zone")),
)


class TournamentForm(forms.ModelForm[Tournament]):
    time_zone = forms.ChoiceField(
        label=_("Time zone"), widget=LongSelect, choices=lambda: [(name, name) for name in list_time_zones()]
    )
    deadline = MinuteField(
        label=_("Entries close"), help_text=_("Includes that whole minute. Left empty, they close at the start.")
    )
    starts_at = MinuteField(label=_("Play starts"), help_text=_("Left empty, you start it with a button."))
    bots = forms.TypedMultipleChoiceField(
        label=_("Bots to add now"), coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )
    top = forms.IntegerField(
        label=_("The best of the ladder"),
        help_text=_("How many of them to add."),
        required=False,
        min_value=1,
        max_value=MAX_ENTRANTS,
    )
    expected = forms.IntegerField(
        label=_("Entries that you expect"),
        help_text=_("Only for the estimate."),
        required=False,
        min_value=0,
        max_value=MAX_ENTRANTS,
    )

    class Meta:
        model = Tournament
        fields = [
            *("name", "description", "format", "swiss_rounds", "hidden"),
            *("rules", "clock", "pairs", "max_pairs", "starts", "scoring"),
            *("admission", "entries_per_user", "time_zone", "deadline", "starts_at"),
        ]
        widgets = {"description": forms.Textarea({"rows": 2})}
        field_classes = {"rules": RulesetField}
        help_texts = {
            "swiss_rounds": _("Left empty, enough to find a winner. At most one less than the entrants."),
            "max_pairs": _(
                "Knockouts only: a match goes on until its lead is clear, up to this many pairs. "
                "Left empty, matches have a fixed length."
            ),
            "clock": _("Seconds a game + seconds a choice"),
        }

    def __init__(self, data: Any, course: Course | None) -> None:
        instance = Tournament(
            course=course, max_pairs=DEFAULT_MAX_PAIRS, time_zone=course.time_zone if course else "UTC"
        )
        super().__init__(data, label_suffix="", instance=instance)
        self.fields["others"] = VersionsField(instance.course_id, label=_("Other versions"), required=False)
        self.fields["admission"].choices = instance.get_admission_choices()  # type: ignore[attr-defined]
        if course:
            self.fields["entries_per_user"].label = _("Entries for each student or team")
        elif not self.is_bound:
            self.fields["time_zone"].widget.attrs["data-browser-time-zone"] = True
        self.ready_versions = get_ready_versions(instance.course_id)
        playing_versions = self.ready_versions.filter(pk__in=Bot.objects.values("playing"))
        listed_versions = [
            *playing_versions.filter(bot__owner__username=HOUSE).order_by("pk"),
            *playing_versions.exclude(bot__owner__username=HOUSE).order_by("pk")[:_MAX_USER_BOT_CHOICES],
        ]
        self.fields["bots"].choices = [  # type: ignore[attr-defined]
            (version.pk, f"{version.bot.owner_name}/{version}") for version in listed_versions
        ]

    @property
    def sections(self) -> list[tuple[Any, dict[str, list[forms.BoundField]]]]:
        """Each section's title, and its fields in the shape that `parts/fields.html` expects of a form."""
        return [(title, {"visible_fields": [self[name] for name in names]}) for title, names in _SECTIONS]

    def full_clean(self) -> None:
        name = self.data.get("time_zone")
        with timezone.override(zoneinfo.ZoneInfo(name) if name and name in list_time_zones() else None):
            super().full_clean()

    def clean(self) -> None:
        super().clean()
        include_deadline_minute(self.cleaned_data)

    def load_versions(self) -> list[Version]:
        """The distinct versions from the fields `bots`, `top` and `others`. An invalid field is ignored."""
        versions = list(self.ready_versions.filter(pk__in=self.cleaned_data.get("bots", ())).order_by("pk"))
        if top_count := self.cleaned_data.get("top"):
            ladder = Ladder.objects.get_default(self.instance.ruleset, self.instance.course_id)
            is_ranked = Q(ratings__ladder=ladder, ratings__rank__isnull=False)
            versions += self.ready_versions.filter(is_ranked).order_by("ratings__rank")[:top_count]
        return list(dict.fromkeys([*versions, *self.cleaned_data.get("others", ())]))
