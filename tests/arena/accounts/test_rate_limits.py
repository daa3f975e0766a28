import shutil
import time

import pytest
from django.db import OperationalError, connection
from django.test import RequestFactory

from maklum_arena.common.rate_limits import consume_rate_limit, get_client_network
from maklum_arena.models import RateCounter
from tests import services
from tests.arena.accounts.clients import map_concurrently, sign_up
from tests.live_site import find_free_port, wait_until
from tests.requirements import require_dependency


@pytest.fixture(params=["database", "redis", "unreachable redis"])
def counter_backend(request, settings, transactional_db):
    require_dependency(shutil.which("redis-server"), "Redis")
    with services.Redis() as redis:
        urls = {"redis": redis.url, "unreachable redis": f"redis://127.0.0.1:{find_free_port()}"}
        settings.REDIS_URL = urls.get(request.param, "")
        yield request.param


def test_concurrent_requests_get_exactly_the_limit(counter_backend, settings):
    settings.RATE_LIMITS = {"example": (20, 600)}

    assert sum(map_concurrently(lambda _: consume_rate_limit("example", "client"), range(30))) == 20
    assert consume_rate_limit("example", "another client")
    assert RateCounter.objects.exists() == (counter_backend != "redis")


def test_limit_resets_after_its_window_despite_further_requests(counter_backend, settings):
    settings.RATE_LIMITS = {"example": (1, 1)}
    start_time = time.monotonic()
    assert consume_rate_limit("example", "client")

    wait_until(lambda: consume_rate_limit("example", "client"))

    assert time.monotonic() - start_time > 0.9


def test_expired_counters_are_deleted(db):
    RateCounter.objects.create(key="expired", count=1, expires_at=time.time() - 1)

    consume_rate_limit("play", "client")

    assert not RateCounter.objects.filter(key="expired").exists()


def test_database_error_is_not_reported_as_an_exceeded_limit(site, client):
    def fail_writes(execute, sql, *arguments):
        if sql.split()[0] in ("INSERT", "UPDATE"):
            raise OperationalError("write failed")
        return execute(sql, *arguments)

    with connection.execute_wrapper(fail_writes), pytest.raises(OperationalError, match="write failed"):
        client.post("/api/v1/play", {"bot": "greedy", "pit": 1}, content_type="application/json")


def test_only_valid_sign_ups_count_against_the_limit(site, settings):
    settings.RATE_LIMITS = settings.RATE_LIMITS | {"signup": (2, 60)}

    status_codes = [sign_up(name).status_code for name in ["a b", "a b", "a b", "one", "two", "three"]]

    assert status_codes == [200, 200, 200, 302, 302, 429]


@pytest.mark.parametrize(
    ("client_ip", "expected"),
    [("192.0.2.1", "192.0.2.1"), ("::ffff:192.0.2.1", "192.0.2.1"), ("2001:db8::1:2", "2001:db8::/64")],
)
def test_ipv6_clients_are_limited_by_network(client_ip, expected):
    assert get_client_network(RequestFactory().get("/", REMOTE_ADDR=client_ip)) == expected
