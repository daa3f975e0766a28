"""The forms that create, edit, copy and purge a course."""

import zoneinfo
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from maklum_arena.common.ruleset_field import RulesetField
from maklum_arena.common.widgets import LongSelect
from maklum_arena.models import Course, Ladder
from maklum_arena.models.courses import MAX_COURSE_NAME_LENGTH
from maklum_arena.models.fields import list_time_zones
from maklum_arena.tournaments.forms.fields import MinuteField

MAX_SHIFT_DAYS = 3660


class NewCourseForm(forms.ModelForm[Course]):
    time_zone = forms.ChoiceField(
        label=_("Time zone"), widget=LongSelect, help_text=_("Deadlines and late days use it.")
    )

    class Meta:
        model = Course
        fields = ["name", "time_zone"]

    def __init__(self, data: Any, instance: Course | None = None) -> None:
        super().__init__(data, instance=instance, label_suffix="")
        # The API also accepts aliases, which the list omits.
        names = dict.fromkeys([*list_time_zones(), self.instance.time_zone])
        self.fields["time_zone"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]
        if instance is None and not self.is_bound:
            self.fields["time_zone"].widget.attrs["data-browser-time-zone"] = True


class CourseSettingsForm(NewCourseForm):
    teams_close_at = MinuteField(
        label=_("Students may change teams until"), help_text=_("Left empty, they may do so at any time.")
    )

    class Meta(NewCourseForm.Meta):
        fields = [*NewCourseForm.Meta.fields, "max_team_size", "teams_close_at", "free_late_days"]
        help_texts = {
            "max_team_size": _("With 1, students cannot form teams. You can still assign them."),
            "free_late_days": _("For the whole course. They apply only to assignments that accept late work."),
        }

    def full_clean(self) -> None:
        name = self.data.get("time_zone")
        is_listed = name in list_time_zones()
        with timezone.override(zoneinfo.ZoneInfo(str(name)) if is_listed else self.instance.zone_info):
            super().full_clean()


class LadderSettingsForm(forms.ModelForm[Ladder]):
    class Meta:
        model = Ladder
        fields = ["rules", "clock", "is_open"]
        field_classes = {"rules": RulesetField}
        help_texts = {"clock": _("Seconds a game + seconds a choice")}


class CopyCourseForm(forms.Form):
    name = forms.CharField(label=_("Name of the new term"), max_length=MAX_COURSE_NAME_LENGTH)
    shift_days = forms.IntegerField(
        label=_("Days to move each deadline"),
        help_text=_("364 keeps the weekdays a year later, and 182 half a year later."),
        initial=364,
        min_value=0,
        max_value=MAX_SHIFT_DAYS,
    )


class PurgeCourseForm(forms.Form):
    is_confirmed = forms.BooleanField(label=_("I have exported the grades and sources that I need."))
