"""Deletes everything that a course stores about its students. Its assignments, staff and their bots remain."""

from itertools import batched
from typing import NamedTuple

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from maklum_arena.assignments.services.courses import purge_submissions
from maklum_arena.bots.services.erasure import delete_erased_files, erase_sources
from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.course_permissions import Role, require_instructor
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.courses.services.management import lock_course
from maklum_arena.models import (
    AuditEvent,
    Bot,
    Comparison,
    Course,
    Draft,
    Match,
    Pairing,
    Rating,
    RatingPoint,
    SelectionEvent,
    Submission,
    Suspension,
    Trial,
    User,
    Version,
)
from maklum_arena.similarity.services import purge_similarity_data

_MATCH_BATCH_SIZE = 500
_BOT_BATCH_SIZE = 50


class PurgeEffect(NamedTuple):
    """The row counts that a purge deletes."""

    students: int
    submissions: int
    bots: int
    matches: int
    tournaments: int


def count_purged_rows(course: Course) -> PurgeEffect:
    return PurgeEffect(
        course.memberships.filter(role=Role.STUDENT).count(),
        Submission.objects.filter(assignment__course=course).count(),
        _get_student_bots(course).count(),
        Match.objects.filter(course=course).count(),
        course.tournaments.count(),
    )


def purge_course(user: User, course: Course) -> Course:
    """Uses many short transactions, so that workers can still write. If it is interrupted, call it again."""
    require_instructor(user, course)
    with transaction.atomic():
        course = lock_course(course)
        if not course.archived_at:
            raise ServiceError(_("Archive the course before you purge it."))
        # Set first, so that the course cannot be reopened with a part of its data.
        if not course.purged_at:
            course.purged_at = timezone.now()
            course.save(update_fields=["purged_at"])
            purge_similarity_data(course)
        course.tournaments.all().delete()

    all_match_ids = Match.objects.filter(course=course).values_list("pk", flat=True)
    for match_ids in batched(all_match_ids, _MATCH_BATCH_SIZE, strict=False):
        Match.objects.filter(pk__in=match_ids).delete()
    _delete_results(course)
    for bot_ids in batched(_get_student_bots(course).values_list("pk", flat=True), _BOT_BATCH_SIZE, strict=False):
        # The files go first, because deleting a version also deletes the row that schedules their deletion.
        erase_sources(Version.objects.filter(bot__in=bot_ids))
        delete_erased_files()
        _delete_bots(bot_ids)
    _delete_students(user, course)
    return course


def _get_student_bots(course: Course) -> QuerySet[Bot]:
    """Every bot of `course` but those of its staff and the opponents of an assignment."""
    staff_ids = course.memberships.exclude(role=Role.STUDENT).filter(user__isnull=False).values("user")
    opponent_bot_ids = Version.objects.filter(bot__course=course, checks__isnull=False).values("bot")
    return course.bots.filter(Q(team__isnull=False) | ~Q(owner__in=staff_ids)).exclude(pk__in=opponent_bot_ids)


@transaction.atomic
def _delete_results(course: Course) -> None:
    purge_submissions(course)
    Comparison.objects.filter(version__bot__course=course).delete()
    for model in (Pairing, Rating, RatingPoint, Suspension):
        model.objects.filter(ladder__course=course).delete()


@transaction.atomic
def _delete_bots(bot_ids: tuple[int, ...]) -> None:
    bots, versions = Bot.objects.filter(pk__in=bot_ids), Version.objects.filter(bot__in=bot_ids)
    for rows in (bots, versions):
        ids = [str(pk) for pk in rows.values_list("pk", flat=True)]
        LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(rows.model), object_id__in=ids).delete()
    bots.update(playing=None)
    SelectionEvent.objects.filter(bot__in=bot_ids).delete()
    Trial.objects.filter(version__bot__in=bot_ids).delete()
    versions.delete()
    bots.delete()


@transaction.atomic
def _delete_students(user: User, course: Course) -> None:
    Draft.objects.filter(course=course).update(course=None, assignment=None)
    course.audit_events.all().delete()
    course.memberships.filter(role=Role.STUDENT).delete()
    course.memberships.update(team=None)
    course.bots.update(team=None)
    course.teams.all().delete()
    record_audit_event(AuditEvent.Action.PURGE, user, course, course=course)
