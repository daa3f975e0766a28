"""The section of a bot's page that lists its activity since the author's last visit."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from maklum_arena.bots.services import visits
from maklum_arena.common.http import UserRequest, report_errors_as_messages
from maklum_arena.common.permissions import is_bot_author
from maklum_arena.common.visibility import get_bot_or_404
from maklum_arena.events.topics import is_rendering_event
from maklum_arena.models import Bot


def visit_bot_page(request: HttpRequest, bot: Bot) -> dict[str, object]:
    """Record an author's visit, and return the context of `bots/activity.html`. Empty for other users."""
    # An event carries only the live sections, so the author would not see what it marks as shown.
    is_displayed = request.method == "GET" and not is_rendering_event()
    if not (is_displayed and request.user.is_authenticated and is_bot_author(request.user, bot)):
        return {}
    activity = visits.record_visit(request.user, bot)
    return {"activity": activity, "activity_cursor": visits.sign_cursor(request.user, bot, activity.cursor)}


@login_required
@require_POST
def mark_activity_read(request: UserRequest, pk: int) -> HttpResponse:
    bot = get_bot_or_404(request.user, pk)
    with report_errors_as_messages(request):
        visits.mark_activity_read(request.user, bot, request.POST.get("cursor", ""))
    return redirect(bot)
