"""Form fields for times and for lists of versions."""

import re
from datetime import datetime
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import F, QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from maklum_arena.bots.services.entry_resolution import build_owner_name_expression
from maklum_arena.models import Version
from maklum_arena.tournaments.entry_owners import get_accepted_versions
from maklum_engine.tournament.state import Format

MAX_ENTRANTS = Format.SWISS.max_entrants


def get_ready_versions(course_id: int | None) -> QuerySet[Version]:
    versions = get_accepted_versions(course_id)
    versions = versions.filter(status=Version.Status.READY, bot__deleted_at=None, bot__owner__banned_at=None)
    return versions.select_related("bot__owner").defer("failure", "build_log")


class MinuteField(forms.DateTimeField):
    """An optional datetime with a precision of one minute."""

    def __init__(self, **options: Any) -> None:
        widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
        super().__init__(required=False, widget=widget, **options)


def include_deadline_minute(times: dict[str, Any], old_deadline: datetime | None = None) -> None:
    """Move `times["deadline"]` to the end of its minute, and a start in the same minute with it."""
    submitted_deadline, starts_at = times.get("deadline"), times.get("starts_at")
    if submitted_deadline is None or submitted_deadline.second:
        return
    is_unchanged = old_deadline and old_deadline.replace(second=0, microsecond=0) == submitted_deadline
    times["deadline"] = old_deadline if is_unchanged else submitted_deadline.replace(second=59, microsecond=999_999)
    if starts_at == submitted_deadline:
        times["starts_at"] = times["deadline"]


class VersionsField(forms.CharField):
    """Ready versions by name, one per line, because a large site has too many for a choice field."""

    def __init__(self, course_id: int | None, **options: Any) -> None:
        help_text = _("One a line: owner/bot for its playing version, or owner/bot v3.")
        if course_id:
            help_text = _("One a line: team/bot or nickname/bot for its playing version. Add v3 for another version.")
        super().__init__(widget=forms.Textarea({"rows": 2}), help_text=help_text, **options)
        self.course_id = course_id

    def clean(self, value: Any) -> list[Version]:
        lines = [line.strip() for line in super().clean(value).splitlines() if line.strip()]
        if len(lines) > MAX_ENTRANTS:
            raise ValidationError(gettext("This format takes at most %(limit)s entrants.") % {"limit": MAX_ENTRANTS})
        return list(map(self._find_version, lines))

    def _find_version(self, line: str) -> Version:
        owner, _slash, name = line.rpartition("/")  # A team's name can contain a slash, but a bot's cannot.
        versions = get_ready_versions(self.course_id).alias(owner_name=build_owner_name_expression("bot"))
        owner_versions = versions.filter(owner_name__iexact=owner.strip())
        version = owner_versions.filter(bot__name__iexact=name.strip(), pk=F("bot__playing")).first()
        if not version and (match := re.fullmatch(r"(.+) v([0-9]{1,9})", name.strip())):
            version = owner_versions.filter(bot__name__iexact=match[1], number=match[2]).first()
        if not version:
            raise ValidationError(gettext("No ready version is called %(name)s.") % {"name": line})
        return version
