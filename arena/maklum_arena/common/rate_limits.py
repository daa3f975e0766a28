"""Fixed-window rate limits, on an atomic counter that all web processes share.

`settings.RATE_LIMITS` maps each limit's name to its maximum count and its window in seconds.
"""

import ipaddress
import logging
import time
from functools import cache

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.db import connection
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from redis import Redis, RedisError

from maklum_arena.models import RateCounter

_TABLE = RateCounter._meta.db_table
# The ORM's upsert cannot refer to the existing row.
_INCREMENT_SQL = f"""
    INSERT INTO {_TABLE} (key, count, expires_at) VALUES (%(key)s, %(amount)s, %(expires_at)s)
    ON CONFLICT (key) DO UPDATE SET
        count = excluded.count + CASE WHEN {_TABLE}.expires_at > %(now)s THEN {_TABLE}.count ELSE 0 END,
        expires_at = CASE WHEN {_TABLE}.expires_at > %(now)s THEN {_TABLE}.expires_at ELSE excluded.expires_at END
    RETURNING count
"""

logger = logging.getLogger(__name__)


def consume_rate_limit(name: str, subject: object, amount: int = 1) -> bool:
    """Add `amount` to `subject`'s count, and return whether the count was below the limit before that.

    A database error propagates: it does not mean that the limit is exceeded.
    """
    max_count, window_seconds = settings.RATE_LIMITS[name]
    key = salted_hmac("rate limit", f"{name} {subject}", algorithm="sha256").hexdigest()
    return bool(_increment_counter(key, amount, window_seconds) - amount < max_count)


def get_client_network(request: HttpRequest) -> str:
    """The client IP; for IPv6 its /64 network, in which one client can use any address."""
    client_ip = ipaddress.ip_address(get_adapter().get_client_ip(request))
    if isinstance(client_ip, ipaddress.IPv6Address):
        return str(client_ip.ipv4_mapped or ipaddress.IPv6Network((int(client_ip), 64), strict=False))
    return str(client_ip)


def _increment_counter(key: str, amount: int, window_seconds: int) -> int:
    if settings.REDIS_URL:
        try:
            return _increment_in_redis(f"maklum:rate:{key}", amount, window_seconds)
        except RedisError as error:
            logger.warning("Redis is unavailable, so the database counts this request: %s", error)
    return _increment_in_database(key, amount, window_seconds)


def _increment_in_redis(key: str, amount: int, window_seconds: int) -> int:
    transaction = _get_redis_client(settings.REDIS_URL).pipeline()
    transaction.set(key, 0, ex=window_seconds, nx=True)
    transaction.incrby(key, amount)
    return int(transaction.execute()[-1])


def _increment_in_database(key: str, amount: int, window_seconds: int) -> int:
    now = time.time()
    with connection.cursor() as cursor:
        cursor.execute(_INCREMENT_SQL, {"key": key, "amount": amount, "now": now, "expires_at": now + window_seconds})
        ((count,),) = cursor.fetchall()
    if count == amount == 1:
        RateCounter.objects.filter(expires_at__lt=now).delete()
    return int(count)


@cache
def _get_redis_client(url: str) -> Redis:
    return Redis.from_url(url, socket_connect_timeout=1, socket_timeout=2)
