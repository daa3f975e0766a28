"""The view of a ladder's standings."""

from itertools import pairwise

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from maklum_arena.common.bot_authors import get_bot_authors
from maklum_arena.common.course_pages import open_course_page
from maklum_arena.common.course_permissions import get_course_or_404, is_course_staff
from maklum_arena.common.http import get_ladder_or_default
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.visibility import get_authored_bots
from maklum_arena.events.topics import declare_topic, is_rendering_event
from maklum_arena.ladders import selectors
from maklum_arena.ladders.forms import StandingsFilterForm
from maklum_arena.ladders.services.course_ladders import get_course_ladder
from maklum_arena.models import Course, Ladder, Rating


def show_rankings(request: HttpRequest, slug: str | None = None) -> HttpResponse:
    ladder = get_ladder_or_default(slug, request.user)
    if ladder.course:
        return _render_course_rankings(request, ladder.course, ladder)
    return render(request, "ladders/rankings.html", _build_standings_context(request, ladder))


@login_required
def show_course_rankings(request: HttpRequest, slug: str) -> HttpResponse:
    course = get_course_or_404(request.user, slug)
    return _render_course_rankings(request, course, get_course_ladder(course))


def _render_course_rankings(request: HttpRequest, course: Course, ladder: Ladder | None) -> HttpResponse:
    with open_course_page(request, course, "course-ladder") as context:
        context |= _build_standings_context(request, ladder) if ladder else {}
        return render(request, "ladders/course_rankings.html", context)


def _build_standings_context(request: HttpRequest, ladder: Ladder) -> dict[str, object]:
    if is_rendering_event():
        own_bot_ids = get_authored_bots(request.user).filter(course=ladder.course_id).values_list("pk", flat=True)
        declare_topic(request, audience=(is_course_staff(request.user, ladder.course_id), frozenset(own_bot_ids)))
    form = StandingsFilterForm(request.GET)
    form.is_valid()
    page = paginate_queryset(request, selectors.get_standings(ladder, **form.cleaned_data), "rank")
    return {
        "ladder": ladder,
        "ladders": Ladder.objects.filter(course=ladder.course_id),
        "authors": get_bot_authors(request.user, ladder.course_id, [rating.version.bot for rating in page.items]),
        "form": form,
        "is_filtered": any(form.cleaned_data.values()),
        "page": page,
        "rows": _compute_interval_bars(page.items),
        # A ladder that an earlier release closed keeps its final order, which followed `elo`.
        "is_ordered_by_lower_bound": all(
            first.lower_bound >= second.lower_bound for first, second in pairwise(page.items)
        ),
    }


def _compute_interval_bars(ratings: list[Rating]) -> list[tuple[Rating, list[str]]]:
    """Pair each rating with its lower bound, Elo and upper bound, as percentages of the range of `ratings`."""
    low = min((rating.elo - rating.margin for rating in ratings), default=0)
    high = max((rating.elo + rating.margin for rating in ratings), default=0)
    return [
        (
            rating,
            [f"{(rating.elo + sign * rating.margin - low) / (high - low or 1):.1%}" for sign in (-1, 0, 1)],
        )
        for rating in ratings
    ]
