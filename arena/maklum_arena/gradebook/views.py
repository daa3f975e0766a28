"""The gradebook's pages, for course staff."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from maklum_arena.assignments.grading import GradeStatus
from maklum_arena.assignments.selectors.grades import compute_course_grades, compute_grades, evaluate_submissions
from maklum_arena.assignments.selectors.problems import list_grading_problems
from maklum_arena.assignments.services import grades as services
from maklum_arena.common.course_pages import open_course_page
from maklum_arena.common.course_permissions import require_instructor
from maklum_arena.common.http import UserRequest, report_errors_as_messages, report_form_errors
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.gradebook import selectors
from maklum_arena.gradebook.exports import build_grades_response, select_moodle_students, sum_points
from maklum_arena.gradebook.forms import ExportForm, OverrideForm, StudentFilterForm
from maklum_arena.gradebook.selectors import get_staff_assignment, get_staff_course, get_student_or_404, get_students
from maklum_arena.gradebook.source_archive import build_sources_response
from maklum_arena.models import Assignment, Course


@login_required
def show_gradebook(request: UserRequest, slug: str) -> HttpResponse:
    course = get_staff_course(request.user, slug)
    form = StudentFilterForm(request.GET, course)
    page = paginate_queryset(request, form.get_students(request.user), "pk")
    table = compute_course_grades(course, page.items)
    urls = {assignment: reverse("assignment-grades", args=[assignment.pk]) for assignment in table}
    rows = []
    for student in page.items:
        cells = [(f"{urls[assignment]}{student.pk}/", grades[student.pk]) for assignment, grades in table.items()]
        rows.append((student, cells, sum_points([grade.points for _url, grade in cells])))
    max_points = sum_points([assignment.max_points for assignment in table])
    return _render_page(
        request, course, "gradebook", form=form, page=page, rows=rows, assignments=urls.items(), max_points=max_points
    )


@login_required
def show_grades(request: UserRequest, pk: int) -> HttpResponse:
    assignment = get_staff_assignment(request.user, pk)
    form = StudentFilterForm(request.GET, assignment.course, assignment)
    page = paginate_queryset(request, form.get_students(request.user), "pk")
    grades = compute_grades(assignment, page.items)
    return _render_page(
        request,
        assignment.course,
        "grades",
        assignment=assignment,
        form=form,
        page=page,
        rows=[(student, grades[student.pk]) for student in page.items],
        is_pending=any(grade.status == GradeStatus.PENDING for grade in grades.values()),
    )


@login_required
def show_student_grade(request: UserRequest, pk: int, member_id: int) -> HttpResponse:
    """A POST overrides the grade."""
    assignment = get_staff_assignment(request.user, pk)
    student = get_student_or_404(assignment.course, member_id)
    form = OverrideForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with report_form_errors(form):
            services.override_grade(request.user, assignment, student, **form.cleaned_data)
            messages.success(request, _("The grade is overridden."))
            return redirect("student-grade", pk, member_id)
    grade = compute_grades(assignment, [student])[student.pk]
    if grade.override:
        form.initial = {"points": grade.override.points, "reason": grade.override.reason}
    page = paginate_queryset(request, selectors.get_student_submissions(assignment, student))
    evaluations = evaluate_submissions([assignment], page.items).values()
    context = {"student": student, "grade": grade, "form": form, "page": page, "evaluations": evaluations}
    context["is_pending"] = grade.computed_points is None
    return _render_page(request, assignment.course, "student_grade", assignment=assignment, **context)


@login_required
@require_POST
def remove_override(request: UserRequest, pk: int, member_id: int) -> HttpResponse:
    assignment = get_staff_assignment(request.user, pk)
    with report_errors_as_messages(request):
        services.override_grade(request.user, assignment, get_student_or_404(assignment.course, member_id), None)
        messages.success(request, _("The override is removed."))
    return redirect("student-grade", pk, member_id)


@login_required
def regrade_submissions(request: UserRequest, pk: int, member_id: int | None = None) -> HttpResponse:
    assignment = get_staff_assignment(request.user, pk)
    student = None if member_id is None else get_student_or_404(assignment.course, member_id)
    if request.method == "POST":
        with report_errors_as_messages(request):
            count = services.regrade_assignment(request.user, assignment, student)
            messages.success(request, _("Submissions queued for grading: %(count)d.") % {"count": count})
        return redirect("student-grade", pk, member_id) if student else redirect("assignment-grades", pk)
    submissions = selectors.get_student_submissions(assignment, student) if student else assignment.submissions
    context = {"student": student, "submission_count": submissions.count()}
    return _render_page(request, assignment.course, "regrade", assignment=assignment, **context)


@login_required
def release_grades(request: UserRequest, pk: int) -> HttpResponse:
    assignment = get_staff_assignment(request.user, pk)
    require_instructor(request.user, assignment.course)
    if request.method == "POST":
        with report_errors_as_messages(request):
            services.release_grades(request.user, assignment)
            messages.success(request, _("Students can now see their points and graded games."))
        return redirect("assignment-grades", pk)
    context: dict[str, Any] = {
        "preview": selectors.build_release_preview(assignment),
        "problems": list_grading_problems(assignment),
    }
    context["is_before_deadline"] = timezone.now() <= assignment.deadline
    return _render_page(request, assignment.course, "release", assignment=assignment, **context)


@login_required
@require_POST
def withdraw_release(request: UserRequest, pk: int) -> HttpResponse:
    assignment = get_staff_assignment(request.user, pk)
    with report_errors_as_messages(request):
        services.withdraw_release(request.user, assignment)
        messages.success(request, _("Points and graded games are hidden from students again."))
    return redirect("assignment-grades", pk)


@login_required
def export_course_grades(request: UserRequest, slug: str) -> HttpResponse:
    return _export_grades(request, get_staff_course(request.user, slug), None)


@login_required
def export_assignment_grades(request: UserRequest, pk: int) -> HttpResponse:
    assignment = get_staff_assignment(request.user, pk)
    return _export_grades(request, assignment.course, assignment)


@login_required
def download_sources(request: UserRequest, pk: int) -> StreamingHttpResponse:
    return build_sources_response(get_staff_assignment(request.user, pk))


def _export_grades(request: UserRequest, course: Course, assignment: Assignment | None) -> HttpResponse:
    """Without a valid query, show the form."""
    form = ExportForm(request.GET or None)
    if form.is_valid():
        data = form.cleaned_data
        return build_grades_response(course, assignment, data["format"], missing_as_zero=data["missing_as_zero"])
    assignments = (
        [assignment] if assignment else course.assignments.exclude(tournament=None).select_related("tournament")
    )
    moodle_column, known_students = select_moodle_students(get_students(course))
    return _render_page(
        request,
        course,
        "export",
        assignment=assignment,
        form=form,
        pending_count=selectors.filter_pending(get_students(course), assignment).count() if assignment else 0,
        is_tournament_pending=any(map(selectors.is_tournament_pending, assignments)),
        moodle_column=moodle_column,
        page=paginate_queryset(request, get_students(course).exclude(pk__in=known_students.values("pk")), "pk"),
    )


def _render_page(request: UserRequest, course: Course, name: str, **context: Any) -> HttpResponse:
    with open_course_page(request, course, "course-gradebook") as base_context:
        return render(request, f"gradebook/{name}.html", base_context | context)
