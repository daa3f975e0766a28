"""Forms to upload a version, rename a bot and filter its matches."""

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from maklum_arena.matches.lost_games import build_own_forfeit_filter
from maklum_arena.matches.selectors import search_bots
from maklum_arena.models import Course, Side
from maklum_arena.models.constants import MAX_NAME_LENGTH, MAX_USERNAME_LENGTH
from maklum_sandbox.intake import MAX_UPLOAD_BYTES

ANY_FORFEIT = "forfeit"
FORFEIT_CHOICES = [choice for choice in Side.Ending.choices if choice[0] != Side.Ending.FINISHED]


class MatchFilterForm(forms.Form):
    """Filters a bot's matches and lost games. An invalid value is shown as an error and not applied."""

    opponent = forms.CharField(
        label=_("Opponent or its owner"),
        required=False,
        max_length=MAX_NAME_LENGTH + 1 + MAX_USERNAME_LENGTH,
        widget=forms.SearchInput,
    )
    result = forms.ChoiceField(label=_("Result"), required=False, choices=[("", _("Any")), *Side.Result.choices])
    ending = forms.ChoiceField(
        label=_("Ending"),
        required=False,
        choices=[
            ("", _("Any")),
            (Side.Ending.FINISHED.value, Side.Ending.FINISHED.label),
            (_("Forfeited by this bot"), [(ANY_FORFEIT, _("any forfeit")), *FORFEIT_CHOICES]),
        ],
    )

    def get_endings(self) -> list[str]:
        if (ending := self.cleaned_data.get("ending")) == ANY_FORFEIT:
            return [value for value, _label in FORFEIT_CHOICES]
        return [ending] if ending else Side.Ending.values

    def filter_by_opponent_and_result(self, sides: QuerySet[Side]) -> QuerySet[Side]:
        if opponent := self.cleaned_data.get("opponent"):
            sides = sides.filter(opponent__in=search_bots(opponent))
        if result := self.cleaned_data.get("result"):
            sides = sides.filter(result=result)
        return sides

    def filter_by_ending(self, sides: QuerySet[Side]) -> QuerySet[Side]:
        if (ending := self.cleaned_data.get("ending")) == Side.Ending.FINISHED:
            return sides.filter(ending=ending)
        return sides.filter(build_own_forfeit_filter(self.get_endings())) if ending else sides


class BotSearchForm(forms.Form):
    search = forms.CharField(
        label=_("Bot, name or student id"), required=False, max_length=200, widget=forms.SearchInput
    )


class RenameBotForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME_LENGTH)


class UploadForm(forms.Form):
    course = forms.CharField(label=_("Visible to"), required=False, widget=forms.HiddenInput)
    """A slug. It is never dropped from the form: an ignored value would make a course's upload public."""
    name = forms.CharField(
        label=_("Bot name"),
        max_length=MAX_NAME_LENGTH,
        help_text=_("The name of one of your bots makes this its next version."),
        widget=forms.TextInput({"list": "my-bots", "autocomplete": "off"}),
    )
    file = forms.FileField(
        label=_("File"),
        allow_empty_file=True,
        help_text=_("One source file, or a .zip or .tar.gz of your bot's directory, up to 20 MB."),
        widget=forms.FileInput(
            {"data-max-bytes": MAX_UPLOAD_BYTES, "data-size-error": _("This file is over the limit of 20 MB.")}
        ),
    )
    hold = forms.BooleanField(label=_("Hold it back from the ladders, to test it privately first"), required=False)

    def offer_courses(self, courses: list[Course]) -> None:
        if courses:
            field = self.fields["course"]
            choices = [(course.slug, course.name) for course in courses]
            field.widget = forms.Select(choices=[*choices, ("", gettext("Everyone (a public bot)"))])
            field.help_text = gettext(
                "A course's bot is visible only in that course, under your nickname or team. "
                "A bot of course staff is hidden from students, and stays off the ladder."
            )
