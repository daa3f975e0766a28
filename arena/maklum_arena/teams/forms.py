"""The forms of the team pages."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from maklum_arena.models import Course
from maklum_arena.models.constants import MAX_NAME_LENGTH
from maklum_arena.teams.selectors import get_students


class NameForm(forms.Form):
    name = forms.CharField(label=_("Team name"), max_length=MAX_NAME_LENGTH)


class CodeForm(forms.Form):
    code = forms.CharField(label=_("Join code"), max_length=100)


class SearchForm(forms.Form):
    search = forms.CharField(label=_("Team or student"), max_length=200, required=False, widget=forms.SearchInput)


class StudentForm(forms.Form):
    """Names a student in a text field, because a large course has too many for a choice field."""

    student = forms.CharField(
        label=_("Student id, email, name or nickname"),
        max_length=254,
        help_text=_("The student leaves any other team, and can then read this team's source code."),
    )

    def __init__(self, course: Course, data: Any) -> None:
        super().__init__(data)
        self.course = course

    def clean_student(self) -> int:
        """The membership id. A student id takes precedence, so that a nickname cannot shadow it."""
        text, students = self.cleaned_data["student"], get_students(self.course)
        for condition in Q(student_id=text), Q(email__iexact=text), Q(name__iexact=text) | Q(nickname__iexact=text):
            match list(students.filter(condition).values_list("pk", flat=True)[:2]):
                case [member_id]:
                    return member_id
                case [_first_id, _second_id]:
                    raise ValidationError(
                        gettext("Several students match %(text)s. Use the student id.") % {"text": text}
                    )
        raise ValidationError(gettext("No student of this course matches %(text)s.") % {"text": text})
