"""Template filters for the bot pages."""

from typing import NamedTuple

from django import template

from maklum_arena.bots.ladder_states import LadderState, get_ladder_states
from maklum_arena.events.topics import is_rendering_event
from maklum_arena.jobs.positions import MAX_POSITION, get_queue_positions, get_waiting_trial_jobs
from maklum_arena.models import Ladder, Version

register = template.Library()


@register.filter(name="ladder_states")
def get_open_ladder_states(version: Version) -> list[LadderState]:
    return get_ladder_states(version, Ladder.objects.filter_open(version.bot.course_id))


class QueueEntry(NamedTuple):
    job_id: int
    position_label: str


@register.filter(name="queue_entry")
def get_queue_entry(version: Version) -> QueueEntry | None:
    """None unless the trial of `version` is waiting for a worker.

    An event omits the position, which queue-position.js updates. Otherwise each claim would render every waiting page.
    """
    job_id = get_waiting_trial_jobs().filter(version=version).values_list("pk", flat=True).first()
    if job_id is None:
        return None
    position = "" if is_rendering_event() else get_queue_positions([version.pk]).get(version.pk, "")
    return QueueEntry(job_id, f"{position}+" if position == MAX_POSITION else str(position))
