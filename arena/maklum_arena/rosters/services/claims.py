"""Links an account to a roster row by the row's personal link, or by accepting an invitation."""

import re
from itertools import batched

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _

from maklum_arena.accounts.services.usernames import clean_username, save_with_username
from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.course_permissions import require_instructor
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.quotas import lock_user_row
from maklum_arena.models import AuditEvent, Course, Membership, User
from maklum_arena.models.courses import generate_claim_code
from maklum_arena.rosters.selectors import get_claimable_rows, get_pending_invitations
from maklum_arena.rosters.services.linking import LINK_FIELDS, complete_links
from maklum_arena.rosters.services.members import change_roster, set_nickname
from maklum_arena.teams.services.members import lock_active_course


def format_claim_code(member: Membership) -> str:
    return "-".join(map("".join, batched(member.claim_code, 4, strict=True)))


def get_claim_path(member: Membership) -> str:
    return reverse("claim", args=[format_claim_code(member)])


def find_claimable_row(code: str) -> Membership | None:
    """`code` may have any letter case, spacing and punctuation."""
    return get_claimable_rows().filter(claim_code=re.sub("[^0-9A-Z]", "", code.upper())).first()


def get_claimable_row(code: str) -> Membership:
    if member := find_claimable_row(code):
        return member
    raise ServiceError(_("This code is mistyped, has been used or was replaced. Ask your instructor for a new one."))


def get_unclaimed_rows(user: User, course: Course, section: str = "") -> QuerySet[Membership]:
    """The rows whose personal links `user`, an instructor, may pass on."""
    require_instructor(user, course)
    rows = get_claimable_rows().filter(course=course)
    return rows.filter(section=section) if section else rows


def reissue_links(user: User, course: Course, section: str = "", member_id: int | None = None) -> int:
    """Replace the unused links of the course, of one section or of one member, and return their number."""
    with change_roster(user, course):
        rows = get_unclaimed_rows(user, course, section)
        members = list(rows) if member_id is None else [get_object_or_404(rows, pk=member_id)]
        for member in members:
            member.claim_code = generate_claim_code()
        Membership.objects.bulk_update(members, ["claim_code"], batch_size=500)
        target = course if member_id is None else members[0]
        record_audit_event(AuditEvent.Action.EDIT, user, target, {"reissued_links": (0, len(members))}, course=course)
    return len(members)


@transaction.atomic
def claim_row(user: User, code: str, nickname: str = "") -> Membership:
    """An empty `nickname` keeps the generated one."""
    lock_user_row(user)
    lock_active_course(get_claimable_row(code).course)
    # Read again under the lock, so that only one of two concurrent requests uses the code.
    return _link_account(user, get_claimable_row(code), nickname, "link")


def claim_row_with_new_account(code: str, username: str, password: str, nickname: str) -> User:
    """The code authorizes the account, whatever the site's sign-up mode."""
    user = User()
    user.set_password(password)  # Hashing precedes the transaction, which blocks every other writer on SQLite.
    with transaction.atomic():
        save_with_username(user, clean_username(username))
        claim_row(user, code, nickname)
    return user


@transaction.atomic
def accept_invitation(user: User, member_id: int, nickname: str = "") -> Membership:
    return _link_account(user, _lock_invitation(user, member_id), nickname, "invitation")


@transaction.atomic
def decline_invitation(user: User, member_id: int) -> None:
    """The row remembers the refusal, so that importing the class list again does not repeat the invitation."""
    member = _lock_invitation(user, member_id)
    member.is_invitation_declined = True
    member.save(update_fields=["is_invitation_declined"])


def _lock_invitation(user: User, member_id: int) -> Membership:
    lock_user_row(user)
    lock_active_course(get_object_or_404(get_pending_invitations(user), pk=member_id).course)
    return get_object_or_404(get_pending_invitations(user), pk=member_id)


def _link_account(user: User, member: Membership, nickname: str, method: str) -> Membership:
    if user.memberships.filter(course=member.course_id).exists():
        raise ServiceError(_("Your account already has a row in this course. Ask the instructor to unlink it first."))
    member.set_user(user)
    member.save(update_fields=LINK_FIELDS)
    set_nickname(member, nickname or member.nickname)
    complete_links(member.course, [member])
    record_audit_event(AuditEvent.Action.CLAIM, user, member, {"method": (None, method)}, course=member.course)
    user.clear_membership_cache()
    return member
