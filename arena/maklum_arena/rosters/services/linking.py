"""The rules for linking an account to a roster row, which imports, edits and claims share."""

from collections import defaultdict
from collections.abc import Collection

from allauth.socialaccount.models import SocialAccount
from django.utils.translation import gettext as _

from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.models import AuditEvent, Course, Membership, User
from maklum_arena.models.constants import HOUSE
from maklum_arena.rosters.selectors import get_rows_claimable_by_email
from maklum_arena.teams.services.ownership import transfer_bots_to_members

LINK_FIELDS = "user", "claim_code", "invited_user", "is_invitation_declined", "was_claimed_by_email"


def require_linkable(username: str, account: User | None, member: Membership, account_row: Membership | None) -> User:
    """Return `account`, which `username` names. `account_row` is the course's row that it has or is invited to."""
    if account is None or not account.is_active or account.username == HOUSE:
        message = _("This site has no active account named %(name)s.")
    elif member.user_id:
        message = _("The row is linked to an account other than %(name)s. Unlink it first.")
    elif account_row and account_row.pk != member.pk:
        message = _("The account %(name)s belongs to another row of the roster.")
    else:
        return account
    raise ServiceError(message % {"name": username[:60]})


def assign_account(actor: User, member: Membership, account: User) -> None:
    """Site staff link `account`, and anyone else invites it. Does not save `member`."""
    if actor.is_staff:
        member.set_user(account)
    else:
        member.invited_user, member.is_invitation_declined = account, False


def complete_links(course: Course, members: Collection[Membership]) -> None:
    """Call this after saving `members` with new accounts."""
    other_rows = course.memberships.filter(invited_user__in=[member.user_id for member in members])
    other_rows.update(invited_user=None, is_invitation_declined=False)
    transfer_bots_to_members({member.team_id for member in members if member.team_id})


def claim_rows_by_email(course: Course, email: str | None = None) -> list[Membership]:
    """Link the unclaimed rows, or only that of `email`, to the accounts whose provider verified their email.

    Requires the lock of `course`. Returns the rows that it linked.
    """
    rows = get_rows_claimable_by_email(email).filter(course=course)
    identities = SocialAccount.objects.filter(user__is_active=True).exclude(user__memberships__course=course)
    if email is not None:
        identities = identities.filter(extra_data__email=email)
    user_ids: dict[str, set[int]] = defaultdict(set)
    for user_id, extra_data in identities.values_list("user", "extra_data"):
        user_ids[extra_data.get("email", "")].add(user_id)
    if not user_ids:
        return []
    users = User.objects.in_bulk([user_id for row in rows for user_id in user_ids[row.email.lower()]])
    claimed_rows = []
    for row in rows:
        candidate_ids = user_ids[row.email.lower()]
        if len(candidate_ids) == 1 and (user := users.pop(candidate_ids.pop(), None)):
            row.set_user(user)
            row.was_claimed_by_email = True
            row.save(update_fields=LINK_FIELDS)
            record_audit_event(AuditEvent.Action.CLAIM, None, row, {"method": (None, "email")}, course=course)
            claimed_rows.append(row)
    complete_links(course, claimed_rows)
    return claimed_rows
