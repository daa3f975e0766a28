"""Checks in bulk that the users who share a render still have the rights with which Django admitted them."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import batched
from typing import NamedTuple

from django.contrib.sessions.models import Session
from django.http import HttpRequest
from django.utils import timezone

from maklum_arena.common.course_permissions import get_memberships
from maklum_arena.models import Membership, User

_BATCH_SIZE = 10_000
_USER_FIELDS = ("is_active", "is_staff", "password")
_MEMBERSHIP_FIELDS = ("course_id", "role", "team_id")


class SessionAccess(NamedTuple):
    session_key: str
    user_id: int
    user_values: tuple[object, ...]
    memberships: frozenset[tuple[object, ...]]


def get_session_access(request: HttpRequest) -> SessionAccess | None:
    """From the objects that the view's permission checks read. None for a visitor or an API token."""
    user, session_key = request.user, request.session.session_key
    if not user.is_authenticated or not session_key:
        return None
    return SessionAccess(
        session_key,
        user.pk,
        _get_values(user, _USER_FIELDS),
        frozenset(_get_values(membership, _MEMBERSHIP_FIELDS) for membership in get_memberships(user).values()),
    )


def find_changed_access(accesses: Iterable[SessionAccess]) -> set[SessionAccess]:
    """Those of `accesses` whose session has ended, or whose account or memberships have changed."""
    changed_accesses = set()
    for batch in batched(accesses, _BATCH_SIZE, strict=False):
        user_ids = {access.user_id for access in batch}
        sessions = Session.objects.filter(pk__in=[access.session_key for access in batch])
        session_keys = set(sessions.filter(expire_date__gt=timezone.now()).values_list("pk", flat=True))
        users = {row[0]: row[1:] for row in User.objects.filter(pk__in=user_ids).values_list("pk", *_USER_FIELDS)}
        memberships = defaultdict(set)
        current_memberships = Membership.objects.filter(user__in=user_ids, dropped_at=None)
        for row in current_memberships.values_list("user", *_MEMBERSHIP_FIELDS):
            memberships[row[0]].add(row[1:])
        changed_accesses |= {
            access
            for access in batch
            if access.session_key not in session_keys
            or access.user_values != users.get(access.user_id)
            or access.memberships != memberships[access.user_id]
        }
    return changed_accesses


def _get_values(instance: object, field_names: tuple[str, ...]) -> tuple[object, ...]:
    return tuple(getattr(instance, name) for name in field_names)
