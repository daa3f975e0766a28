"""Template filters of the gradebook and of copy detection. A table has too many cells for an `include` in each."""

import math

from django.template import Library
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from maklum_arena.assignments.grading import CheckResult, Grade, GradeStatus
from maklum_arena.models import Membership

register = Library()


@register.filter
def format_percent(share: float | None, digit_count: int = 1) -> str:
    """Rounded down, so that a score just below a threshold or below 100% is never shown as reaching it."""
    if share is None:
        return "–"
    scale = 10**digit_count
    return f"{math.floor(round(share * 100 * scale, 6)) / scale:g}%"


@register.filter
def render_student(student: Membership) -> SafeString:
    details = [student.student_id or student.email, student.nickname, "" if student.user_id else _("unclaimed")]
    name = student.name or student.identifier
    return format_html('{}<span class="detail">{}</span>', name, " · ".join(filter(None, details)))


@register.filter
def render_grade(grade: Grade) -> str:
    if grade.points is None:
        return format_html('<span class="tag pending">{}</span>', _("pending"))
    if grade.status == GradeStatus.MISSING and not grade.points:
        classes, label = ("tag bad", _("too late")) if grade.is_too_late else ("tag", _("missing"))
        return format_html('<span class="{}">{}</span>', classes, label)
    points = f"{grade.points:.10g}"
    return format_html('{}<abbr title="{}">*</abbr>', points, _("overridden")) if grade.override else points


@register.filter
def render_check_score(result: CheckResult) -> str:
    """A link to the graded games, if there are any."""
    if result.score is None:
        return "–"
    values = ("good", "✓") if result.passed else ("bad", "✗")
    text = format_html('<span class="{0}">{2} {1}</span>', *values, format_percent(result.score))
    return (
        format_html('<a href="{}">{}</a>', reverse("match", args=[result.match_id]), text) if result.match_id else text
    )
