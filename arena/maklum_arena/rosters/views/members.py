"""The roster page, one member's page and its actions, and a member's own row."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from maklum_arena.common.course_pages import open_course_page
from maklum_arena.common.course_permissions import get_course_or_404, is_course_staff, require_instructor
from maklum_arena.common.http import (
    UserRequest,
    parse_integer,
    render_form,
    report_errors_as_messages,
    report_form_errors,
)
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.public_urls import build_public_url
from maklum_arena.models import Course, Membership
from maklum_arena.rosters.exports import export_roster
from maklum_arena.rosters.forms import MemberForm, NicknameForm
from maklum_arena.rosters.selectors import count_members, get_member_or_404, get_members, get_sections
from maklum_arena.rosters.services.claims import get_claim_path
from maklum_arena.rosters.services.members import (
    change_nickname,
    get_own_member_or_404,
    save_member,
    set_dropped,
    unlink_member,
)
from maklum_arena.rosters.services.passwords import get_resettable_account

_PAGE_SIZE = 50


@login_required
def list_members(request: UserRequest, slug: str) -> HttpResponse:
    course = get_course_or_404(request.user, slug)
    filters = {name: request.GET.get(name, "") for name in ("search", "section", "state")}
    members = get_members(request.user, course, **filters)
    with open_course_page(request, course, "course-members") as context:
        context |= filters | {
            "page": paginate_queryset(request, members, "pk", _PAGE_SIZE),
            "sections": get_sections(course),
            "counts": count_members(course),
        }
        return render(request, "rosters/members.html", context)


@login_required
def download_roster(request: UserRequest, slug: str) -> HttpResponse:
    return export_roster(request.user, get_course_or_404(request.user, slug))


@login_required
@never_cache
def edit_member(request: UserRequest, slug: str, pk: int | None = None) -> HttpResponse:
    """Adds a member if `pk` is None."""
    course = get_course_or_404(request.user, slug)
    require_instructor(request.user, course)
    member = None if pk is None else get_member_or_404(course, pk)
    form = MemberForm(request.POST or None, initial=_get_initial_values(member) if member else None)
    if member and member.user:
        del form.fields["username"]
    if form.is_valid():
        with report_form_errors(form):
            values = {name: form.cleaned_data[name] for name in form.changed_data} if member else form.cleaned_data
            saved_member = save_member(request.user, course, pk, values)
            messages.success(request, _("Saved."))
            return _redirect_to_roster(request, course) if member else redirect("course-member", slug, saved_member.pk)
    with open_course_page(request, course, "course-members") as context:
        if member and not (member.user or member.dropped_at):
            context["claim_url"] = build_public_url(request, get_claim_path(member))
        context["can_reset_password"] = member and get_resettable_account(member)
        return render_form(request, "rosters/member.html", form, member=member, **context)


@login_required
@require_POST
def change_dropped(request: UserRequest, slug: str, is_dropped: bool) -> HttpResponse:
    course = get_course_or_404(request.user, slug)
    member_ids = [parse_integer(text, 2**53) or 0 for text in request.POST.getlist("member")]
    with report_errors_as_messages(request):
        count = set_dropped(request.user, course, member_ids, is_dropped=is_dropped)
        message = _("Members dropped: %(count)d.") if is_dropped else _("Members restored: %(count)d.")
        messages.success(request, message % {"count": count})
    return _redirect_to_roster(request, course)


@login_required
@require_POST
def unlink_account(request: UserRequest, slug: str, pk: int) -> HttpResponse:
    course = get_course_or_404(request.user, slug)
    with report_errors_as_messages(request):
        unlink_member(request.user, course, pk)
    if is_course_staff(request.user, course.pk):
        return redirect("course-member", slug, pk)
    return redirect("home")


@login_required
def show_own_member(request: UserRequest, slug: str) -> HttpResponse:
    course = get_course_or_404(request.user, slug)
    member = get_own_member_or_404(request.user, course)
    form = NicknameForm(request.POST or None, initial={"nickname": member.nickname})
    if form.is_valid():
        with report_form_errors(form, "nickname"):
            change_nickname(request.user, course, form.cleaned_data["nickname"])
            messages.success(request, _("Saved."))
            return redirect("course-own-member", slug)
    with open_course_page(request, course, "course-own-member") as context:
        return render_form(request, "rosters/own_member.html", form, member=member, **context)


def _get_initial_values(member: Membership) -> dict[str, str]:
    values = {name: getattr(member, name) for name in MemberForm.base_fields if name != "username"}
    is_invited = not member.is_invitation_declined
    return values | {"username": member.invited_user.username if member.invited_user and is_invited else ""}


def _redirect_to_roster(request: UserRequest, course: Course) -> HttpResponse:
    """An instructor may have just given up the right to see it."""
    return redirect("course-members", course.slug) if is_course_staff(request.user, course.pk) else redirect("home")
