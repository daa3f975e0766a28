"""Compares a class list with a course's roster. A preview is a plan that is not applied."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from maklum_arena.accounts.services.usernames import find_users
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import Course, Membership, User
from maklum_arena.rosters.class_lists.rows import ClassList, Row, RowError
from maklum_arena.rosters.services.linking import require_linkable

TEXT_FIELDS = "student_id", "name", "email", "section"


class Outcome(models.TextChoices):
    ADDED = "added", _("Added")
    CHANGED = "changed", _("Changed")
    RETURNING = "returning", _("Returning")
    UNCHANGED = "unchanged", _("Unchanged")


@dataclass
class PlannedRow:
    row: Row
    member: Membership
    """As it is before the import; unsaved if it is new."""
    outcome: Outcome
    changes: dict[str, tuple[str, str]]
    """The old and new values of TEXT_FIELDS, `team` and `username`."""
    account: User | None
    """The account to link or invite."""

    @property
    def values(self) -> dict[str, str]:
        """TEXT_FIELDS after the import."""
        return {
            name: self.changes[name][1] if name in self.changes else getattr(self.member, name) for name in TEXT_FIELDS
        }

    @property
    def cells(self) -> list[tuple[str, str]]:
        """For each column of the preview: the replaced value, if any, and the value after the import."""
        team_name = self.member.team.name if self.member.team else ""
        values = self.values | {"team": team_name, "username": self.row.username}
        return [self.changes.get(name, ("", value)) for name, value in values.items()]


@dataclass
class ImportPlan:
    class_list: ClassList
    rows: list[PlannedRow] = field(default_factory=list)
    errors: list[RowError] = field(default_factory=list)
    missing_members: list[Membership] = field(default_factory=list)
    """The current students who are not in the file."""
    leading_zero_ids: list[tuple[Row, str]] = field(default_factory=list)
    """Each row whose student id differs from a member's only in leading zeros, with that member's id."""

    @property
    def warnings(self) -> list[str]:
        warnings = []
        if self.class_list.has_numeric_ids:
            warnings.append(
                gettext(
                    "The student ids are stored as numbers, which have no leading zeros. "
                    "If they should have some, format the column as text."
                )
            )
        if numbers := self.class_list.skipped_rows:
            message = gettext("Skipped rows, which name no student or repeat another row: %(numbers)s.")
            warnings.append(message % {"numbers": ", ".join(map(str, numbers))})
        return warnings

    def get_rows(self, outcome: Outcome) -> list[PlannedRow]:
        return [row for row in self.rows if row.outcome == outcome]

    def compute_digest(self) -> str:
        """Equal for two plans that have the same effect."""
        effects = [(row.member.pk, row.member.role, row.outcome.value, row.changes) for row in self.rows]
        return hashlib.sha256(repr(effects).encode()).hexdigest()


class _Roster:
    """The members of a course, dropped ones included, indexed by each identifier."""

    def __init__(self, course: Course, file_ids: set[str]) -> None:
        self.members = list(course.memberships.select_related("team", "user", "invited_user").order_by("pk"))
        self.by_student_id = {member.student_id.casefold(): member for member in self.members if member.student_id}
        self.by_lms_key = {key: member for member in self.members for key in _get_lms_keys(member.lms_fields)}
        self.by_email = {member.email.lower(): member for member in self.members if member.email}
        self.by_user_id = {member.invited_user_id: member for member in self.members if member.invited_user_id}
        self.by_user_id |= {member.user_id: member for member in self.members if member.user_id}
        self.by_stripped_id: dict[str, list[Membership]] = defaultdict(list)
        for student_id, member in self.by_student_id.items():
            self.by_stripped_id[student_id.lstrip("0")].append(member)
        self._file_ids = file_ids

    def get_zero_variants(self, row: Row) -> list[Membership]:
        student_id = row.student_id.casefold()
        return (
            self.by_stripped_id[student_id.lstrip("0")] if student_id and student_id not in self.by_student_id else []
        )

    def find_member(self, row: Row, account: User | None) -> Membership | None:
        """The student id is the identity. A weaker identifier matches only if it contradicts no student id."""
        if member := self.by_student_id.get(row.student_id.casefold()):
            return member
        variants = [item for item in self.get_zero_variants(row) if item.student_id.casefold() not in self._file_ids]
        if variants:
            member = variants[0]
            if len(variants) > 1 or (row.email and member.email and row.email != member.email.lower()):
                message = gettext(
                    "The student id %(new)s differs from %(old)s only in leading zeros, but may be another student's. "
                    "Correct the id, or add the student by hand."
                )
                raise ServiceError(message % {"new": row.student_id, "old": member.student_id})
            return member
        for key in _get_lms_keys(row.lms_fields):
            if key in self.by_lms_key:
                return self.by_lms_key[key]
        for member in (self.by_email.get(row.email), self.by_user_id.get(account.pk) if account else None):
            if member and not (row.student_id and member.student_id):
                return member
        return None


def _get_lms_keys(lms_fields: Mapping[str, str]) -> Iterator[tuple[str, ...]]:
    """The identities in Canvas and Moodle, which an export echoes even after the member's id or email was edited."""
    if "ID" in lms_fields:
        yield "canvas", lms_fields["ID"]
    if "Email address" in lms_fields:
        yield "moodle", lms_fields.get("ID number", ""), lms_fields["Email address"]


