"""The challenge form."""

from typing import Any

from django import forms
from django.db.models import Case, F, Q, When
from django.utils.translation import gettext_lazy as _

from maklum_arena.challenges.services import MAX_CHALLENGE_PAIRS
from maklum_arena.common.course_permissions import get_memberships
from maklum_arena.common.http import get_ladder_or_default
from maklum_arena.common.visibility import get_authored_bots
from maklum_arena.models import Ladder, User, Version


class OwnVersionField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, version: Version) -> str:
        is_playing = version.pk == version.bot.playing_id
        return " · ".join(str(part) for part in (version, version.bot.course, is_playing and _("playing")) if part)


class ChallengeForm(forms.Form):
    own = OwnVersionField(Version.objects.none(), label=_("Your bot"), empty_label=None)
    ladder = forms.ModelChoiceField(Ladder.objects.none(), label=_("Rules and clock of"), empty_label=None)
    pairs = forms.IntegerField(label=_("Pairs"), initial=8, min_value=1, max_value=MAX_CHALLENGE_PAIRS)

    def __init__(self, user: User, opponent: Version, data: Any) -> None:
        course_id = opponent.bot.course_id
        bots = get_authored_bots(user).filter(deleted_at=None, course__archived_at=None)
        if course_id:
            bots = bots.filter(Q(course=course_id) | Q(course=None))
        elif not (opponent.is_house or opponent.bot.owner_id == user.pk):
            bots = bots.filter(course=None)
        ready_versions = Version.objects.filter(bot__in=bots, status=Version.Status.READY)
        ready_versions = ready_versions.select_related("bot__course").order_by("-pk")
        # A playing version is preferred, and above all one of the opponent's course.
        preferences: list[Any] = [Case(When(bot__playing=F("pk"), then=0), default=1), "-pk"]
        if course_id:
            preferences.insert(0, F("bot__course").asc(nulls_last=True))
        default_version = ready_versions.exclude(pk=opponent.pk).order_by(*preferences).first()
        default_course_id = course_id or (default_version.bot.course_id if default_version else None)
        ladder = get_ladder_or_default(None, user, default_course_id)
        super().__init__(data, initial={"own": default_version, "ladder": ladder})
        self.has_bots = ready_versions.exists()
        self.fields["own"].queryset = ready_versions  # type: ignore[attr-defined]
        ladders = Ladder.objects.filter_courses({None, course_id, default_course_id, *get_memberships(user)})
        self.fields["ladder"].queryset = ladders  # type: ignore[attr-defined]
