"""Permission checks that pages, the API and downloads share. For a bot that the user may not see, they raise 404."""

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from maklum_arena.common.course_permissions import RequestUser as RequestUser
from maklum_arena.common.course_permissions import Role, get_memberships, get_role, is_course_staff
from maklum_arena.models import Bot, Submission, Version


def is_bot_author(user: RequestUser, bot: Bot) -> bool:
    """Whether `user` owns `bot`, or is now in the team that does. A dropped student is no course bot's author."""
    if bot.course_id is None:
        return user.pk == bot.owner_id
    if bot.team_id is None:
        return user.pk == bot.owner_id and get_role(user, bot.course_id) is not None
    membership = get_memberships(user).get(bot.course_id)
    return membership is not None and membership.team_id == bot.team_id


def can_see_bot(user: RequestUser, bot: Bot) -> bool:
    if bot.course_id is None:
        return True
    return can_manage_bot(user, bot) if bot.is_hidden else get_role(user, bot.course_id) is not None


def can_manage_bot(user: RequestUser, bot: Bot) -> bool:
    """Whether `user` may play `bot` and read its source, logs, diagnoses and private tests."""
    return is_bot_staff(user, bot) or is_bot_author(user, bot)


def can_see_hash(user: RequestUser, bot: Bot) -> bool:
    """An equal content hash on a public bot would link a nickname to a username."""
    return bot.course_id is None or can_manage_bot(user, bot)


def is_bot_staff(user: RequestUser, bot: Bot) -> bool:
    """Whether `user` is staff of the site or of the course of `bot`."""
    return user.is_staff or is_course_staff(user, bot.course_id)


def can_moderate_bot(user: RequestUser, bot: Bot) -> bool:
    """Whether `user` may remove `bot` from the ladders, restore it, and retry or cancel its trials."""
    return user.is_staff or get_role(user, bot.course_id) == Role.INSTRUCTOR


def can_change_bot(user: RequestUser, bot: Bot) -> bool:
    """Whether `user` may rename, retire or delete `bot`, or choose its version. Assistants change only their own."""
    return can_moderate_bot(user, bot) or is_bot_author(user, bot)


def can_upload_to_bot(user: RequestUser, bot: Bot) -> bool:
    """Whether an upload by `user` under the name of `bot` goes to it. After joining a team, it goes to the team's."""
    if bot.course is None:
        return is_bot_author(user, bot)
    membership = get_memberships(user).get(bot.course.pk)
    team_id = membership.team_id if membership else None
    return is_bot_author(user, bot) and bot.team_id == team_id and not bot.course.archived_at


def get_readable_submissions(user: RequestUser) -> QuerySet[Submission]:
    """The submissions that `user` is a member of, and all those of the courses in which `user` is staff."""
    if user.is_staff:
        return Submission.objects.all()
    memberships = get_memberships(user).values()
    staff_course_ids = [membership.course_id for membership in memberships if membership.is_course_staff]
    own_submissions = Submission.objects.filter(members__in=[membership.pk for membership in memberships])
    return Submission.objects.filter(Q(pk__in=own_submissions) | Q(assignment__course__in=staff_course_ids))


def can_read_source(user: RequestUser, version: Version) -> bool:
    """A submission's members and course staff keep this right if the bot is public, or if its team has changed."""
    # The source that a tournament retains after its bot's deletion is for staff only.
    has_bot_access = (is_bot_staff if version.bot.deleted_at else can_manage_bot)(user, version.bot)
    return has_bot_access or get_readable_submissions(user).filter(version=version).exists()


def require_visible_bot(user: RequestUser, bot: Bot) -> None:
    if not can_see_bot(user, bot):
        raise Http404


def require_bot_manager(user: RequestUser, bot: Bot) -> None:
    require_visible_bot(user, bot)
    if not can_manage_bot(user, bot):
        raise PermissionDenied(_("Only this bot's owner and staff may do that."))


def require_bot_editor(user: RequestUser, bot: Bot) -> None:
    require_bot_manager(user, bot)
    if not can_change_bot(user, bot):
        raise PermissionDenied(_("Only this bot's owner and the course's instructors may do that."))


def require_bot_moderator(user: RequestUser, bot: Bot) -> None:
    require_visible_bot(user, bot)
    if bot.course_id is None:
        require_staff(user)
    elif not can_moderate_bot(user, bot):
        raise PermissionDenied(_("Only the course's instructors may do that."))


def require_staff(user: RequestUser) -> None:
    if not user.is_staff:
        raise PermissionDenied(_("Only staff may do that."))
