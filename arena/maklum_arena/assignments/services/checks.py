"""Validates and replaces an assignment's checks."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from maklum_arena.assignments.services.validation import clean_points
from maklum_arena.bots.services.selection_log import lock_bots
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.http import parse_integer
from maklum_arena.common.visibility import build_author_filter
from maklum_arena.models import Assignment, Check, Membership, User, Version
from maklum_arena.models.constants import HOUSE
from maklum_engine.house.roster import HOUSE_BOTS

MAX_CHECKS = 20


class CheckInput(NamedTuple):
    opponent: str
    """`house:NAME`, or a version id."""
    min_score: float
    points: float


def list_check_inputs(assignment: Assignment) -> list[CheckInput]:
    checks = Check.objects.filter(assignment=assignment).select_related("opponent__bot")
    return [CheckInput(check.opponent_key, check.min_score, check.points) for check in checks]


def get_eligible_opponents(user: User, assignment: Assignment) -> QuerySet[Version]:
    """House bots, the versions of `user`, those that staff uploaded in the course, and the current opponents."""
    students = Membership.objects.filter(course=assignment.course_id, role=Membership.Role.STUDENT).exclude(user=None)
    is_by_staff = Q(bot__course=assignment.course_id, bot__team=None) & ~Q(bot__owner__in=students.values("user"))
    is_playable = Q(bot__deleted_at=None) & ~Q(upload="") & ~Q(status=Version.Status.FAILED)
    is_current = Q(pk__in=Check.objects.filter(assignment=assignment.pk or 0).values("opponent"))
    is_eligible = Q(language=HOUSE) | is_current | (is_playable & (is_by_staff | build_author_filter(user, "bot__")))
    return Version.objects.filter(is_eligible).select_related("bot").defer("manifest", "build_log", "failure")


def build_checks(user: User, assignment: Assignment, inputs: Sequence[CheckInput]) -> list[Check]:
    if len(inputs) > MAX_CHECKS:
        raise ServiceError(_("An assignment has at most %(limit)d checks.") % {"limit": MAX_CHECKS})
    return [_build_check(user, assignment, check_input) for check_input in inputs]


def replace_checks(assignment: Assignment, checks: Sequence[Check]) -> None:
    """Store the result of `build_checks`. Requires the assignment's row lock."""
    # A concurrent deletion of the bot either sees the check and retains the source, or has erased it by now.
    opponents = [check.opponent for check in checks if not check.opponent.is_house]
    lock_bots([opponent.bot_id for opponent in opponents])
    if erased := Version.objects.filter(pk__in=[opponent.pk for opponent in opponents], upload="").first():
        raise ServiceError(_("%(version)s can no longer play.") % {"version": erased})
    Check.objects.filter(assignment=assignment).delete()
    Check.objects.bulk_create(checks)


def _build_check(user: User, assignment: Assignment, check_input: CheckInput) -> Check:
    key, min_score, points = check_input
    if not 0 <= min_score <= 1:
        raise ServiceError(_("min_score is a share from 0 to 1, not %(value)s.") % {"value": f"{min_score:g}"})
    prefix, _colon, name = key.partition(":")
    is_house = prefix == HOUSE and name in HOUSE_BOTS
    lookup = Q(language=HOUSE, bot__name=name) if is_house else Q(pk=parse_integer(key, 2**53) or 0)
    opponent = get_eligible_opponents(user, assignment).filter(lookup).first()
    if opponent is None:
        message = _(
            "The opponent %(opponent)s is unknown. Give house:NAME (%(names)s), "
            "or the id of an instructor's version that has not failed its trial."
        )
        raise ServiceError(message % {"opponent": ascii(key[:50]), "names": ", ".join(HOUSE_BOTS)})
    return Check(assignment=assignment, opponent=opponent, min_score=min_score, points=clean_points(points))
