"""Previews and imports a class list. An import drops nobody, and changes no existing member's role."""

from collections.abc import Mapping

from django.db import transaction
from django.utils.translation import gettext as _

from maklum_arena.bots.services.entry_resolution import freeze_course_entries
from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.course_permissions import require_active_course, require_instructor
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.ladders.services.matchmaking import invalidate_course_ladders
from maklum_arena.models import AuditEvent, Course, Membership, User
from maklum_arena.rosters.class_lists.rows import ClassList, parse_class_list
from maklum_arena.rosters.services.import_plans import TEXT_FIELDS, ImportPlan, Outcome, build_import_plan
from maklum_arena.rosters.services.linking import LINK_FIELDS, assign_account, claim_rows_by_email, complete_links
from maklum_arena.teams.services.members import assign_named_teams, lock_active_course


def read_class_list(
    user: User, course: Course, content: bytes, choices: Mapping[str, str], sheet: str = ""
) -> ClassList:
    require_instructor(user, course)
    require_active_course(course)
    class_list = parse_class_list(content, choices, sheet)
    if not (class_list.rows or class_list.errors or class_list.layout.question):
        raise ServiceError(_("The file has a header row but no students."))
    return class_list


def preview_import(user: User, course: Course, class_list: ClassList) -> ImportPlan:
    require_instructor(user, course)
    return build_import_plan(course, class_list, links_accounts=user.is_staff)


@transaction.atomic
def import_class_list(
    user: User, course: Course, class_list: ClassList, digest: str | None = None
) -> tuple[ImportPlan, bool]:
    """Return the plan, and whether it was applied: only if it has no errors and has the previewed `digest`."""
    lock_active_course(course)
    plan = preview_import(user, course, class_list)
    if plan.errors or class_list.layout.question or digest not in (None, plan.compute_digest()):
        return plan, False
    freeze_course_entries(course.pk)
    _save_members(user, plan)
    assign_named_teams(course, {row.member: row.row.team for row in plan.rows if "team" in row.changes})
    complete_links(course, [row.member for row in plan.rows if row.account and row.member.user_id])
    claim_rows_by_email(course)
    counts = {outcome.value: len(plan.get_rows(outcome)) for outcome in Outcome if outcome != Outcome.UNCHANGED}
    if any(counts.values()):
        changes = {name: (0, count) for name, count in counts.items()}
        record_audit_event(AuditEvent.Action.IMPORT, user, course, changes, course=course)
    for row in plan.get_rows(Outcome.ADDED):
        if row.member.is_course_staff:
            changes_of_role = {"role": (None, row.member.role)}
            record_audit_event(AuditEvent.Action.CREATE, user, row.member, changes_of_role, course=course)
    if plan.get_rows(Outcome.RETURNING):
        invalidate_course_ladders([course.pk])
    return plan, True


def _save_members(user: User, plan: ImportPlan) -> None:
    changed_members = []
    for row in plan.rows:
        member = row.member
        lms_fields = member.lms_fields | row.row.lms_fields
        if row.outcome != Outcome.ADDED and (row.outcome != Outcome.UNCHANGED or lms_fields != member.lms_fields):
            changed_members.append(member)
        for name, value in row.values.items():
            setattr(member, name, value)
        for key in ("SIS User ID", "ID number"):
            # An export echoes these, so they must not lose the leading zeros that the student id has kept.
            if key in row.row.lms_fields and lms_fields[key].lstrip("0") == member.student_id.lstrip("0"):
                lms_fields[key] = member.student_id
        member.lms_fields = lms_fields
        member.was_claimed_by_email &= "email" not in row.changes
        if row.outcome == Outcome.RETURNING:
            member.dropped_at = None
        if row.account:
            assign_account(user, member, row.account)
    # An upsert, because `bulk_update` takes seconds to build its CASE expressions for a large course.
    updated_fields = [*TEXT_FIELDS, *LINK_FIELDS, "lms_fields", "dropped_at"]
    Membership.objects.bulk_create(
        changed_members, update_conflicts=True, unique_fields=["pk"], update_fields=updated_fields
    )
    Membership.objects.bulk_create([row.member for row in plan.get_rows(Outcome.ADDED)])
