"""Exports a roster as a class list that imports again."""

from django.http import HttpResponse

from maklum_arena.common.csv_files import build_csv_response
from maklum_arena.models import Course, User
from maklum_arena.rosters.selectors import get_members

_HEADER = "student_id", "name", "email", "section", "team", "username", "role"


def export_roster(user: User, course: Course) -> HttpResponse:
    rows = []
    for member in get_members(user, course).order_by("pk"):
        account = member.user or (None if member.is_invitation_declined else member.invited_user)
        team_name, username = member.team.name if member.team else "", account.username if account else ""
        rows.append((member.student_id, member.name, member.email, member.section, team_name, username, member.role))
    return build_csv_response([_HEADER, *rows], f"{course.slug}-roster.csv")
