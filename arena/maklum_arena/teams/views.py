"""The Teams tab: the list, a team's page, and the confirmations for joining and leaving."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import BigIntegerField
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from maklum_arena.common.course_pages import open_course_page
from maklum_arena.common.course_permissions import get_course_or_404, get_memberships, require_instructor
from maklum_arena.common.http import UserRequest, parse_integer, report_errors_as_messages, report_form_errors
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.permissions import get_readable_submissions
from maklum_arena.models import Course, Team
from maklum_arena.teams import selectors
from maklum_arena.teams.forms import CodeForm, NameForm, SearchForm, StudentForm
from maklum_arena.teams.services import formation, management

_TAB = "course-teams"


@login_required
def list_teams(request: UserRequest, slug: str) -> HttpResponse:
    course = get_course_or_404(request.user, slug)
    form = NameForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with report_form_errors(form, "name"):
            return _redirect_to_team(management.create_team(request.user, course, form.cleaned_data["name"]))
    search_form = SearchForm(request.GET)
    text = search_form.cleaned_data["search"] if search_form.is_valid() else ""
    with open_course_page(request, course, _TAB) as context:
        membership = context["membership"]
        if context["is_course_staff"]:
            students = selectors.search_students(request.user, course, text).filter(team=None)
            context["unassigned_page"] = paginate_queryset(request, students, "pk", cursor="after_student")
        context |= {
            "form": form,
            "code_form": CodeForm(),
            "search_form": search_form,
            "search": text,
            "page": paginate_queryset(request, selectors.search_teams(request.user, course, text), "pk"),
            "own_team": membership and membership.team,
            "closed_reason": formation.get_closed_reason(course),
        }
        return render(request, "teams/list.html", context)


@login_required
def show_team(request: UserRequest, slug: str, pk: int) -> HttpResponse:
    course = get_course_or_404(request.user, slug)
    team, step = selectors.get_team_or_404(course, pk), request.POST.get("step")
    name_form = NameForm(request.POST if step == "rename" else None, initial={"name": team.name})
    student_form = StudentForm(course, request.POST if step == "add" else None)
    if step == "add":
        require_instructor(request.user, course)  # Before validation, whose errors disclose the roster.
    if name_form.is_valid():
        with report_form_errors(name_form, "name"):
            management.rename_team(request.user, team, name_form.cleaned_data["name"])
            return _redirect_to_team(team)
    elif student_form.is_valid():
        with report_form_errors(student_form, "student"):
            management.add_member(request.user, team, student_form.cleaned_data["student"])
            return _redirect_to_team(team)
    elif step in ("code", "remove", "delete"):
        with report_errors_as_messages(request):
            if step == "code":
                management.replace_code(request.user, team)
            elif step == "remove":
                member_id = parse_integer(request.POST.get("member"), BigIntegerField.MAX_BIGINT) or 0
                management.remove_member(request.user, team, member_id)
            else:
                management.delete_team(request.user, team)
                return redirect(_TAB, slug)
        return _redirect_to_team(team)
    with open_course_page(request, course, _TAB) as context:
        context |= {"team": team, "name_form": name_form, "student_form": student_form}
        context |= _build_team_context(request, team, context["is_instructor"])
        return render(request, "teams/team.html", context)


def _build_team_context(request: UserRequest, team: Team, is_instructor: bool) -> dict[str, object]:
    if not selectors.can_see_team_details(request.user, team):
        return {}
    course, code = team.course, selectors.get_visible_code(request.user, team)
    is_member, closed_reason = selectors.is_team_member(request.user, team), formation.get_closed_reason(course)
    submissions = get_readable_submissions(request.user).filter(version__bot__team=team)
    submissions = submissions.select_related("assignment", "version__bot")
    return {
        "shows_details": True,
        "is_member": is_member,
        "closed_reason": closed_reason,
        "can_manage": is_instructor and not course.archived_at,
        "can_edit": (is_instructor or (is_member and not closed_reason)) and not course.archived_at,
        "code": code,
        "join_url": request.build_absolute_uri(reverse("team-join", args=[course.slug], query={"code": code or ""})),
        "bot_page": paginate_queryset(request, team.bots.filter(deleted_at=None), cursor="after_bot"),
        "submission_page": paginate_queryset(request, submissions),
    }


@login_required
def join_team(request: UserRequest, slug: str) -> HttpResponse:
    """A GET with `code`, which is the join link, shows the team and asks for confirmation."""
    course = _get_student_course(request, slug)
    form, team = CodeForm(request.POST if request.method == "POST" else request.GET or None), None
    if form.is_valid():
        with report_form_errors(form, "code"):
            if request.method == "POST":
                return _redirect_to_team(formation.join_team(request.user, course, form.cleaned_data["code"]))
            team = formation.find_team_by_code(course, form.cleaned_data["code"])
    with open_course_page(request, course, _TAB) as context:
        return render(request, "teams/join.html", context | {"form": form, "team": team})


@login_required
def leave_team(request: UserRequest, slug: str) -> HttpResponse:
    course = _get_student_course(request, slug)
    team = get_memberships(request.user)[course.pk].team
    if request.method == "POST" or team is None:
        with report_errors_as_messages(request):
            if team:
                formation.leave_team(request.user, course)
                messages.success(request, _("You left %(name)s.") % {"name": team})
        return redirect(_TAB, slug)
    with open_course_page(request, course, _TAB) as context:
        return render(request, "teams/leave.html", context | {"team": team})


def _get_student_course(request: UserRequest, slug: str) -> Course:
    course = get_course_or_404(request.user, slug)
    membership = get_memberships(request.user).get(course.pk)
    if membership is None or membership.is_course_staff:
        raise PermissionDenied(_("Only the course's students may do that."))
    return course


def _redirect_to_team(team: Team) -> HttpResponse:
    return redirect("team", team.course.slug, team.pk)
