"""Password links that an instructor issues. One gives control of an account, so that must have nothing elsewhere."""

from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from maklum_arena.common.audit import record_audit_event
from maklum_arena.common.course_permissions import Role, get_role
from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.quotas import lock_user_row
from maklum_arena.models import AuditEvent, Course, Match, Membership, User
from maklum_arena.rosters.selectors import get_member_or_404
from maklum_arena.rosters.services.members import change_roster


def get_resettable_account(member: Membership) -> User | None:
    """The account of `member`, if that is a current student who has no right and no data outside the course."""
    user, course_id = member.user, member.course_id
    if user is None or not user.is_active or member.is_course_staff or member.dropped_at:
        return None
    if user.is_staff or user.is_superuser or user.can_create_courses:
        return None
    outside_rows = (
        user.memberships.exclude(course=course_id),
        user.course_invitations.filter(is_invitation_declined=False).exclude(course=course_id),
        user.bots.exclude(course=course_id),  # Deleted ones too, because tournaments retain their entries.
        user.drafts.exclude(course=course_id),
        Match.objects.filter(requester=user).exclude(course=course_id),
        SocialAccount.objects.filter(user=user),
        user.groups.all(),
        user.user_permissions.all(),
    )
    return None if any(rows.exists() for rows in outside_rows) else user


def issue_student_password_path(user: User, course: Course, member_id: int) -> str:
    """The URL path at which the student sets a new password. It is valid once, for three days."""
    with change_roster(user, course):
        member = get_member_or_404(course, member_id)
        account = get_resettable_account(member)
        if account is None:
            raise ServiceError(
                _(
                    "An instructor can issue a password link only for a student's account that has no rights or data "
                    "outside this course. Ask the site's staff."
                )
            )
        record_audit_event(AuditEvent.Action.PASSWORD_LINK, user, member, course=course)
    return reverse("student-password", args=[member.pk, user.pk, _build_generator(member, user.pk).make_token(account)])


def find_link_account(member_id: int, issuer_id: int, token: str) -> User | None:
    """The link's account, provided that its issuer could still issue the link now."""
    member = Membership.objects.select_related("user").filter(pk=member_id, course__archived_at=None).first()
    issuer = User.objects.filter(pk=issuer_id, is_active=True).first()
    if member is None or issuer is None or not _build_generator(member, issuer_id).check_token(member.user, token):
        return None
    return get_resettable_account(member) if get_role(issuer, member.course_id) == Role.INSTRUCTOR else None


@transaction.atomic
def set_student_password(account: User, member_id: int, issuer_id: int, token: str) -> bool:
    """Save the password that was set on `account`. Return False if the link is no longer valid."""
    lock_user_row(account)
    if find_link_account(member_id, issuer_id, token) != account:
        return False
    account.save(update_fields=["password"])
    return True


def _build_generator(member: Membership, issuer_id: int) -> PasswordResetTokenGenerator:
    generator = PasswordResetTokenGenerator()
    # With this salt the site's own reset page, which skips the checks above, rejects the token.
    generator.key_salt = f"student password {member.pk} {member.claim_code} {issuer_id}"
    return generator
