"""A course's Bots tab."""

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render

from maklum_arena.bots.forms import BotSearchForm
from maklum_arena.bots.selectors import get_course_bots
from maklum_arena.common.bot_authors import get_bot_authors
from maklum_arena.common.course_pages import open_course_page
from maklum_arena.common.course_permissions import get_course_or_404
from maklum_arena.common.http import UserRequest
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.visibility import build_author_filter


@login_required
def list_course_bots(request: UserRequest, slug: str) -> HttpResponse:
    user = request.user
    course = get_course_or_404(user, slug)
    with open_course_page(request, course, "course-bots") as context:
        own_bots = get_course_bots(user, course).filter(build_author_filter(user))
        context["own_page"] = paginate_queryset(request, own_bots, "pk", cursor="own")
        if context["is_course_staff"]:
            form = BotSearchForm(request.GET)
            form.is_valid()
            page = paginate_queryset(request, get_course_bots(user, course, **form.cleaned_data), "pk")
            context |= {"form": form, "page": page, "authors": get_bot_authors(user, course.pk, page.items)}
        return render(request, "bots/course_bots.html", context)
