"""Views of challenges and private tests."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from maklum_arena.challenges import services
from maklum_arena.challenges.forms import ChallengeForm
from maklum_arena.common.http import (
    UserRequest,
    get_ladder_or_default,
    render_form,
    report_errors_as_messages,
    report_form_errors,
)
from maklum_arena.common.idempotency import deduplicate_submissions
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.permissions import require_bot_manager
from maklum_arena.common.visibility import get_version_or_404
from maklum_arena.models import Comparison


@login_required
@deduplicate_submissions
def create_challenge(request: UserRequest, pk: int) -> HttpResponse:
    opponent = get_version_or_404(request.user, pk)
    form = ChallengeForm(request.user, opponent, request.POST or None)
    if form.is_valid():
        with report_form_errors(form):
            data = form.cleaned_data
            match = services.create_challenge(request.user, data["own"], opponent, data["pairs"], data["ladder"])
            return redirect(match)
    return render_form(request, "challenges/challenge.html", form, opponent=opponent)


@login_required
@require_POST
def start_comparison(request: UserRequest, pk: int) -> HttpResponse:
    version = get_version_or_404(request.user, pk)
    with report_errors_as_messages(request):
        ladder = get_ladder_or_default(request.POST.get("ladder"), request.user, version.bot.course_id)
        return redirect(services.start_comparison(request.user, version, ladder))
    return redirect(version)


@login_required
def show_comparison(request: HttpRequest, pk: int) -> HttpResponse:
    comparison = get_object_or_404(
        Comparison.objects.select_related("version__bot__owner", "baseline__bot__owner"), pk=pk
    )
    require_bot_manager(request.user, comparison.version.bot)
    page = paginate_queryset(request, comparison.matches.prefetch_sides(), size=10)
    return render(request, "challenges/comparison.html", {"comparison": comparison, "page": page})


@login_required
@require_POST
def stop_comparison(request: UserRequest, pk: int) -> HttpResponse:
    comparison = get_object_or_404(Comparison, pk=pk)
    services.stop_comparison(request.user, comparison)
    return redirect(comparison)
