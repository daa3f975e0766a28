"""The bots, versions and ladders that a user may see. Look up every id or slug of a request through these."""

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from maklum_arena.common.course_permissions import RequestUser, get_memberships
from maklum_arena.common.permissions import require_visible_bot
from maklum_arena.models import Bot, Ladder, Version
from maklum_arena.models.ladders import LadderQuerySet


def get_team_ids(user: RequestUser) -> list[int]:
    return [membership.team_id for membership in get_memberships(user).values() if membership.team_id]


def get_staff_course_ids(user: RequestUser) -> list[int]:
    """The courses in which `user` is an instructor or assistant by membership."""
    return [course_id for course_id, membership in get_memberships(user).items() if membership.is_course_staff]


def build_course_filter(user: RequestUser, prefix: str = "") -> Q:
    """A filter on rows with a nullable `course`: those with none, and those of the courses of `user`."""
    if user.is_staff:
        return Q()
    return Q((f"{prefix}course", None)) | Q((f"{prefix}course__in", list(get_memberships(user))))


def build_author_filter(user: RequestUser, prefix: str = "") -> Q:
    """`is_bot_author` as a filter on bots, or with `prefix="bot__"` on rows with a foreign key to a bot."""
    is_owner = Q((f"{prefix}owner", user.pk), (f"{prefix}team", None)) & build_course_filter(user, prefix)
    return is_owner | Q((f"{prefix}team__in", get_team_ids(user)))


def build_bot_visibility_filter(user: RequestUser, prefix: str = "") -> Q:
    """`can_see_bot` as a filter, with `prefix` as in `build_author_filter`."""
    if user.is_staff or not get_memberships(user):
        return build_course_filter(user, prefix)
    return (
        (build_course_filter(user, prefix) & Q((f"{prefix}is_hidden", False)))
        | Q((f"{prefix}course__in", get_staff_course_ids(user)))
        | build_author_filter(user, prefix)
    )


def build_bot_search_filter(text: str, prefix: str = "") -> Q:
    """The bots whose name or displayed owner contains `text`. A course bot never matches by its owner's username."""
    return (
        Q((f"{prefix}name__icontains", text))
        | Q((f"{prefix}course", None), (f"{prefix}owner__username__icontains", text))
        | Q((f"{prefix}is_hidden", False), (f"{prefix}owner_alias__icontains", text))
    )


def get_authored_bots(user: RequestUser) -> QuerySet[Bot]:
    """The public and course bots of `user`, and those of their current teams. Includes deleted bots."""
    return Bot.objects.filter(build_author_filter(user))


def get_visible_bots(user: RequestUser) -> QuerySet[Bot]:
    return Bot.objects.filter(build_bot_visibility_filter(user))


def get_visible_versions(user: RequestUser) -> QuerySet[Version]:
    return Version.objects.filter(build_bot_visibility_filter(user, "bot__"))


def get_visible_ladders(user: RequestUser) -> LadderQuerySet:
    return Ladder.objects.filter(build_course_filter(user))


def get_bot_or_404(user: RequestUser, pk: int, bots: QuerySet[Bot] | None = None) -> Bot:
    """Like a lookup in `get_visible_bots`, but a public bot costs no query of the memberships."""
    bot = get_object_or_404(Bot.objects.select_related("owner") if bots is None else bots, pk=pk)
    require_visible_bot(user, bot)
    return bot


def get_version_or_404(user: RequestUser, pk: int) -> Version:
    """The version is loaded with its bot and owner."""
    version = get_object_or_404(Version.objects.select_related("bot__owner"), pk=pk)
    require_visible_bot(user, version.bot)
    return version
