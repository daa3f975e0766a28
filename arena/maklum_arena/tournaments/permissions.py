"""Who may see and manage a tournament. In a course, instructors manage it and assistants read all of it."""

from django.http import Http404

from maklum_arena.common.course_permissions import (
    RequestUser,
    Role,
    get_role,
    is_course_staff,
    require_active_course,
    require_instructor,
)
from maklum_arena.common.permissions import require_bot_editor, require_bot_manager, require_staff
from maklum_arena.models import Bot, Course, Entry, Tournament
from maklum_arena.models.constants import HOUSE


def require_visible_tournament(user: RequestUser, tournament: Tournament) -> None:
    if tournament.course_id and get_role(user, tournament.course_id) is None:
        raise Http404


def is_tournament_staff(user: RequestUser, tournament: Tournament) -> bool:
    """Whether `user` sees hidden results, the join code and every receipt."""
    return user.is_staff or is_course_staff(user, tournament.course_id)


def can_manage_tournaments(user: RequestUser, course: Course | None) -> bool:
    """`course` is None for the site's public tournaments."""
    return (get_role(user, course.pk) == Role.INSTRUCTOR and not course.archived_at) if course else user.is_staff


def require_organiser(user: RequestUser, course: Course | None) -> None:
    """Checks only the role, so that a page can explain why an archived course is read-only."""
    if course:
        require_instructor(user, course)
    else:
        require_staff(user)


def require_manager(user: RequestUser, tournament: Tournament) -> None:
    require_organiser(user, tournament.course)
    require_writable(tournament)


def require_writable(tournament: Tournament) -> None:
    if tournament.course:
        require_active_course(tournament.course)


def require_entry_editor(user: RequestUser, tournament: Tournament, bot: Bot) -> None:
    """An instructor also changes the entries of house bots, which are not the course's."""
    require_visible_tournament(user, tournament)
    if not (bot.owner.username == HOUSE and can_manage_tournaments(user, tournament.course)):
        require_bot_editor(user, bot)
    require_writable(tournament)


def require_receipt_reader(user: RequestUser, entry: Entry) -> None:
    if not is_tournament_staff(user, entry.tournament):
        require_bot_manager(user, entry.version.bot)
