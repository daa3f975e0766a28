"""Views that create a tournament: a public one, or with `slug` one in that course."""

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from maklum_arena.common.course_permissions import get_course_or_404
from maklum_arena.common.http import UserRequest, render_form, report_form_errors
from maklum_arena.common.idempotency import deduplicate_submissions
from maklum_arena.common.template_tags import format_duration
from maklum_arena.models import Course
from maklum_arena.tournaments.estimates import estimate_tournament
from maklum_arena.tournaments.forms.creation import TournamentForm
from maklum_arena.tournaments.permissions import require_organiser
from maklum_arena.tournaments.services import management
from maklum_engine.tournament.state import MIN_ENTRANTS


@login_required
@deduplicate_submissions
def create_tournament(request: UserRequest, slug: str | None = None) -> HttpResponse:
    course = _get_managed_course(request, slug)
    form = TournamentForm(request.POST or None, course)
    if form.is_valid():
        with report_form_errors(form):
            return redirect(management.create_tournament(request.user, form.instance, form.load_versions()))
    return render_form(request, "tournaments/new.html", form, course=course)


@login_required
@require_POST
def show_estimate(request: UserRequest, slug: str | None = None) -> HttpResponse:
    """Render the estimate for a partially filled form. An invalid field keeps its default value."""
    course = _get_managed_course(request, slug)
    form = TournamentForm(request.POST, course)
    form.full_clean()
    context: dict[str, object] = {}
    if not {"rules", "clock", "pairs", "max_pairs", "swiss_rounds"} & set(form.errors):
        entrant_count = len(form.load_versions()) + (form.cleaned_data.get("expected") or 0)
        if entrant_count >= MIN_ENTRANTS:
            estimate = estimate_tournament(form.instance, entrant_count)
            context = {"estimate": estimate, "max_duration": format_duration(estimate.max_duration.total_seconds())}
            if estimate.typical_duration:
                context["typical_duration"] = format_duration(estimate.typical_duration.total_seconds())
    return render(request, "tournaments/new.html#estimate", context)


def _get_managed_course(request: UserRequest, slug: str | None) -> Course | None:
    course = get_course_or_404(request.user, slug) if slug else None
    require_organiser(request.user, course)
    return course
