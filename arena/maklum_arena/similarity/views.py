"""Copy detection's pages, for course staff."""

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.safestring import mark_safe

from maklum_arena.common.course_pages import open_course_page
from maklum_arena.common.http import UserRequest
from maklum_arena.common.pagination import paginate_queryset
from maklum_arena.gradebook.selectors import get_staff_assignment
from maklum_arena.similarity import selectors
from maklum_arena.similarity.ranking import MAX_STORED_PAIRS
from maklum_sandbox.similarity import MAX_CODE_BYTES
from maklum_sandbox.similarity.excerpts import render_regions

_PAGE_SIZE = 15
"""A row lists two teams."""


@login_required
def list_pairs(request: UserRequest, pk: int) -> HttpResponse:
    assignment = get_staff_assignment(request.user, pk)
    report, status = selectors.get_report(assignment)
    page = paginate_queryset(request, selectors.get_pairs(assignment), "rank", _PAGE_SIZE)
    with open_course_page(request, assignment.course, "course-gradebook") as context:
        context |= {
            "assignment": assignment,
            "report": report,
            "is_pending": status == "pending",
            "page": page,
            "rows": selectors.load_sides(request.user, page.items),
            "max_pair_count": MAX_STORED_PAIRS,
            "max_kilobytes": MAX_CODE_BYTES // 1024,
        }
        return render(request, "similarity/pairs.html", context)


@login_required
def show_pair(request: UserRequest, pk: int, first_id: int, second_id: int) -> HttpResponse:
    assignment = get_staff_assignment(request.user, pk)
    row = selectors.get_pair_or_404(request.user, assignment, first_id, second_id)
    labels = [", ".join(member.name or member.identifier for member in side.members) for side in row.sides]
    regions_html = mark_safe(render_regions(*selectors.load_matching_code(row), labels))
    with open_course_page(request, assignment.course, "course-gradebook") as context:
        context |= {
            "assignment": assignment,
            "pair": row.pair,
            "sides": row.sides,
            "regions_html": regions_html,
            "next_pair": selectors.get_pairs(assignment).filter(rank__gt=row.pair.rank).order_by("rank").first(),
        }
        return render(request, "similarity/pair.html", context)
