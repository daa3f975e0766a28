"""Enqueues a game's analysis as a low-priority job. The result is stored."""

from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext as _

from maklum_arena.common.exceptions import QuotaExceededError
from maklum_arena.common.rate_limits import consume_rate_limit, get_client_network
from maklum_arena.jobs.services import enqueue_job
from maklum_arena.models import Analysis, Job
from maklum_arena.replays.selectors import StoredGame


def request_analysis(request: HttpRequest, stored_game: StoredGame) -> None:
    """Open to any user who can see `stored_game`. Only a request for a new analysis counts against the rate limit."""
    match, number = stored_game.match, stored_game.number
    if Analysis.objects.filter(match=match, game=number).exists():
        return
    if not consume_rate_limit("analysis", get_client_network(request)):
        raise QuotaExceededError(_("Too many analyses were requested from your IP address. Try again later."))
    with transaction.atomic():
        analysis, created = Analysis.objects.get_or_create(match=match, game=number)
        if created:
            enqueue_job(analysis, Job.Priority.ANALYSIS, request.user.pk)
