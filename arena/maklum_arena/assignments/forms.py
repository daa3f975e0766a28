"""Forms to edit an assignment, to submit to it, and to extend its deadline."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from maklum_arena.assignments.services.checks import MAX_CHECKS, CheckInput, get_eligible_opponents
from maklum_arena.assignments.services.submissions import get_default_bot_name
from maklum_arena.bots.forms import UploadForm
from maklum_arena.common.ruleset_field import RulesetField
from maklum_arena.common.visibility import build_author_filter
from maklum_arena.models import Assignment, Course, Membership, StarterCode, Tournament, User, Version
from maklum_arena.models.assignments import MAX_POINTS
from maklum_arena.models.audit import MAX_REASON_LENGTH
from maklum_arena.models.constants import HOUSE, MAX_NAME_LENGTH
from maklum_arena.rosters.selectors import get_sections
from maklum_arena.tournaments.forms.fields import MinuteField, include_deadline_minute
from maklum_engine.house.roster import HOUSE_BOTS

_MAX_LISTED_VERSIONS = 50
_UPLOAD_FIELD = UploadForm.base_fields["file"]


def _build_deadline_field(course: Course) -> MinuteField:
    help_text = gettext("In %(zone)s. The whole minute is on time.") % {"zone": course.time_zone}
    field = MinuteField(label=gettext("Deadline"), help_text=help_text)
    field.required = True
    return field


class AssignmentForm(forms.ModelForm[Assignment]):
    starter = forms.FileField(
        label=_("Starter code"),
        required=False,
        widget=_UPLOAD_FIELD.widget,
        help_text=_("Optional: a bot's source file or archive. Copy detection ignores its code."),
    )
    remove_starter = forms.BooleanField(label=_("Remove the current starter code"), required=False)
    rank_points = forms.CharField(
        label=_("Points for each place"), required=False, help_text=_("From first place down, such as 5, 3, 1.")
    )

    class Meta:
        model = Assignment
        fields = (
            *("name", "description", "deadline", "rules", "clock", "pairs"),
            *("max_late_days", "late_penalty_percent", "tournament", "rank_points"),
        )
        field_classes = {"rules": RulesetField}
        help_texts = {
            "description": _("Markdown. HTML is shown as text."),
            "clock": _("Seconds per game plus seconds per choice."),
            "pairs": _("Pairs of games against each opponent. More pairs make a score depend less on luck."),
            "max_late_days": _("Calendar days. A later submission is stored, but counts only after an extension."),
            "late_penalty_percent": _("Not charged for a day that the student's free late days cover."),
        }

    def __init__(self, data: Any, files: Any, instance: Assignment) -> None:
        super().__init__(data, files, instance=instance)
        self.fields["deadline"] = _build_deadline_field(instance.course)
        self.fields["tournament"].queryset = Tournament.objects.filter(course=instance.course)  # type: ignore[attr-defined]
        self.initial["rank_points"] = ", ".join(f"{points:g}" for points in instance.rank_points)
        if not StarterCode.objects.filter(assignment=instance.pk or 0).exists():
            del self.fields["remove_starter"]

    def clean_rank_points(self) -> list[float]:
        field = forms.FloatField(min_value=0, max_value=MAX_POINTS)
        return [field.clean(text) for text in self.cleaned_data["rank_points"].replace(",", " ").split()]

    def clean(self) -> dict[str, Any]:
        include_deadline_minute(self.cleaned_data, self.initial.get("deadline"))
        return self.cleaned_data

    def get_model_fields(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.Meta.fields}

    def group_fields(self) -> dict[str, dict[str, Any]]:
        """Each group has the attributes of a form that `parts/fields.html` reads."""
        groups = {
            "main": ("name", "description", "deadline", "starter", "remove_starter"),
            "terms": ("rules", "clock", "pairs"),
            "late": ("max_late_days", "late_penalty_percent"),
            "tournament": ("tournament", "rank_points"),
        }
        return {
            group: {"visible_fields": [field for field in self if field.name in names]}
            for group, names in groups.items()
        }


class CheckForm(forms.Form):
    opponent = forms.ChoiceField(label=_("Opponent"), required=False)
    min_percent = forms.FloatField(label=_("Minimum score in percent"), required=False, min_value=0, max_value=100)
    points = forms.FloatField(label=_("Points"), required=False, min_value=0, max_value=MAX_POINTS)

    def __init__(self, *args: Any, opponent_choices: list[tuple[str, str]], **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["opponent"].choices = opponent_choices  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if values.get("opponent") and not self.errors and None in (values["min_percent"], values["points"]):
            raise ValidationError(gettext("Give a minimum score and points for this opponent."))
        return values


class BaseCheckFormSet(forms.BaseFormSet[CheckForm]):
    def __init__(self, data: Any, user: User, assignment: Assignment) -> None:
        checks = list(assignment.checks.all()) if assignment.pk else []
        versions = get_eligible_opponents(user, assignment).exclude(language=HOUSE).order_by("-pk")
        choices = {
            "": gettext("No check"),
            **{f"{HOUSE}:{name}": f"{HOUSE}:{name}" for name in HOUSE_BOTS},
            **{check.opponent_key: check.opponent_name for check in checks},
            **{str(version.pk): str(version) for version in versions[:_MAX_LISTED_VERSIONS]},
        }
        initial = [
            {"opponent": check.opponent_key, "min_percent": f"{check.min_percent:g}", "points": f"{check.points:g}"}
            for check in checks
        ]
        super().__init__(
            data, initial=initial, prefix="checks", form_kwargs={"opponent_choices": list(choices.items())}
        )

    def get_check_inputs(self) -> list[CheckInput]:
        rows = [form.cleaned_data for form in self.forms if form.cleaned_data.get("opponent")]
        return [CheckInput(row["opponent"], round(row["min_percent"] / 100, 6), row["points"]) for row in rows]


CheckFormSet: Any = forms.formset_factory(
    CheckForm, BaseCheckFormSet, extra=4, max_num=MAX_CHECKS, absolute_max=MAX_CHECKS
)


class SubmissionForm(forms.Form):
    file = forms.FileField(
        label=_("File"),
        required=False,
        allow_empty_file=True,
        widget=_UPLOAD_FIELD.widget,
        help_text=_UPLOAD_FIELD.help_text,
    )
    name = forms.CharField(label=_("Bot name"), required=False, max_length=MAX_NAME_LENGTH)
    version = forms.TypedChoiceField(
        label=_("Or a version that you have uploaded"), required=False, coerce=int, empty_value=None
    )

    def __init__(self, data: Any, files: Any, user: User, assignment: Assignment) -> None:
        super().__init__(data, files, initial={"name": get_default_bot_name(user, assignment)})
        versions = Version.objects.filter(build_author_filter(user, "bot__"), bot__deleted_at=None)
        versions = versions.select_related("bot").only("number", "language", "status", "bot__name").order_by("-pk")
        choices = [(item.pk, f"{item} ({item.get_status_display()})") for item in versions[:_MAX_LISTED_VERSIONS]]
        if choices:
            self.fields["version"].choices = [("", "—"), *choices]  # type: ignore[attr-defined]
        else:
            del self.fields["version"]

    def clean(self) -> dict[str, Any]:
        if not self.errors and (self.cleaned_data["file"] is None) == (self.cleaned_data.get("version") is None):
            raise ValidationError(gettext("Choose either a file or a version."))
        return self.cleaned_data


class ExtensionForm(forms.Form):
    student = forms.CharField(
        label=_("Student"), required=False, max_length=254, help_text=_("A student id, email or nickname.")
    )
    include_teammates = forms.BooleanField(
        label=_("Also the student's current teammates"), required=False, initial=True
    )
    section = forms.ChoiceField(label=_("Or a whole section"), required=False)
    deadline = MinuteField()
    reason = forms.CharField(
        label=_("Reason"), required=False, max_length=MAX_REASON_LENGTH, help_text=_("Only course staff see it.")
    )

    def __init__(self, data: Any, course: Course, member: Membership | None) -> None:
        super().__init__(data, initial={"student": member and (member.student_id or member.nickname)})
        self.course = course
        self.fields["deadline"] = _build_deadline_field(course)
        if sections := get_sections(course):
            self.fields["section"].choices = [("", "—"), *zip(sections, sections, strict=True)]  # type: ignore[attr-defined]
        else:
            del self.fields["section"]

    def clean_student(self) -> Membership | None:
        if not (text := self.cleaned_data["student"]):
            return None
        students = self.course.memberships.filter(role=Membership.Role.STUDENT, dropped_at=None)
        # The student id goes first, because a student chooses the nickname.
        for condition in (Q(student_id=text), Q(email__iexact=text), Q(nickname=text)):
            if len(matches := list(students.filter(condition)[:2])) == 1:
                return matches[0]
        raise ValidationError(gettext("No single student has that id, email or nickname."))

    def clean(self) -> dict[str, Any]:
        include_deadline_minute(self.cleaned_data)
        return self.cleaned_data
