"""Views of the upload form, the version page, trial actions and the author guide."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.db.models import prefetch_related_objects
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from maklum_arena.bots.downloads import build_source_response
from maklum_arena.bots.forms import UploadForm
from maklum_arena.bots.ladder_states import LadderStatus, get_ladder_states
from maklum_arena.bots.services import management, trials, uploads
from maklum_arena.bots.trial_delays import describe_trial_delays
from maklum_arena.bots.version_files import describe_version_files
from maklum_arena.common.course_permissions import get_course_or_404, get_memberships
from maklum_arena.common.http import UserRequest, render_form, report_errors_as_messages, report_form_errors
from maklum_arena.common.permissions import can_manage_bot, can_read_source, can_see_hash
from maklum_arena.common.visibility import get_authored_bots, get_bot_or_404, get_version_or_404
from maklum_arena.events.topics import declare_topic
from maklum_arena.jobs.selectors import get_sandbox_setup_hint
from maklum_arena.ladders.selectors import prefetch_ratings
from maklum_arena.matches.selectors import paginate_matches
from maklum_arena.models import Course, Ladder, Version

_RETRYABLE_STATUSES = {LadderStatus.PENDING, LadderStatus.FAILED, LadderStatus.UNTRIED}
_LADDER_REVISION_FIELDS = ("revision", "fitted_revision", "idle_revision")
_RATED_PAGE_INTERVAL_SECONDS = 5


@login_required
def upload_version(request: UserRequest) -> HttpResponse:
    courses = list(Course.objects.filter(pk__in=get_memberships(request.user), archived_at=None).order_by("-pk"))
    # A link from a bot's page names its course, if any. Otherwise the default is private, for a user who has a course.
    default_slug = courses[0].slug if courses and "name" not in request.GET else ""
    slug = request.POST.get("course", "") if request.POST else request.GET.get("course", default_slug)
    course = get_course_or_404(request.user, slug) if slug else None
    initial = {"name": request.GET.get("name", ""), "course": slug}
    form = UploadForm(request.POST or None, request.FILES or None, initial=initial)
    form.offer_courses([course, *courses] if course and course not in courses else courses)
    if form.is_valid():
        with report_form_errors(form):
            arguments: dict[str, Any] = form.cleaned_data | {"course": course}
            version, created = uploads.upload_version(request.user, **arguments, allow_rollback=False)
            query = None if created else {"duplicate": "hold" if form.cleaned_data["hold"] else "play"}
            return redirect(reverse("version", args=[version.pk], query=query))
    bots = get_authored_bots(request.user).filter(course=course, deleted_at=None)
    bot_names = bots.values_list("name", flat=True)[:100]
    return render_form(request, "bots/upload.html", form, bot_names=bot_names, setup_hint=get_sandbox_setup_hint())


def show_version(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_version_or_404(request.user, pk)
    prefetch_related_objects([version], prefetch_ratings(), "trials")
    can_manage = can_manage_bot(request.user, version.bot) and not version.bot.deleted_at
    # The live page is rendered again if a column that it read changes, and any bot's match changes these.
    open_ladders = list(Ladder.objects.filter_open(version.bot.course_id).defer(*_LADDER_REVISION_FIELDS))
    ladder_states = get_ladder_states(version, open_ladders)
    statuses = {state.status for state in ladder_states}
    is_pending = version.status == Version.Status.PENDING or LadderStatus.PENDING in statuses
    delay = describe_trial_delays(request.user, [version]).get(version.pk) if is_pending else None
    ratings = list(version.ratings.all())
    is_being_rated = LadderStatus.PLAYING in statuses and (not ratings or any(rating.provisional for rating in ratings))
    if not is_pending and len(ratings) >= sum(state.status == LadderStatus.PLAYING for state in ladder_states):
        # Each refit changes every provisional rating, and those renders must not delay other authors' verdicts.
        declare_topic(request, min_interval_seconds=_RATED_PAGE_INTERVAL_SECONDS)
    duplicate = request.GET.get("duplicate") if can_manage else None
    is_source_visible = not version.bot.deleted_at and can_read_source(request.user, version)
    context = {
        "version": version,
        "can_manage": can_manage,
        "can_read_source": is_source_visible,
        "files": describe_version_files(version) if is_source_visible else None,
        "can_see_hash": can_see_hash(request.user, version.bot),
        "is_playing": version.bot.playing_id == version.pk,
        "is_being_rated": is_being_rated,
        "ratings": ratings,
        "ladders": open_ladders,
        "ladder_states": ladder_states,
        "has_failed_trial": LadderStatus.FAILED in statuses,
        "can_retry": version.status != Version.Status.READY or statuses & _RETRYABLE_STATUSES,
        "delay": delay,
        "duplicate": duplicate,
        "replaced_version": uploads.get_replaced_version(version) if duplicate == "play" else None,
        "setup_hint": get_sandbox_setup_hint() if is_pending else None,
        "is_live": is_pending or is_being_rated,
        "comparisons": version.comparisons.select_related("version__bot", "baseline__bot").order_by("-pk")[:5]
        if can_manage
        else [],
        "matches": paginate_matches(request, request.user, 10, version=version),
    }
    return render(request, "bots/version.html", context)


@login_required
def download_source(request: HttpRequest, pk: int) -> FileResponse:
    return build_source_response(request.user, get_version_or_404(request.user, pk))


@login_required
@require_POST
def choose_version(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_version_or_404(request.user, pk)
    with report_errors_as_messages(request):
        management.choose_version(request.user, version)
    return redirect(version.bot)


@login_required
@require_POST
def retry_trials(request: UserRequest, pk: int) -> HttpResponse:
    version = get_version_or_404(request.user, pk)
    with report_errors_as_messages(request):
        trials.retry_trials(request.user, version)
    return redirect(version)


@login_required
@require_POST
def cancel_trials(request: UserRequest, pk: int) -> HttpResponse:
    version = get_version_or_404(request.user, pk)
    with report_errors_as_messages(request):
        trials.cancel_trials(request.user, version)
    return redirect(version)


@login_required
@require_POST
def restore_bot(request: UserRequest, pk: int) -> HttpResponse:
    bot = get_bot_or_404(request.user, pk)
    with report_errors_as_messages(request):
        management.restore_to_ladders(request.user, bot)
    return redirect(bot)
