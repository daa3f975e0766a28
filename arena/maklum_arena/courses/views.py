"""The list of courses, and a course's first tab, settings and history."""

from copy import copy

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from maklum_arena.assignments.selectors.receipts import build_assignment_list_context
from maklum_arena.common.course_pages import open_course_page
from maklum_arena.common.course_permissions import can_create_course, get_course_or_404, get_role, require_instructor
from maklum_arena.common.http import UserRequest, render_form, report_errors_as_messages, report_form_errors
from maklum_arena.common.idempotency import deduplicate_submissions
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.courses.forms import (
    CopyCourseForm,
    CourseSettingsForm,
    LadderSettingsForm,
    NewCourseForm,
    PurgeCourseForm,
)
from maklum_arena.courses.selectors import describe_event_targets, get_course_events, get_visible_courses
from maklum_arena.courses.services import management, purge
from maklum_arena.ladders.services.course_ladders import get_course_ladder, update_course_ladder
from maklum_arena.models import Course
from maklum_arena.rosters.selectors import get_pending_invitations


@login_required
def list_courses(request: UserRequest) -> HttpResponse:
    page = paginate_queryset(request, get_visible_courses(request.user))
    context = {
        "page": page,
        "rows": [(course, get_role(request.user, course.pk)) for course in page.items],
        "invitations": get_pending_invitations(request.user),
        "can_create_course": can_create_course(request.user),
    }
    return render(request, "courses/list.html", context)


@login_required
@deduplicate_submissions
def create_course(request: UserRequest) -> HttpResponse:
    management.require_course_creator(request.user)
    form = NewCourseForm(request.POST or None)
    if form.is_valid():
        with report_form_errors(form):
            return redirect(management.create_course(request.user, form.instance))
    return render_form(request, "courses/new.html", form)


@login_required
def show_course(request: UserRequest, slug: str) -> HttpResponse:
    course = get_course_or_404(request.user, slug)
    with open_course_page(request, course, "course") as context:
        context |= build_assignment_list_context(request.user, course)
        context["has_students"] = course.memberships.filter(role="student").exists
        return render(request, "courses/course.html", context)


@login_required
def edit_course(request: UserRequest, slug: str) -> HttpResponse:
    course = _get_instructed_course(request, slug)
    # A model form writes invalid values to its instance, which the page's heading shows.
    form = CourseSettingsForm(request.POST or None, copy(course))
    with open_course_page(request, course, "course-settings") as context:
        if form.is_valid():
            with report_form_errors(form):
                management.update_course(request.user, course, **form.cleaned_data)
                messages.success(request, _("The settings are saved."))
                return redirect("course-settings", slug)
        context |= {"ladder": get_course_ladder(course), "can_create_course": can_create_course(request.user)}
        return render_form(request, "courses/settings.html", form, **context)


@login_required
def edit_course_ladder(request: UserRequest, slug: str) -> HttpResponse:
    course = _get_instructed_course(request, slug)
    form = LadderSettingsForm(request.POST or None, instance=get_course_ladder(course))
    with open_course_page(request, course, "course-settings") as context:
        if form.is_valid():
            with report_form_errors(form):
                update_course_ladder(request.user, course, **form.cleaned_data)
                return redirect("course-settings", slug)
        return render_form(request, "courses/ladder_settings.html", form, **context)


@login_required
@require_POST
def archive_course(request: UserRequest, slug: str) -> HttpResponse:
    with report_errors_as_messages(request):
        management.archive_course(request.user, get_course_or_404(request.user, slug))
    return redirect("course-settings", slug)


@login_required
@require_POST
def unarchive_course(request: UserRequest, slug: str) -> HttpResponse:
    with report_errors_as_messages(request):
        management.unarchive_course(request.user, get_course_or_404(request.user, slug))
    return redirect("course-settings", slug)


@login_required
@deduplicate_submissions
def copy_course(request: UserRequest, slug: str) -> HttpResponse:
    course = _get_instructed_course(request, slug)
    management.require_course_creator(request.user)
    form = CopyCourseForm(request.POST or None, initial={"name": course.name})
    if form.is_valid():
        with report_form_errors(form):
            return redirect(management.copy_course(request.user, course, **form.cleaned_data))
    with open_course_page(request, course, "course-settings") as context:
        return render_form(request, "courses/copy.html", form, **context)


@login_required
def purge_course(request: UserRequest, slug: str) -> HttpResponse:
    course = _get_instructed_course(request, slug)
    form = PurgeCourseForm(request.POST or None)
    if form.is_valid():
        with report_form_errors(form):
            purge.purge_course(request.user, course)
            messages.success(request, _("The students' data is deleted."))
            return redirect("course-settings", slug)
    with open_course_page(request, course, "course-settings") as context:
        return render_form(request, "courses/purge.html", form, effect=purge.count_purged_rows(course), **context)


@login_required
def show_course_history(request: UserRequest, slug: str) -> HttpResponse:
    course = get_course_or_404(request.user, slug)
    page = paginate_queryset(request, get_course_events(request.user, course))
    with open_course_page(request, course, "course-settings") as context:
        rows = zip(page.items, describe_event_targets(page.items), strict=True)
        return render(request, "courses/history.html", {"page": page, "rows": rows, **context})


def _get_instructed_course(request: UserRequest, slug: str) -> Course:
    course = get_course_or_404(request.user, slug)
    require_instructor(request.user, course)
    return course
