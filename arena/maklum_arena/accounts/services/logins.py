"""Password authentication, with rate limits on attempts and failures."""

from django.http import HttpRequest

from maklum_arena.accounts.devices import get_device_id
from maklum_arena.accounts.services.usernames import find_user
from maklum_arena.common.rate_limits import consume_rate_limit, get_client_network
from maklum_arena.models import User


class LoginLimitError(Exception):
    """The login is rejected whether or not its password is correct."""


def authenticate_user(request: HttpRequest, username: str, password: str) -> User | None:
    """The user, who may be inactive, or None if `username` or `password` is wrong."""
    user = find_user(username)
    if user and (device_id := get_device_id(request, user)):
        client, failure_limits = device_id, {"login_failure": device_id}
    else:
        client = get_client_network(request)
        failure_limits = {"login_failure_by_ip": client} | ({"login_failure": str(user.pk)} if user else {})
    if not consume_rate_limit("login", client):
        raise LoginLimitError

    _count_failures(failure_limits, 0)
    is_correct = user is not None and user.check_password(password)
    # Concurrent attempts all pass the check above. This one orders them, by the same operation for either outcome.
    _count_failures(failure_limits, 0 if is_correct else 1)
    return user if is_correct else None


def _count_failures(subjects_by_limit: dict[str, str], failure_count: int) -> None:
    for name, subject in subjects_by_limit.items():
        if not consume_rate_limit(name, subject, failure_count):
            raise LoginLimitError
