"""Match queries that pages and the API share, filtered by what the user may see."""

import unicodedata

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest

from maklum_arena.common.course_permissions import get_memberships
from maklum_arena.common.pagination import PAGE_SIZE, Page, paginate_queryset
from maklum_arena.common.permissions import RequestUser, can_manage_bot, get_readable_submissions
from maklum_arena.common.submission_windows import list_withheld_assignment_ids
from maklum_arena.common.visibility import build_author_filter, build_bot_search_filter, get_staff_course_ids
from maklum_arena.models import Bot, Match, Side, SideLog, Submission
from maklum_arena.models.matches import MatchQuerySet
from maklum_engine.diagnosis import Diagnosis
from maklum_engine.games import Notes


def build_visibility_filter(user: RequestUser, prefix: str = "") -> Q:
    """A filter on matches, or with `prefix="match__"` on rows with a foreign key to a match."""
    if user.is_staff:
        return Q()

    def build_condition(**lookups: object) -> Q:
        return Q(*((f"{prefix}{lookup}", value) for lookup, value in lookups.items()))

    condition = build_condition(audience=Match.Audience.PUBLIC)
    if user.is_authenticated:
        condition |= build_condition(audience=Match.Audience.REQUESTER, requester=user.pk, course=None)
    if not (memberships := get_memberships(user)):
        return condition

    # A private match belongs to the authors of its first bot. The requester may have left that bot's team.
    own_sides = Side.objects.filter(build_author_filter(user, "bot__"), match=OuterRef(f"{prefix}pk"), position=0)
    own_submissions = Submission.objects.filter(members__in=[membership.pk for membership in memberships.values()])
    withheld_submissions = Submission.objects.filter(assignment__in=list_withheld_assignment_ids(user))
    is_withheld = build_condition(kind=Match.Kind.GRADED, submission__in=withheld_submissions)
    is_for_member = (
        build_condition(audience=Match.Audience.COURSE)
        | (build_condition(audience=Match.Audience.REQUESTER) & Exists(own_sides))
        | (build_condition(audience=Match.Audience.SUBMITTERS, submission__in=own_submissions) & ~is_withheld)
    )
    condition |= build_condition(course__in=list(memberships)) & is_for_member
    return condition | build_condition(course__in=get_staff_course_ids(user))


def get_visible_matches(user: RequestUser) -> MatchQuerySet:
    return Match.objects.filter(build_visibility_filter(user)).prefetch_sides()


def get_private_notes(user: RequestUser, side: Side) -> list[tuple[Notes, Diagnosis | None]]:
    """The notes and diagnosis of `side` for each game. Empty if `user` may not read them or none are stored."""
    log = SideLog.objects.filter(side=side).first() if _can_read_log(user, side) else None
    return log.load_game_notes() if log else []


def _can_read_log(user: RequestUser, side: Side) -> bool:
    if can_manage_bot(user, side.version.bot):
        return True
    submission_id = side.match.submission_id
    if submission_id is None:
        return False
    return get_readable_submissions(user).filter(pk=submission_id, version=side.version_id).exists()


def paginate_matches(
    request: HttpRequest, user: RequestUser, size: int = PAGE_SIZE, **side_filters: object
) -> Page[Match]:
    """Newest first. `side_filters` are lookups on `Side`, and empty values are ignored.

    Trials are excluded, because their version's page lists them. So are the matches of courses, if there is no filter.
    """
    filters = {field: value for field, value in side_filters.items() if value not in (None, "")}
    if not filters:
        matches = get_visible_matches(user).filter(course=None).exclude(kind=Match.Kind.TRIAL)
        return paginate_queryset(request, matches, size=size)
    return paginate_side_matches(request, filter_visible_sides(user).filter(**filters), size)


def filter_visible_sides(user: RequestUser) -> QuerySet[Side]:
    """The sides of the matches that `user` may see, other than trials."""
    sides = Side.objects.filter(build_visibility_filter(user, "match__")).exclude(match__kind=Match.Kind.TRIAL)
    # `course=None` is implied by the visibility filter, and selects a partial index.
    return sides if user.is_staff or get_memberships(user) else sides.filter(course=None)


def paginate_side_matches(request: HttpRequest, sides: QuerySet[Side], size: int) -> Page[Match]:
    """The matches of `sides`, newest first."""
    page = paginate_queryset(request, sides.only("match"), "-match_id", size)
    matches = Match.objects.prefetch_sides().filter(pk__in=[side.match_id for side in page.items]).order_by("-pk")
    return Page(list(matches), page.next, page.first)


def search_bots(text: str) -> QuerySet[Bot]:
    """The bots for which each word of `text` is a substring of the bot's name or of its owner's displayed name."""
    words = unicodedata.normalize("NFC", text).split()
    return Bot.objects.filter(*map(build_bot_search_filter, words))


def get_latest_results(count: int) -> list[Match]:
    public_matches = Match.objects.prefetch_sides().filter(
        course=None, status=Match.Status.FINISHED, audience=Match.Audience.PUBLIC
    )
    return list(public_matches.order_by("-pk")[:count])
