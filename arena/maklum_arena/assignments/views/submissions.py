"""An assignment's page with its submission form, and receipts."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render

from maklum_arena.assignments.downloads import build_starter_response
from maklum_arena.assignments.forms import SubmissionForm
from maklum_arena.assignments.grading import GradeStatus, count_late_days
from maklum_arena.assignments.markdown import render_markdown
from maklum_arena.assignments.selectors.access import (
    can_see_scores,
    can_see_starts,
    get_assignment_or_404,
    get_submission_or_404,
)
from maklum_arena.assignments.selectors.grades import compute_grades
from maklum_arena.assignments.selectors.problems import list_grading_problems
from maklum_arena.assignments.selectors.receipts import build_receipts, build_result_filter, get_own_submissions
from maklum_arena.assignments.services.submissions import submit_upload, submit_version
from maklum_arena.common.course_pages import open_course_page
from maklum_arena.common.database import get_database_time
from maklum_arena.common.http import UserRequest, render_form, report_form_errors
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.submission_windows import add_calendar_days
from maklum_arena.models import Assignment, Membership, StarterCode, Version

_SUBMISSIONS_PER_PAGE = 10


@login_required
def show_assignment(request: UserRequest, pk: int) -> HttpResponse:
    assignment = get_assignment_or_404(request.user, pk)
    data = request.POST if request.method == "POST" else None
    form = SubmissionForm(data, request.FILES or None, request.user, assignment)
    if form.is_valid():
        with report_form_errors(form):
            if version_id := form.cleaned_data.get("version"):
                return redirect(submit_version(request.user, assignment, Version.objects.get(pk=version_id)))
            return redirect(
                submit_upload(request.user, assignment, form.cleaned_data["name"], form.cleaned_data["file"])
            )

    with open_course_page(request, assignment.course, "course") as context:
        context |= {
            "assignment": assignment,
            "description": render_markdown(assignment.description),
            "starter_code": StarterCode.objects.filter(assignment=assignment).only("filename").first(),
            "deadline": assignment.deadline,
            "can_see_scores": can_see_scores(request.user, assignment),
            "can_see_starts": can_see_starts(request.user, assignment),
            "problems": list_grading_problems(assignment) if context["is_course_staff"] else [],
        }
        if context["membership"]:
            context |= _build_member_context(request, assignment, context["membership"])
        zone = assignment.course.zone_info
        context["last_late_time"] = add_calendar_days(context["deadline"], assignment.max_late_days, zone)
        context["late_days_now"] = count_late_days(get_database_time(), context["deadline"], zone)
        return render_form(request, "assignments/assignment.html", form, **context)


def _build_member_context(request: UserRequest, assignment: Assignment, membership: Membership) -> dict[str, Any]:
    grade = compute_grades(assignment, [membership])[membership.pk]
    page = paginate_queryset(request, get_own_submissions(request.user, assignment), size=_SUBMISSIONS_PER_PAGE)
    receipts = build_receipts(request.user, assignment, page.items)
    team_submissions = assignment.submissions.filter(version__bot__team=membership.team_id or 0)
    return {
        "grade": grade,
        "has_missed_team_submission": not receipts and team_submissions.exists(),
        "deadline": grade.deadline,
        "check_results": build_result_filter(request.user, assignment)(grade.checks),
        "page": page,
        "receipts": receipts,
        "is_pending": GradeStatus.PENDING in {grade.status, *(receipt.status for receipt in receipts)},
    }


@login_required
def show_submission(request: UserRequest, pk: int) -> HttpResponse:
    submission = get_submission_or_404(request.user, pk)
    assignment = submission.assignment
    with open_course_page(request, assignment.course, "course") as context:
        context |= {
            "assignment": assignment,
            "submission": submission,
            "receipt": build_receipts(request.user, assignment, [submission])[0],
            "can_see_scores": can_see_scores(request.user, assignment),
            "can_see_starts": can_see_starts(request.user, assignment),
            "problems": list_grading_problems(assignment, submission=submission) if context["is_course_staff"] else [],
        }
        return render(request, "assignments/submission.html", context)


@login_required
def download_starter_code(request: UserRequest, pk: int) -> HttpResponse:
    return build_starter_response(get_assignment_or_404(request.user, pk))
