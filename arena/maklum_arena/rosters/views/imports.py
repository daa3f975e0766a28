"""The page that uploads a class list, previews it and imports it."""

import base64
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from maklum_arena.common.course_pages import open_course_page
from maklum_arena.common.course_permissions import get_course_or_404, require_instructor
from maklum_arena.common.http import UserRequest, render_form, report_form_errors
from maklum_arena.models import Course
from maklum_arena.rosters.class_lists.headers import Field
from maklum_arena.rosters.class_lists.tables import SheetChoiceError
from maklum_arena.rosters.forms import ClassListForm
from maklum_arena.rosters.services.import_plans import Outcome
from maklum_arena.rosters.services.imports import import_class_list, preview_import, read_class_list

_COLUMN_PREFIX = "column_"


@login_required
def import_roster(request: UserRequest, slug: str) -> HttpResponse:
    course = get_course_or_404(request.user, slug)
    require_instructor(request.user, course)
    form = ClassListForm(request.POST, request.FILES) if request.method == "POST" else ClassListForm()
    with open_course_page(request, course, "course-members") as context:
        if form.is_valid():
            with report_form_errors(form, "file"):
                return _preview_or_import(request, course, form, context)
        return render_form(request, "rosters/upload.html", form, **context)


def _preview_or_import(
    request: UserRequest, course: Course, form: ClassListForm, context: dict[str, Any]
) -> HttpResponse:
    content, sheet = form.cleaned_data["content"], form.cleaned_data["sheet"]
    context = context | {"content": base64.urlsafe_b64encode(content).decode(), "sheet": sheet}
    choices = {
        name.removeprefix(_COLUMN_PREFIX): field
        for name, field in request.POST.dict().items()
        if name.startswith(_COLUMN_PREFIX) and field
    }
    try:
        class_list = read_class_list(request.user, course, content, choices, sheet)
    except SheetChoiceError as error:
        return render(request, "rosters/choose_sheet.html", context | {"sheet_names": error.sheet_names})

    if "digest" not in request.POST:
        plan = preview_import(request.user, course, class_list)
    else:
        plan, is_applied = import_class_list(request.user, course, class_list, request.POST["digest"])
        if is_applied:
            counts = {outcome.value: len(plan.get_rows(outcome)) for outcome in Outcome}
            summary = _("Imported: %(added)d added, %(changed)d changed, %(returning)d returning.")
            messages.success(request, summary % counts)
            if not plan.missing_members:
                return redirect("course-members", course.slug)
            return render(request, "rosters/missing.html", context | {"members": plan.missing_members})
        messages.warning(request, _("Nothing was imported, because the columns or the roster changed. Check again."))
    context |= {
        "plan": plan,
        "layout": class_list.layout,
        "columns": [column for column in class_list.layout.columns if column.header or column.example],
        "fields": Field.choices,
        "groups": [(outcome, plan.get_rows(outcome)) for outcome in Outcome],
    }
    return render(request, "rosters/preview.html", context)
