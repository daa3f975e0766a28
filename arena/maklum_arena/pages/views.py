"""The home page, the rules, the queue page and the health check."""

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.log import log_response
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from maklum_arena.common.course_permissions import get_memberships
from maklum_arena.common.disk_space import is_disk_full
from maklum_arena.common.http import get_ladder_or_default
from maklum_arena.common.ruleset_field import get_ruleset_summaries
from maklum_arena.events.topics import declare_topic
from maklum_arena.jobs.selectors import build_queue_report, get_sandbox_setup_hint
from maklum_arena.ladders.selectors import get_standings
from maklum_arena.matches.selectors import get_latest_results
from maklum_arena.pages.showcase import build_showcase_context
from maklum_arena.replays.viewer.lessons import build_race_lesson, build_turn_lessons
from maklum_arena.replays.viewer.translations import get_viewer_translations
from maklum_arena.tournaments.selectors import get_upcoming_tournaments
from maklum_engine.rules import RULESETS, Ruleset


def show_home(request: HttpRequest) -> HttpResponse:
    declare_topic(request, audience="users")
    ladder = get_ladder_or_default(None)
    context = {
        "ladder": ladder,
        "top_ratings": list(get_standings(ladder)[:8]),
        "matches": get_latest_results(8),
        "tournaments": get_upcoming_tournaments(),
        **build_showcase_context(),
    }
    return render(request, "pages/home.html", context)


def show_queue(request: HttpRequest) -> HttpResponse:
    roles = frozenset((course_id, member.role) for course_id, member in get_memberships(request.user).items())
    # A worker goes offline without a write.
    declare_topic(request, audience=(request.user.is_staff, roles), max_age_seconds=5)
    return render(
        request,
        "pages/queue.html",
        {"report": build_queue_report(request.user), "setup_hint": get_sandbox_setup_hint()},
    )


@login_not_required
@never_cache
def check_health(request: HttpRequest) -> HttpResponse:
    try:
        if is_disk_full():
            return _build_unavailable_response(request, "the disk is full")
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return _build_unavailable_response(request, "the database is unavailable")
    return HttpResponse("ok", content_type="text/plain")


def _build_unavailable_response(request: HttpRequest, cause: str) -> HttpResponse:
    response = HttpResponse(cause, status=503, content_type="text/plain")
    # Django would log an error for each poll of the health check.
    log_response("Health check failed: %s", cause, response=response, request=request, level="warning")
    return response


def show_rules(request: HttpRequest) -> HttpResponse:
    descriptions = {
        "race": _("The game opens with the town race. Otherwise South starts."),
        "store_again": _("Ending in your store earns another choice."),
        "capture_again": _("A capture earns another choice."),
        "capture_takes_last": _("A capture also takes what is in the landing pit."),
        "pass_when_empty": _("With an empty row you pass, until both rows are empty."),
        "sweep_leftovers": _("At the end, seeds in a row go to its owner's store."),
    }
    switches = [
        (name, descriptions[name], [getattr(ruleset, name) for ruleset in RULESETS.values()])
        for name in Ruleset._fields
    ]
    context = {
        "lessons": [*build_turn_lessons(), build_race_lesson()],
        "rulesets": list(RULESETS),
        "ruleset_summaries": get_ruleset_summaries(),
        "switches": switches,
        "viewer_translations": get_viewer_translations(),
    }
    return render(request, "pages/rules.html", context)
