"""Bot queries that pages and the API share."""

from django.db.models import Prefetch, Q, QuerySet

from maklum_arena.common.course_permissions import RequestUser, is_course_staff
from maklum_arena.common.visibility import build_author_filter, build_bot_search_filter, build_bot_visibility_filter
from maklum_arena.ladders.selectors import prefetch_ratings
from maklum_arena.models import Bot, Course, User, Version


def get_listed_bots() -> QuerySet[Bot]:
    """Prefetches the playing version's ratings, and the latest version as the only item of `latest_versions`.

    Includes the bots of every course: the caller filters them.
    """
    latest_versions = Prefetch("versions", Version.objects.order_by("-number")[:1], to_attr="latest_versions")
    bots = Bot.objects.filter(deleted_at=None, owner__banned_at=None)
    return bots.select_related("owner", "playing", "course").prefetch_related(
        prefetch_ratings("playing__ratings"), latest_versions
    )


def get_owner_bots(user: RequestUser, username: str) -> QuerySet[Bot]:
    """The public bots of `username`. Only that user also gets their course and team bots, which nicknames conceal."""
    if user.is_authenticated and user.username == username:
        return get_listed_bots().filter(build_author_filter(user))
    return get_listed_bots().filter(owner__username=username, course=None)


def get_course_bots(user: User, course: Course, search: str = "") -> QuerySet[Bot]:
    """The bots of `course` that `user` may see. For course staff, `search` also matches a student's name or id."""
    bots = get_listed_bots().filter(build_bot_visibility_filter(user), course=course)
    if not (search := search.strip()):
        return bots
    condition = build_bot_search_filter(search)
    if is_course_staff(user, course.pk):
        members = course.memberships.filter(Q(name__icontains=search) | Q(student_id__icontains=search))
        condition |= Q(team__in=members.values("team")) | Q(team=None, owner__in=members.values("user"))
    return bots.filter(condition)
