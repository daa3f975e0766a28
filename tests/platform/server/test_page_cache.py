"""Anonymous responses are rendered once, and are keyed on everything that changes them."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx
from django.db import connection
from django.test import Client
from django.utils import timezone

from maklum_arena.accounts.services.tokens import issue_token
from maklum_arena.models import Ladder, SiteSettings, Tournament, Worker
from maklum_arena.models.jobs import LEASE_DURATION
from maklum_platform.server import page_cache
from tests.arena.factories import create_client, create_user, store_house_match
from tests.arena.tournaments.factories import create_test_tournament
from tests.live_site import wait_until


def test_main_pages_are_rendered_once_and_compressed_and_answer_304(visitor, rendered_paths):
    tournament = create_test_tournament(create_user("staff", admin=True))
    match = store_house_match()
    paths = ["/", "/rankings/", tournament.get_absolute_url(), f"/matches/{match.pk}/games/1/", "/api/v1/bots"]

    for path in paths:
        compressed = visitor.get(path)
        plain = visitor.get(path, headers={"Accept-Encoding": "br, gzip;q=0"})
        unchanged = visitor.get(path, headers={"If-None-Match": f'"other", {compressed.headers["ETag"]}'})

        assert (compressed.headers["Content-Encoding"], compressed.headers["Cache-Control"]) == ("gzip", "no-cache")
        assert "Content-Encoding" not in plain.headers and plain.content == compressed.content
        assert "default-src" in plain.headers["Content-Security-Policy"]
        assert (unchanged.status_code, unchanged.content) == (304, b"")
    assert rendered_paths == paths
    assert not visitor.cookies


def test_storing_other_results_keeps_an_entry(visitor, rendered_paths):
    path = f"/matches/{store_house_match().pk}/games/1/"
    visitor.get(path)

    store_house_match()

    assert visitor.get(path).status_code == 200
    assert rendered_paths == [path]


def test_key_holds_language_theme_host_and_query(visitor, rendered_paths):
    path = f"/matches/{store_house_match().pk}/games/1/"
    variants = [
        ("", {}, 'lang="en">'),
        ("", {"Accept-Language": "th-TH,th;q=0.9"}, '<html lang="th"'),
        ("", {"Cookie": "theme=dark"}, 'data-theme="dark"'),
        ("", {"Host": "localhost"}, "http://localhost/matches/"),
        ("?at=3", {}, "?at=3"),
    ]

    for query, headers, expected_text in variants * 2:
        assert expected_text in visitor.get(path + query, headers=headers).text
    assert '<html lang="th"' in visitor.get(path, headers={"Cookie": "django_language=th; csrftoken=a; b=c"}).text
    assert len(rendered_paths) == len(variants)
    assert visitor.get(path, headers={"Host": "unlisted.invalid"}).status_code == 400


def test_personal_responses_are_neither_stored_nor_served_from_the_cache_nor_compressed(asgi_server, visitor):
    user = create_user("secretname")
    session = {"Cookie": f"sessionid={create_client(user).cookies['sessionid'].value}"}
    token = {"Authorization": f"Bearer {issue_token(user, 'test')[1]}"}

    for _ in range(2):
        for path, headers in (("/rules/", session), ("/api/v1/me", token)):
            personal = visitor.get(path, headers=headers)
            assert "secretname" in personal.text and "Content-Encoding" not in personal.headers
            assert "secretname" not in visitor.get(path).text
    assert visitor.get("/api/v1/ladders").status_code == 200
    assert visitor.get("/api/v1/ladders", headers={"Authorization": "Bearer wrong"}).status_code == 401
    csrf_secrets = [httpx.get(f"{asgi_server.url}/accounts/login/", verify=False).cookies["csrftoken"] for _ in "ab"]
    assert csrf_secrets[0] != csrf_secrets[1]
    # A new secret would invalidate the forms in the visitor's other tabs.
    login_page = visitor.get("/accounts/login/", headers={"Cookie": f"csrftoken={csrf_secrets[0]}"})
    assert login_page.cookies["csrftoken"] == csrf_secrets[0]


def test_forms_of_cached_pages_need_a_csrf_token_only_when_signed_in(site):
    paths = "/language/", f"/matches/{store_house_match().pk}/games/1/analysis/"
    client = Client(enforce_csrf_checks=True)
    assert [client.post(path, {"language": "th"}).status_code for path in paths] == [302, 200]

    client.force_login(create_user())
    assert [client.post(path, {"language": "th"}).status_code for path in paths] == [403, 403]
    form = {"csrfmiddlewaretoken": client.get("/").cookies["csrftoken"].value}
    assert [client.post(path, form).status_code for path in paths] == [302, 200]


def test_burst_of_misses_renders_once(visitor, rendered_paths):
    with ThreadPoolExecutor(30) as executor:
        bodies = set(executor.map(lambda _: visitor.get("/").raise_for_status().content, range(30)))

    assert (len(bodies), rendered_paths) == (1, ["/"])


def test_request_after_a_commit_does_not_share_a_render_that_began_before_it(asgi_server, visitor, monkeypatch):
    gateway, has_rendered, may_return = asgi_server.application.gateway, threading.Event(), threading.Event()
    call_handler, reader = gateway.call_handler, asgi_server.application.page_cache.version_reader
    read_version, versions = reader.read_version, []

    def render_and_wait(scope, body):
        response = call_handler(scope, body)
        has_rendered.set()
        may_return.wait(60)
        return response

    async def record_version():
        versions.append(await read_version())
        return versions[-1]

    monkeypatch.setattr(gateway, "call_handler", render_and_wait)
    monkeypatch.setattr(reader, "read_version", record_version)
    with ThreadPoolExecutor(2) as executor:
        earlier = executor.submit(visitor.get, "/rankings/")
        has_rendered.wait(60)
        Ladder.objects.update(name="Renamed")
        later = executor.submit(visitor.get, "/rankings/")
        wait_until(lambda: len(versions) == 2, interval=0.005)
        may_return.set()

    assert "Renamed" not in earlier.result().text and "Renamed" in later.result().text


def test_page_changes_at_a_deadline_without_a_write(visitor):
    path = create_test_tournament(create_user("staff", admin=True)).get_absolute_url()
    deadline = timezone.now() + timedelta(hours=1)
    Tournament.objects.update(deadline=deadline)
    assert "Enter a bot" in visitor.get(path).text

    deadline = timezone.now() + timedelta(seconds=0.5)
    Tournament.objects.update(deadline=deadline)
    visitor.get(path)
    time.sleep(max(0, (deadline - timezone.now()).total_seconds()))

    assert "Enter a bot" not in visitor.get(path).text


def test_query_that_reads_the_database_clock_is_repeated_without_a_write(visitor, monkeypatch):
    monkeypatch.setattr(page_cache, "REVALIDATION_SECONDS", 0.05)
    idle_queue = visitor.get("/api/v1/queue").json()
    Worker.objects.create(name="stopped", lane="slot", seen_at=timezone.now() - LEASE_DURATION + timedelta(seconds=0.5))
    visitor.get("/api/v1/queue")

    wait_until(lambda: visitor.get("/api/v1/queue").json() == idle_queue, timeout=20)


def test_cache_is_bounded_in_bytes(asgi_server, visitor, rendered_paths):
    entries = asgi_server.application.page_cache.entries
    entries.max_bytes = 100_000

    for index in range(30):
        visitor.get(f"/api/v1/ladders?unused={index}")
        visitor.get("/api/v1/tournaments")

    assert 50_000 < entries.used_bytes <= 100_000
    assert rendered_paths.count("/api/v1/tournaments") == 1


def test_write_is_observed_after_the_version_connection_is_lost(asgi_server, visitor):
    visitor.get("/rankings/").raise_for_status()
    if connection.vendor == "postgresql":
        connection.cursor().execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
            "WHERE query = 'SELECT pg_current_snapshot()' AND datname = current_database()"
        )

    SiteSettings.objects.update(login_required=True)

    assert [visitor.get("/rankings/").status_code for _ in range(2)] == [302, 302]