def build_import_plan(course: Course, class_list: ClassList, *, links_accounts: bool) -> ImportPlan:
    """`links_accounts` is true if a username links its account at once, and false if it only invites it."""
    plan = ImportPlan(class_list, errors=list(class_list.errors))
    roster = _Roster(course, {row.student_id.casefold() for row in class_list.rows})
    accounts = find_users({row.username for row in class_list.rows if row.username})
    member_names = {member.name for member in roster.members}
    first_rows: dict[tuple[str, object], Row] = {}
    for row in class_list.rows:
        try:
            if not row.has_identifier:
                if row.name in member_names:  # An export has such a row for a member who has only a name.
                    class_list.skipped_rows.append(row.number)
                    continue
                raise ServiceError(gettext("The row has no student id, email or username."))
            account = accounts.get(row.username)
            planned_row = _plan_row(course, roster, row, account, links_accounts)
            if _is_repeated(planned_row, account, first_rows):
                class_list.skipped_rows.append(row.number)
                continue
        except ServiceError as error:
            plan.errors.append(RowError(row.number, str(error)))
        else:
            plan.rows.append(planned_row)
            plan.leading_zero_ids += [(row, member.student_id) for member in roster.get_zero_variants(row)]
    listed_ids = {row.member.pk for row in plan.rows}
    unlisted_members = [member for member in roster.members if member.pk not in listed_ids]
    plan.missing_members = [member for member in unlisted_members if not (member.dropped_at or member.is_course_staff)]
    plan.errors = sorted(plan.errors + _find_email_conflicts(plan.rows, unlisted_members))
    class_list.skipped_rows.sort()
    return plan


def _plan_row(course: Course, roster: _Roster, row: Row, account: User | None, links_accounts: bool) -> PlannedRow:
    member = roster.find_member(row, account) or Membership(course=course, role=row.role or Membership.Role.STUDENT)
    changes = {
        name: (getattr(member, name), value)
        for name in TEXT_FIELDS
        if (value := getattr(row, name)) and value != getattr(member, name)
    }
    if member.student_id.casefold().endswith(row.student_id.casefold()) and member in roster.get_zero_variants(row):
        del changes["student_id"]  # A spreadsheet removes zeros, but never adds them.
    team_name = member.team.name if member.team else ""
    if row.team and row.team.casefold() != team_name.casefold():
        changes["team"] = team_name, row.team
    is_invited = account is not None and account == member.invited_user and not links_accounts
    if not row.username or is_invited or (account is not None and account == member.user):
        account = None
    else:
        account = require_linkable(
            row.username, account, member, roster.by_user_id.get(account.pk) if account else None
        )
        changes["username"] = "", account.username

    if member.pk is None:
        outcome = Outcome.ADDED
    elif member.dropped_at and member.role == (row.role or Membership.Role.STUDENT):
        outcome = Outcome.RETURNING  # A list of students never restores a dropped assistant's rights.
    else:
        outcome = Outcome.CHANGED if changes else Outcome.UNCHANGED
    return PlannedRow(row, member, outcome, changes, account)


def _is_repeated(planned_row: PlannedRow, account: User | None, first_rows: dict[tuple[str, object], Row]) -> bool:
    """Whether an earlier row is identical. Raises ServiceError if one has an equal identifier but other values."""
    row = planned_row.row
    identifiers = {
        "member": planned_row.member.pk,
        "student_id": row.student_id.casefold(),
        "email": row.email,
        "account": account,
        "canvas_id": row.lms_fields.get("ID"),
    }
    for key in identifiers.items():
        first_row = first_rows.setdefault(key, row) if key[1] else row
        if first_row is row:
            continue
        if vars(first_row) | {"number": row.number} == vars(row):
            return True
        message = gettext("Row %(row)d has the same student id, email or username, but other values.")
        raise ServiceError(message % {"row": first_row.number})
    return False


def _find_email_conflicts(rows: list[PlannedRow], unlisted_members: list[Membership]) -> list[RowError]:
    """Compares the emails after the import, so that two members can exchange theirs."""
    email_counts = Counter(row.values["email"].lower() for row in rows)
    email_counts.update(member.email.lower() for member in unlisted_members)
    message = gettext("Another member has the email %(email)s. If it is the same person, correct the student id first.")
    return [
        RowError(row.row.number, message % {"email": row.row.email})
        for row in rows
        if "email" in row.changes and email_counts[row.row.email] > 1
    ]
