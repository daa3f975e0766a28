"""Adds, edits, drops, restores and unlinks members by hand, and changes nicknames."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Q
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from maklum_arena.accounts.services.memberships import get_active_instructors
from maklum_arena.accounts.services.usernames import find_users
from maklum_arena.bots.services.entry_resolution import freeze_course_entries
from maklum_arena.bots.services.ownership import update_owner_aliases
from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.course_permissions import get_memberships, require_instructor
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.ladders.services.matchmaking import invalidate_course_ladders
from maklum_arena.models import AuditEvent, Course, Membership, User
from maklum_arena.rosters.class_lists.cells import clean_field, clean_text
from maklum_arena.rosters.selectors import get_member_or_404
from maklum_arena.rosters.services.import_plans import TEXT_FIELDS
from maklum_arena.rosters.services.linking import (
    LINK_FIELDS,
    assign_account,
    claim_rows_by_email,
    complete_links,
    require_linkable,
)
from maklum_arena.teams.services.members import assign_named_teams, lock_active_course
from maklum_arena.teams.services.names import clean_unused_name
from maklum_arena.teams.services.ownership import transfer_team_bots


@contextmanager
def change_roster(user: User, course: Course) -> Iterator[None]:
    """A transaction in which an instructor changes the roster. It fails if it removes the last instructor."""
    require_instructor(user, course)
    with transaction.atomic():
        lock_active_course(course)
        user.clear_membership_cache()  # Another instructor may have dropped `user` before the lock was acquired.
        require_instructor(user, course)
        had_instructor = get_active_instructors(course).exists()
        freeze_course_entries(course.pk)
        yield
        if had_instructor and not get_active_instructors(course).exists():
            raise ServiceError(_("A course needs an instructor who can log in. Add another instructor first."))
    user.clear_membership_cache()


def save_member(user: User, course: Course, member_id: int | None, values: Mapping[str, str]) -> Membership:
    """Edit a member, or add one if `member_id` is None.

    `values` has any of TEXT_FIELDS, `role`, `nickname` and `username`. An empty `username` withdraws an invitation.
    """
    with change_roster(user, course):
        is_new = member_id is None
        member = Membership(course=course) if member_id is None else get_member_or_404(course, member_id)
        old_values = _get_editable_values(member)
        for name in TEXT_FIELDS:
            if name in values:
                setattr(member, name, clean_field(name, values[name]))
        member.role = values.get("role", member.role)
        member.was_claimed_by_email &= member.email == old_values["email"]
        if values.get("nickname", member.nickname) not in ("", member.nickname):
            member.nickname = clean_unused_name(course, values["nickname"], member=member)
        if "username" in values:
            _set_username(user, member, clean_text(values["username"]))
        _require_unique_identity(member, is_new=is_new)
        member.save()
        if member.is_course_staff and member.team_id and old_values["role"] != member.role:
            assign_named_teams(course, {member: ""})
        if member.user_id:
            complete_links(course, [member])
        update_owner_aliases(course)

        changed_names = [name for name, value in _get_editable_values(member).items() if value != old_values[name]]
        if changed_names:
            changes = {"role": (None if is_new else old_values["role"], member.role), "fields": (None, changed_names)}
            action = AuditEvent.Action.CREATE if is_new else AuditEvent.Action.EDIT
            record_audit_event(action, user, member, changes, course=course)
        claim_rows_by_email(course, member.email)
    return get_member_or_404(course, member.pk)


def set_dropped(user: User, course: Course, member_ids: Collection[int], *, is_dropped: bool) -> int:
    """Drop or restore these members, and return how many changed. Their accounts, teams and submissions remain."""
    with change_roster(user, course):
        members = list(course.memberships.filter(pk__in=member_ids))
        if len(members) != len(set(member_ids)):
            raise Http404
        members = [member for member in members if bool(member.dropped_at) != is_dropped]
        dropped_at = timezone.now() if is_dropped else None
        course.memberships.filter(pk__in=[member.pk for member in members]).update(dropped_at=dropped_at)
        action = AuditEvent.Action.DROP if is_dropped else AuditEvent.Action.REINSTATE
        for member in members:
            record_audit_event(action, user, member, {"dropped_at": (member.dropped_at, dropped_at)}, course=course)
        invalidate_course_ladders([course.pk])
    return len(members)


def unlink_member(user: User, course: Course, member_id: int) -> Membership:
    """Remove the account from a row, which keeps its submissions and gets a new personal link."""
    with change_roster(user, course):
        member = get_member_or_404(course, member_id)
        if member.user is None:
            raise ServiceError(_("This row is not linked to an account."))
        transfer_team_bots(member.user)
        member.set_user(None)
        member.save(update_fields=LINK_FIELDS)
        record_audit_event(AuditEvent.Action.EDIT, user, member, {"linked": (True, False)}, course=course)
        invalidate_course_ladders([course.pk])
    return member


def get_own_member_or_404(user: User, course: Course) -> Membership:
    member = get_memberships(user).get(course.pk)
    if member is None:
        raise Http404
    return member


@transaction.atomic
def change_nickname(user: User, course: Course, nickname: str) -> Membership:
    lock_active_course(course)
    member = get_own_member_or_404(user, course)
    set_nickname(member, nickname)
    return member


def set_nickname(member: Membership, nickname: str) -> None:
    """Requires the lock of the member's course."""
    nickname = clean_unused_name(member.course, nickname, member=member)
    freeze_course_entries(member.course_id)
    member.nickname = nickname
    member.save(update_fields=["nickname"])
    update_owner_aliases(member.course)


def _get_editable_values(member: Membership) -> dict[str, object]:
    names = *TEXT_FIELDS, "role", "nickname", "user_id", "invited_user_id", "is_invitation_declined"
    return {name: getattr(member, name) for name in names}


def _set_username(actor: User, member: Membership, username: str) -> None:
    if not username:
        member.invited_user, member.is_invitation_declined = None, False
        return
    account = find_users([username]).get(username)
    if account is None or account != member.user:
        account_row = member.course.memberships.filter(Q(user=account) | Q(invited_user=account)).first()
        assign_account(actor, member, require_linkable(username, account, member, account_row))


def _require_unique_identity(member: Membership, *, is_new: bool) -> None:
    if is_new and not (member.student_id or member.email or member.user_id or member.invited_user_id):
        raise ServiceError(_("Give a student id, an email or a username."))
    others = member.course.memberships.exclude(pk=member.pk)
    for name in ("student_id", "email"):
        if (value := getattr(member, name)) and others.filter(**{f"{name}__iexact": value}).exists():
            message = _("%(value)s belongs to another member, who may be among the dropped members.")
            raise ServiceError(message % {"value": value})
