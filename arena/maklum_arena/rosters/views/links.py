"""The pages on which an instructor prints and reissues personal links, and issues a password link."""

import io
from urllib.parse import urlsplit

import segno
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from maklum_arena.common.course_pages import open_course_page
from maklum_arena.common.course_permissions import get_course_or_404
from maklum_arena.common.csv_files import build_csv_response
from maklum_arena.common.http import UserRequest, report_errors_as_messages
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.common.public_urls import build_public_url
from maklum_arena.rosters.selectors import get_member_or_404, get_sections
from maklum_arena.rosters.services.claims import format_claim_code, get_claim_path, get_unclaimed_rows, reissue_links
from maklum_arena.rosters.services.passwords import issue_student_password_path

_SLIPS_PER_PAGE = 120


@login_required
@never_cache
def show_link_sheet(request: UserRequest, slug: str) -> HttpResponse:
    course = get_course_or_404(request.user, slug)
    section = request.GET.get("section", "")
    rows = get_unclaimed_rows(request.user, course, section)
    page = paginate_queryset(request, rows.select_related(None), "pk", _SLIPS_PER_PAGE)
    join_url = build_public_url(request, reverse("claim-code"))
    with open_course_page(request, course, "course-members") as context:
        context |= {
            "page": page,
            "slips": [(member, format_claim_code(member)) for member in page.items],
            "link_count": rows.count(),
            "join_url": join_url,
            "is_loopback_url": urlsplit(join_url).hostname in ("localhost", "127.0.0.1", "::1"),
            "section": section,
            "sections": get_sections(course),
        }
        return render(request, "rosters/link_sheet.html", context)


@login_required
@never_cache
def download_links(request: UserRequest, slug: str) -> HttpResponse:
    """For a mail merge."""
    course = get_course_or_404(request.user, slug)
    rows = [
        (
            member.student_id,
            member.name,
            member.email,
            member.section,
            build_public_url(request, get_claim_path(member)),
        )
        for member in get_unclaimed_rows(request.user, course, request.GET.get("section", "")).order_by("pk")
    ]
    return build_csv_response([("student_id", "name", "email", "section", "link"), *rows], f"{slug}-links.csv")


@login_required
@never_cache
def show_qr_code(request: UserRequest, slug: str, pk: int) -> HttpResponse:
    """A separate request, because encoding a sheet's codes would take most of a second."""
    member = get_object_or_404(get_unclaimed_rows(request.user, get_course_or_404(request.user, slug)), pk=pk)
    image = io.BytesIO()
    segno.make_qr(build_public_url(request, get_claim_path(member))).save(image, "svg", light="white", omitsize=True)
    return HttpResponse(image.getvalue(), "image/svg+xml")


@login_required
@require_POST
def replace_links(request: UserRequest, slug: str, pk: int | None = None) -> HttpResponse:
    course = get_course_or_404(request.user, slug)
    section = request.GET.get("section", "")
    with report_errors_as_messages(request):
        count = reissue_links(request.user, course, section, pk)
        messages.success(request, _("Links replaced: %(count)d.") % {"count": count})
    if pk is not None:
        return redirect("course-member", slug, pk)
    return redirect(reverse("course-links", args=[slug], query={"section": section}))


@login_required
@require_POST
@never_cache
def issue_password_link(request: UserRequest, slug: str, pk: int) -> HttpResponse:
    course = get_course_or_404(request.user, slug)
    with report_errors_as_messages(request):
        url = build_public_url(request, issue_student_password_path(request.user, course, pk))
        with open_course_page(request, course, "course-members") as context:
            context |= {"member": get_member_or_404(course, pk), "password_url": url}
            return render(request, "rosters/password_link.html", context)
    return redirect("course-member", slug, pk)
