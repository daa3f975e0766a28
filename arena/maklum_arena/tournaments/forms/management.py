"""The forms of the actions on a tournament's management page."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from maklum_arena.common.widgets import LongSelect
from maklum_arena.models.audit import MAX_REASON_LENGTH
from maklum_arena.models.tournaments import MAX_SWISS_ROUNDS
from maklum_arena.tournaments.forms.fields import MinuteField, VersionsField, include_deadline_minute
from maklum_arena.tournaments.selectors import TournamentSnapshot, load_competitors
from maklum_arena.tournaments.services.entries import get_removed_entries


class ReasonForm(forms.Form):
    """The base form of a management action. `prefix` is the action's name, and makes its field names unique."""

    reason = forms.CharField(label=_("Reason"), max_length=MAX_REASON_LENGTH)

    def __init__(self, snapshot: TournamentSnapshot, prefix: str, data: Any) -> None:
        super().__init__(data, prefix=prefix, label_suffix="")
        self.snapshot = snapshot
        # Reinsert `reason`, so that it is rendered after the fields of a subclass.
        self.fields["reason"] = self.fields.pop("reason")


class RescheduleForm(ReasonForm):
    deadline = MinuteField(label=_("Entries close"))
    starts_at = MinuteField(label=_("Play starts"))

    def __init__(self, snapshot: TournamentSnapshot, prefix: str, data: Any) -> None:
        super().__init__(snapshot, prefix, data)
        self.initial = {"deadline": snapshot.tournament.deadline, "starts_at": snapshot.tournament.starts_at}
        self.fields["deadline"].help_text = snapshot.tournament.time_zone

    def clean(self) -> None:
        include_deadline_minute(self.cleaned_data, self.snapshot.tournament.deadline)


class AddEntriesForm(ReasonForm):
    def __init__(self, snapshot: TournamentSnapshot, prefix: str, data: Any) -> None:
        super().__init__(snapshot, prefix, data)
        self.fields = {"versions": VersionsField(snapshot.tournament.course_id, label=_("Versions")), **self.fields}
        self.fields["reason"].required = not snapshot.tournament.is_accepting_entries


class ReinstateForm(ReasonForm):
    entry_id = forms.TypedChoiceField(label=_("Removed entry"), coerce=int)

    def __init__(self, snapshot: TournamentSnapshot, prefix: str, data: Any) -> None:
        super().__init__(snapshot, prefix, data)
        competitors = load_competitors(get_removed_entries(snapshot.tournament))
        choices = [("", ""), *((competitor.entry_id, competitor.label) for competitor in competitors)]
        self.fields["entry_id"].choices = choices  # type: ignore[attr-defined]


class DisqualifyForm(ReasonForm):
    entry = forms.TypedChoiceField(label=_("Entrant"), coerce=int, widget=LongSelect)

    def __init__(self, snapshot: TournamentSnapshot, prefix: str, data: Any) -> None:
        super().__init__(snapshot, prefix, data)
        self.labels = {competitor.entry_id: competitor.label for competitor in snapshot.competitors}
        choices = sorted(self.labels.items(), key=lambda choice: choice[1])
        self.fields["entry"].choices = [("", ""), *choices]  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        """Uses the parameter names of `disqualify_entry`."""
        return {"entry_id" if name == "entry" else name: value for name, value in self.cleaned_data.items()}

    @property
    def entrant_label(self) -> str:
        return self.labels[self.cleaned_data["entry_id"]]


class RerunForm(ReasonForm):
    round = forms.IntegerField(label=_("Round"), min_value=1, max_value=9999)
    table = forms.IntegerField(
        label=_("Table"), help_text=_("Left empty, the whole round."), required=False, min_value=1, max_value=9999
    )


class SwissRoundsForm(ReasonForm):
    swiss_rounds = forms.IntegerField(label=_("Swiss rounds"), required=False, min_value=1, max_value=MAX_SWISS_ROUNDS)

    def __init__(self, snapshot: TournamentSnapshot, prefix: str, data: Any) -> None:
        super().__init__(snapshot, prefix, data)
        self.initial = {"swiss_rounds": snapshot.tournament.swiss_rounds}
