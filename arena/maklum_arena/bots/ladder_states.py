"""Reports why a version does or does not play on each open ladder, for pages and the API."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import models
from django.utils.translation import gettext_lazy as _

from maklum_arena.bots.services.trial_queue import get_latest_trials
from maklum_arena.models import Ladder, Trial, Version


class LadderStatus(models.TextChoices):
    PLAYING = "playing", _("playing")
    PASSED = "passed", _("passed")
    SUSPENDED = "suspended", _("suspended")
    PENDING = "pending", _("pending")
    FAILED = "failed", _("failed")
    UNTRIED = "untried", _("no trial yet")


@dataclass(frozen=True)
class LadderState:
    ladder: Ladder
    status: LadderStatus
    trial: Trial | None


def get_ladder_states(version: Version, open_ladders: Iterable[Ladder]) -> list[LadderState]:
    """Ignores the ladders of other courses. For a list of versions, prefetch `trials` and `suspensions`."""
    trials = get_latest_trials(version.trials.all())
    suspended_ladder_ids = {suspension.ladder_id for suspension in version.suspensions.all()}
    states = []
    for ladder in open_ladders:
        if ladder.course_id != version.bot.course_id:
            continue
        trial = trials.get(ladder.ruleset.switches)
        status = LadderStatus(trial.status) if trial else LadderStatus.UNTRIED
        if version.bot.playing_id == version.pk and (version.is_house or status == LadderStatus.PASSED):
            status = LadderStatus.SUSPENDED if ladder.pk in suspended_ladder_ids else LadderStatus.PLAYING
        states.append(LadderState(ladder, status, trial))
    return states
