"""The template context of the base layout."""

from functools import cached_property
from typing import Any, NamedTuple

from django.db import connection
from django.http import HttpRequest

from maklum_arena.bots.trial_delays import get_delayed_trial_jobs
from maklum_arena.common.themes import get_theme
from maklum_arena.common.visibility import get_authored_bots
from maklum_arena.models import Bot, Course, Job, Membership, Suspension, User
from maklum_arena.rosters.selectors import get_pending_invitations

_MEMBERSHIPS = Membership._meta.db_table
# Every signed-in page runs this, and the ORM would take 40 times as long to build it as the database to run it.
_EXISTING_ROWS_SQL = f"""
    SELECT
        EXISTS (SELECT 1 FROM {Course._meta.db_table}),
        EXISTS (SELECT 1 FROM {_MEMBERSHIPS} WHERE user_id = %s AND dropped_at IS NULL),
        EXISTS (SELECT 1 FROM {_MEMBERSHIPS} WHERE invited_user_id = %s),
        EXISTS (
            SELECT 1 FROM {Suspension._meta.db_table} WHERE version_id IN (
                SELECT playing_id FROM {Bot._meta.db_table}
                WHERE owner_id = %s OR team_id IN (SELECT team_id FROM {_MEMBERSHIPS} WHERE user_id = %s)
            )
        ),
        EXISTS (SELECT 1 FROM {Job._meta.db_table} WHERE version_id IS NOT NULL)
"""


class _ExistingRows(NamedTuple):
    """The last three are necessary conditions, which let most requests skip the exact query."""

    course: bool
    membership: bool
    invitation: bool
    suspension: bool
    trial_job: bool


class _UserLayout:
    """Templates call its methods, so only a page that uses the layout causes a query."""

    def __init__(self, user: User) -> None:
        self._user = user

    @cached_property
    def _existing_rows(self) -> _ExistingRows:
        with connection.cursor() as cursor:
            cursor.execute(_EXISTING_ROWS_SQL, [self._user.pk] * 4)
            return _ExistingRows(*cursor.fetchone())

    def get_suspensions(self) -> list[Suspension]:
        if not self._existing_rows.suspension:
            return []
        playing_ids = get_authored_bots(self._user).values("playing")
        suspensions = Suspension.objects.filter(version__in=playing_ids, ladder__is_open=True)
        return list(suspensions.select_related("version__bot", "ladder"))

    def count_delayed_trials(self) -> int:
        return get_delayed_trial_jobs().count() if self._user.is_staff and self._existing_rows.trial_job else 0

    def should_show_courses(self) -> bool:
        user, existing_rows = self._user, self._existing_rows
        if existing_rows.membership:
            return True
        if user.is_staff:  # A pending invitation implies that a course exists.
            return existing_rows.course
        return user.can_create_courses or (existing_rows.invitation and get_pending_invitations(user).exists())


def get_base_context(request: HttpRequest) -> dict[str, Any]:
    context: dict[str, Any] = {"theme": get_theme(request.COOKIES)}
    if (user := getattr(request, "user", None)) is not None:
        layout = _UserLayout(user)
        context |= {
            "shows_courses": lambda: user.is_authenticated and layout.should_show_courses(),
            "suspensions": lambda: layout.get_suspensions() if user.is_authenticated else [],
            "delayed_trial_count": layout.count_delayed_trials,
        }
    return context
