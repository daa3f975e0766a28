"""Creates, edits and deletes assignments."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import gettext as _

from maklum_arena.assignments.services.checks import CheckInput, build_checks, list_check_inputs, replace_checks
from maklum_arena.assignments.services.scheduling import (
    discard_results,
    prioritize_jobs,
    schedule_pending_submissions,
)
from maklum_arena.assignments.services.validation import clean_deadline, clean_points, lock_active_assignment
from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.course_permissions import require_active_course, require_instructor
from maklum_arena.common.exceptions import ServiceError, convert_validation_errors
from maklum_arena.common.validators import clean_name
from maklum_arena.models import Assignment, AuditEvent, Course, Job, Match, Result, StarterCode, Submission, User
from maklum_arena.models.assignments import MAX_ASSIGNMENT_NAME_LENGTH, MAX_DESCRIPTION_LENGTH
from maklum_engine.messages import InputError
from maklum_sandbox.intake import read_upload

MAX_ASSIGNMENTS = 100
MAX_RANK_POINTS_COUNT = 1000
_AUDITED_FIELDS = (
    *("name", "deadline", "rules", "clock", "pairs"),
    *("max_late_days", "late_penalty_percent", "tournament_id", "rank_points"),
)


@transaction.atomic
def create_assignment(
    user: User, course: Course, fields: Mapping[str, Any], checks: Sequence[CheckInput]
) -> Assignment:
    """`fields` are editable fields of `Assignment`."""
    require_instructor(user, course)
    course = Course.objects.select_for_update(no_key=True).get(pk=course.pk)
    require_active_course(course)
    if course.assignments.count() >= MAX_ASSIGNMENTS:
        raise ServiceError(_("A course has at most %(limit)d assignments.") % {"limit": MAX_ASSIGNMENTS})
    assignment = Assignment(course=course)
    assignment.draw_seeds()
    _save_fields(assignment, fields, checks)
    replace_checks(assignment, build_checks(user, assignment, checks))
    changes = {field: (None, value) for field, value in _read_audited_values(assignment).items()}
    record_audit_event(AuditEvent.Action.CREATE, user, assignment, changes, course=course)
    return assignment


@transaction.atomic
def update_assignment(
    user: User, assignment: Assignment, fields: Mapping[str, Any], checks: Sequence[CheckInput] | None = None
) -> Assignment:
    """Change `fields` and, unless it is None, `checks`. Only the matches that the change affects are played again."""
    require_instructor(user, assignment.course)
    assignment = lock_active_assignment(assignment)
    old_values, old_terms = _read_audited_values(assignment), assignment.graded_terms
    old_description = assignment.description
    checks = old_values["checks"] if checks is None else checks
    _save_fields(assignment, fields, checks)

    results = Result.objects.filter(submission__assignment=assignment)
    old_opponent_ids = set(assignment.checks.values_list("opponent", flat=True))
    new_checks = build_checks(user, assignment, checks)
    opponent_ids, has_new_terms = {check.opponent_id for check in new_checks}, assignment.graded_terms != old_terms
    discard_results(results if has_new_terms else results.exclude(opponent__in=opponent_ids), "The assignment changed.")
    if has_new_terms or opponent_ids - old_opponent_ids:
        assignment.submissions.update(state=Submission.State.PENDING, failure=None)
    prioritize_jobs(assignment, assignment.course.memberships.all())
    replace_checks(assignment, new_checks)

    changes = {field: (old_values[field], value) for field, value in _read_audited_values(assignment).items()}
    changes["description_edited"] = False, assignment.description != old_description
    record_audit_event(AuditEvent.Action.EDIT, user, assignment, changes, course=assignment.course)
    transaction.on_commit(schedule_pending_submissions, robust=True)
    return assignment


def read_starter_code(file: UploadedFile[Any]) -> StarterCode:
    """An unsaved row. `file` must be a valid upload of a bot, so that the editor and copy detection can read it."""
    try:
        source = read_upload(file.open("rb"), file.name or "")
    except InputError as error:
        raise ServiceError(error.message.render(_)) from None
    return StarterCode(filename=file.name or "", content=file.open("rb").read(), manifest=source.manifest.to_json())


@transaction.atomic
def set_starter_code(user: User, assignment: Assignment, starter_code: StarterCode | None) -> None:
    """Replace the starter code with a result of `read_starter_code`, or remove it."""
    require_instructor(user, assignment.course)
    assignment = lock_active_assignment(assignment)
    stored = StarterCode.objects.filter(assignment=assignment)
    old_manifest = stored.values_list("manifest", flat=True).first()
    stored.delete()
    if starter_code:
        starter_code.assignment = assignment
        starter_code.save(force_insert=True)
    hashes = old_manifest and old_manifest["sha256"], starter_code and starter_code.manifest["sha256"]
    record_audit_event(AuditEvent.Action.EDIT, user, assignment, {"starter_code": hashes}, course=assignment.course)


@transaction.atomic
def delete_assignment(user: User, assignment: Assignment) -> None:
    """Also deletes its submissions, matches, extensions and overrides. The submitted versions remain."""
    require_instructor(user, assignment.course)
    assignment = lock_active_assignment(assignment)
    changes = {"name": (assignment.name, None), "submissions": (assignment.submissions.count(), None)}
    record_audit_event(AuditEvent.Action.DELETE, user, assignment, changes, course=assignment.course)
    delete_student_data(assignment)
    assignment.delete()


def delete_student_data(assignment: Assignment) -> None:
    """Delete the submissions, results, matches, extensions and overrides. Requires the row lock."""
    matches = Match.objects.filter(submission__assignment=assignment)
    Job.objects.filter(match__in=matches).delete()
    matches.delete()
    assignment.submissions.all().delete()
    assignment.extensions.all().delete()
    assignment.overrides.all().delete()


def _read_audited_values(assignment: Assignment) -> dict[str, Any]:
    return {field: getattr(assignment, field) for field in _AUDITED_FIELDS} | {"checks": list_check_inputs(assignment)}


def _save_fields(assignment: Assignment, fields: Mapping[str, Any], checks: Sequence[CheckInput]) -> None:
    for field, value in fields.items():
        setattr(assignment, field, value)
    assignment.name = clean_name(assignment.name, MAX_ASSIGNMENT_NAME_LENGTH)
    assignment.deadline = clean_deadline(assignment.deadline, assignment.course)
    assignment.description = assignment.description.replace("\r\n", "\n")
    if len(assignment.description) > MAX_DESCRIPTION_LENGTH or re.search("[\0\ud800-\udfff]", assignment.description):
        message = _("The description must be text of at most %(max_length)d characters.")
        raise ServiceError(message % {"max_length": MAX_DESCRIPTION_LENGTH})
    if len(assignment.rank_points) > MAX_RANK_POINTS_COUNT:
        raise ServiceError(_("Give points for at most %(limit)d places.") % {"limit": MAX_RANK_POINTS_COUNT})
    assignment.rank_points = [clean_points(points) for points in assignment.rank_points]
    if assignment.tournament and (
        assignment.tournament.course_id != assignment.course_id or not assignment.rank_points
    ):
        raise ServiceError(_("Tournament points need a tournament of this course and the points for each place."))
    if not checks and not assignment.tournament:
        raise ServiceError(_("An assignment needs at least one check, or tournament points."))
    with convert_validation_errors():
        assignment.clean_fields()
    assignment.rules, assignment.clock = str(assignment.ruleset), str(assignment.time_control)
    assignment.save()
