"""Username reservations. Confusable usernames count as equal, and an account retains its former usernames."""

import unicodedata
from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Q
from django.db.models.functions import Lower
from django.utils.translation import gettext as _

from maklum_arena.common.exceptions import ServiceError
from maklum_arena.common.validators import get_name_keys, validate_username
from maklum_arena.models import User, UsernameReservation


def clean_username(text: str, owner: User | None = None) -> str:
    """`text` in NFC. Raises ServiceError if it is invalid, or reserved for an account other than `owner`."""
    username = unicodedata.normalize("NFC", text.strip())
    try:
        validate_username(username)
    except ValidationError as error:
        raise ServiceError(error.messages[0]) from None
    reservations = UsernameReservation.objects.filter(key__in=get_name_keys(username))
    if reservations.exclude(user=owner).exists():
        raise _build_conflict_error(username)
    return username


def save_with_username(user: User, username: str) -> None:
    """Insert or rename `user`, and reserve the cleaned `username`. Of two concurrent requests, one is rejected."""
    is_new = user.pk is None
    try:
        with transaction.atomic():
            if is_new:
                user.username = username
                user.save()
            else:
                User.objects.filter(pk=user.pk).update(username=username)
            for key in sorted(get_name_keys(username)):
                UsernameReservation.objects.get_or_create(user=user, key=key)
    except IntegrityError:
        raise _build_conflict_error(username) from None
    user.username = username


def find_user(username: str) -> User | None:
    """The account named `username`, or else the only account whose current name is confusable with it."""
    if user := User.objects.filter(username=username).first():
        return user
    keys = get_name_keys(username)
    candidates = User.objects.filter(username_reservations__key__in=keys).distinct()
    similar_users = [user for user in candidates if keys & get_name_keys(user.username)]
    # Accounts from before reservations can have confusable names, and their spelling still distinguishes them.
    matching_users = [user for user in similar_users if user.username.lower() == username.lower()] or similar_users
    return matching_users[0] if len(matching_users) == 1 else None


def find_users(usernames: Collection[str]) -> dict[str, User]:
    """The accounts that `usernames` name, exactly or in another letter case, in one query. Unknown names are absent."""
    users = User.objects.alias(lowercase_name=Lower("username")).filter(
        Q(username__in=usernames) | Q(lowercase_name__in=[username.lower() for username in usernames]), deleted_at=None
    )
    by_name = {user.username.lower(): user for user in users} | {user.username: user for user in users}
    return {name: user for name in usernames if (user := by_name.get(name) or by_name.get(name.lower()))}


def _build_conflict_error(username: str) -> ServiceError:
    return ServiceError(_("The name %(name)s is taken.") % {"name": username})
