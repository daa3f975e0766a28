"""The gradebook's filters and forms."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from maklum_arena.gradebook.selectors import PROGRESS_FILTERS, search_students
from maklum_arena.models import Assignment, Course, Membership, User
from maklum_arena.models.assignments import MAX_POINTS
from maklum_arena.models.audit import MAX_REASON_LENGTH
from maklum_arena.rosters.selectors import get_sections


class StudentFilterForm(forms.Form):
    search = forms.CharField(label=_("Student or team"), required=False, max_length=254, widget=forms.SearchInput)
    section = forms.ChoiceField(label=_("Section"), required=False)
    show = forms.ChoiceField(
        label=_("Show"),
        required=False,
        choices=[("", _("All students")), ("pending", _("Being graded")), ("unsubmitted", _("No submission"))],
    )

    def __init__(self, data: Any, course: Course, assignment: Assignment | None = None) -> None:
        super().__init__(data)
        self.course, self.assignment = course, assignment
        if sections := get_sections(course):
            choices = [("", _("Any")), *zip(sections, sections, strict=True)]
            self.fields["section"].choices = choices  # type: ignore[attr-defined]
        else:
            del self.fields["section"]
        if assignment is None:
            del self.fields["show"]

    def get_students(self, user: User) -> QuerySet[Membership]:
        if not self.is_valid():
            return Membership.objects.none()
        data = self.cleaned_data
        students = search_students(user, self.course, data["search"], data.get("section", ""))
        if self.assignment and data["show"]:
            return PROGRESS_FILTERS[data["show"]](students, self.assignment)
        return students


class OverrideForm(forms.Form):
    points = forms.FloatField(label=_("Points"), min_value=0, max_value=MAX_POINTS)
    reason = forms.CharField(
        label=_("Reason"), max_length=MAX_REASON_LENGTH, help_text=_("Only the course's staff can read it.")
    )


class ExportForm(forms.Form):
    format = forms.ChoiceField(
        label=_("Format"),
        choices=[("plain", _("Plain CSV")), ("canvas", "Canvas"), ("moodle", "Moodle")],
        initial="plain",
        widget=forms.RadioSelect,
    )
    missing_as_zero = forms.BooleanField(
        label=_("For Canvas and Moodle, export 0 instead of a blank for a missing submission"), required=False
    )
