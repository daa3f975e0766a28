"""Reads drafts and runs, which only their author may see, and the opponents and destinations that a user may choose."""

from datetime import timedelta

from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from maklum_arena.assignments.selectors.access import list_open_assignments
from maklum_arena.common.course_permissions import get_memberships
from maklum_arena.common.labels import format_version_label
from maklum_arena.common.schemas import Json
from maklum_arena.common.visibility import build_author_filter, get_visible_versions
from maklum_arena.jobs.selectors import get_supported_languages
from maklum_arena.matches.selectors import search_bots
from maklum_arena.models import Course, Draft, Run, User, Version
from maklum_arena.models.constants import HOUSE
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_sandbox.languages import LANGUAGES

RUN_LIFETIME = timedelta(days=1)
_MAX_OPPONENTS_PER_GROUP = 20


def get_drafts(user: User) -> QuerySet[Draft]:
    """The latest saved first."""
    return user.drafts.select_related("assignment", "course").order_by("-updated_at", "-pk")


def get_draft_or_404(user: User, pk: int) -> Draft:
    return get_object_or_404(get_drafts(user), pk=pk)


def get_run_or_404(user: User, pk: int) -> Run:
    runs = user.runs.filter(created_at__gt=timezone.now() - RUN_LIFETIME).defer("files")
    return get_object_or_404(runs.select_related("job", "opponent__bot__owner"), pk=pk)


def list_languages() -> list[str]:
    """The languages that the site runs. While no worker has a sandbox, all that it knows."""
    return get_supported_languages() or list(LANGUAGES)


def get_own_versions(user: User) -> QuerySet[Version]:
    """The latest first, including those of the teams of `user`."""
    versions = Version.objects.filter(build_author_filter(user, "bot__"), bot__deleted_at=None).exclude(upload="")
    return versions.select_related("bot__owner").defer("build_log").order_by("-pk")


def get_active_courses(user: User) -> QuerySet[Course]:
    return Course.objects.filter(pk__in=list(get_memberships(user)), archived_at=None).order_by("name")


def list_opponent_groups(user: User, course_id: int | None) -> list[tuple[str, list[Json]]]:
    """The opponent menu: house bots, the user's own versions, and the newest bots of the course or else of the site."""
    house_versions = Version.objects.filter(language=HOUSE, status=Version.Status.READY)
    house_names = set(house_versions.values_list("bot__name", flat=True))
    other_versions = (
        _get_playing_versions(user).filter(bot__course=course_id).exclude(build_author_filter(user, "bot__"))
    )
    groups = [
        (
            _("House bots"),
            [{"opponent": f"{HOUSE}:{name}", "label": name} for name in HOUSE_BOTS if name in house_names],
        ),
        (_("Your versions"), _serialize_opponents(get_own_versions(user).filter(status=Version.Status.READY))),
        (_("Other bots"), _serialize_opponents(other_versions)),
    ]
    return [(title, options) for title, options in groups if options]


def search_opponents(user: User, text: str) -> list[Json]:
    return _serialize_opponents(_get_playing_versions(user).filter(bot__in=search_bots(text)))


def list_destinations(user: User) -> list[tuple[str, str]]:
    """The value and label of each option in the submit dialog."""
    courses = list(get_active_courses(user))
    assignments = list_open_assignments(user).reverse()
    return [
        *(
            (f"assignment:{assignment.pk}", f"{assignment.course} · {assignment}")
            for assignment in assignments.defer("description")
        ),
        *((f"course:{course.slug}", _("%(course)s, without an assignment") % {"course": course}) for course in courses),
        ("public", _("Everyone (a public bot)")),
    ]


def get_default_destination(draft: Draft) -> str | None:
    """A value as in `list_destinations`. A course member must choose `public`, since any draft may be coursework."""
    if draft.assignment_id:
        return f"assignment:{draft.assignment_id}"
    if draft.course:
        return f"course:{draft.course.slug}"
    return None if draft.is_coursework or get_active_courses(draft.user).exists() else "public"


def _get_playing_versions(user: User) -> QuerySet[Version]:
    versions = get_visible_versions(user).filter(bot__playing=F("pk"), held=False, bot__course__archived_at=None)
    return versions.exclude(language=HOUSE).select_related("bot__owner").defer("build_log").order_by("-pk")


def _serialize_opponents(versions: QuerySet[Version]) -> list[Json]:
    return [
        {"opponent": str(version.pk), "label": format_version_label(version)}
        for version in versions.defer("manifest")[:_MAX_OPPONENTS_PER_GROUP]
    ]
