"""The order of the waiting trials, which the pages of all waiting authors share."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, JsonResponse

from maklum_arena.events.topics import declare_topic
from maklum_arena.jobs.positions import MAX_POSITION, list_waiting_trial_job_ids


@login_required
def list_waiting_trials(request: HttpRequest) -> JsonResponse:
    """A job's id identifies nothing to others, and queue-position.js finds its author's own in the list."""
    declare_topic(request, audience="authors")
    return JsonResponse({"jobs": list_waiting_trial_job_ids(), "max_position": MAX_POSITION})
