"""Staff pages: create, edit and delete an assignment, and extend its deadline."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from maklum_arena.assignments.forms import AssignmentForm, CheckFormSet, ExtensionForm
from maklum_arena.assignments.selectors.access import get_assignment_or_404
from maklum_arena.assignments.services import extensions, management
from maklum_arena.assignments.services.checks import CheckInput
from maklum_arena.common.course_pages import open_course_page
from maklum_arena.common.course_permissions import get_course_or_404, require_course_staff, require_instructor
from maklum_arena.common.http import (
    UserRequest,
    parse_integer,
    render_form,
    report_errors_as_messages,
    report_form_errors,
)
from maklum_arena.common.idempotency import deduplicate_submissions
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.models import Assignment, StarterCode, User


@login_required
@deduplicate_submissions
def create_assignment(request: UserRequest, slug: str) -> HttpResponse:
    return _handle_assignment_form(request, Assignment(course=get_course_or_404(request.user, slug)))


@login_required
def edit_assignment(request: UserRequest, pk: int) -> HttpResponse:
    return _handle_assignment_form(request, get_assignment_or_404(request.user, pk))


def _handle_assignment_form(request: UserRequest, assignment: Assignment) -> HttpResponse:
    require_instructor(request.user, assignment.course)
    with open_course_page(request, assignment.course, "course") as context:
        data = request.POST if request.method == "POST" else None
        form = AssignmentForm(data, request.FILES or None, instance=assignment)
        formset = CheckFormSet(data, request.user, assignment)
        starter_code = None
        if form.is_valid() and form.cleaned_data["starter"]:
            with report_form_errors(form, "starter"):
                starter_code = management.read_starter_code(form.cleaned_data["starter"])
        if form.is_valid() and formset.is_valid():
            with report_form_errors(form):
                return redirect(_save_assignment(request.user, form, formset.get_check_inputs(), starter_code))
        submission_count = assignment.submissions.count() if assignment.pk else 0
        context |= {"assignment": assignment, "formset": formset, "submission_count": submission_count}
        return render_form(request, "assignments/edit.html", form, **context)


@transaction.atomic
def _save_assignment(
    user: User, form: AssignmentForm, checks: list[CheckInput], starter_code: StarterCode | None
) -> Assignment:
    if form.instance.pk:
        assignment = management.update_assignment(user, form.instance, form.get_model_fields(), checks)
    else:
        assignment = management.create_assignment(user, form.instance.course, form.get_model_fields(), checks)
    if starter_code or form.cleaned_data.get("remove_starter"):
        management.set_starter_code(user, assignment, starter_code)
    return assignment


@login_required
def delete_assignment(request: UserRequest, pk: int) -> HttpResponse:
    assignment = get_assignment_or_404(request.user, pk)
    require_instructor(request.user, assignment.course)
    if request.method == "POST":
        with report_errors_as_messages(request):
            management.delete_assignment(request.user, assignment)
        return redirect(assignment.course)
    with open_course_page(request, assignment.course, "course") as context:
        return render(request, "assignments/delete.html", context | {"assignment": assignment})


@login_required
def manage_extensions(request: UserRequest, pk: int) -> HttpResponse:
    assignment = get_assignment_or_404(request.user, pk)
    course = assignment.course
    require_course_staff(request.user, course)
    member = course.memberships.filter(pk=parse_integer(request.GET.get("member"), 2**53) or 0).first()
    with open_course_page(request, course, "course") as context:
        form = ExtensionForm(request.POST if request.method == "POST" else None, course, member)
        if form.is_valid():
            with report_form_errors(form):
                values = form.cleaned_data
                extensions.grant_extension(request.user, assignment, membership=values.pop("student"), **values)
                messages.success(request, _("The extension is saved."))
                return redirect("assignment-extensions", pk)
        page = paginate_queryset(request, assignment.extensions.select_related("membership"))
        return render_form(request, "assignments/extensions.html", form, assignment=assignment, page=page, **context)


@login_required
@require_POST
def revoke_extension(request: UserRequest, pk: int, extension_id: int) -> HttpResponse:
    assignment = get_assignment_or_404(request.user, pk)
    require_course_staff(request.user, assignment.course)
    with report_errors_as_messages(request):
        extensions.revoke_extension(request.user, get_object_or_404(assignment.extensions, pk=extension_id))
    return redirect("assignment-extensions", pk)
